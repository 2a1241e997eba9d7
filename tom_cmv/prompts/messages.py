"""A sample's prompts, and their place in a conversation that a user's solvers may have shaped."""

from collections.abc import Sequence
from typing import Any

from inspect_ai.model import ChatMessage

from tom_cmv.prompts.conditions import CONDITIONS, no_states
from tom_cmv.prompts.kind import Kind
from tom_cmv.prompts.template import Template
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import notify_once


def prompts_for(kind: Kind, name: str, template: Template, metadata: dict[str, Any]) -> list[str]:
    """Returns a sample's prompts under the named condition, one for each call.

    It also records the condition and the template's hash in `metadata`.
    """
    condition = CONDITIONS.get(name)
    try:
        block = condition.block(metadata) if condition else metadata["block"]
    except KeyError as error:
        raise TomCmvError(
            f"The {name} solver needs {error} in each sample's metadata. "
            "Use it with a tom-cmv task."
        ) from error
    if condition and condition.needs_states and metadata.get("sentiment") == "":
        raise no_states(name)
    # After --solver, the log's header still shows the task's condition and template.
    for key, value in {"condition": name, "template_hash": template.hash}.items():
        if metadata.get(f"task_{key}", value) != value:
            notify_once(
                f"This solver's {key} is not the task's. The log's header names the task's; "
                f"each sample and score records the one that ran ({value[:12]})."
            )
        metadata[key] = value
    shown = {**metadata, **(condition.replaces if condition else {})}
    return [template.render(block, fields) for fields in kind.calls(shown)]


def with_prompt(messages: Sequence[ChatMessage], post: str, prompt: str) -> list[ChatMessage]:
    """Returns a copy of the messages, with the prompt in place of the bare post.

    Whatever an earlier solver put around the post stays.
    """
    copies = [message.model_copy(deep=True) for message in messages]
    holders = [message for message in copies if message.role == "user" and post in message.text]
    if not holders:
        raise TomCmvError(
            "An earlier solver has taken the post out of the conversation, so tom-cmv's prompt has "
            "no place. Keep the sample's input in a user message, or use a template of your own."
        )
    holders[-1].text = holders[-1].text.replace(post, prompt, 1)
    return copies
