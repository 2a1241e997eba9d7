"""Puts our prompt into a conversation that a user's earlier solvers may have shaped."""

from collections.abc import Sequence

from inspect_ai.model import ChatMessage

from tom_cmv.support.errors import TomCmvError


def with_prompt(messages: Sequence[ChatMessage], post: str, prompt: str) -> list[ChatMessage]:
    """The prompt takes the place of the bare post, so that what a solver put around it stays."""
    copies = [message.model_copy(deep=True) for message in messages]
    holders = [message for message in copies if message.role == "user" and post in message.text]
    if not holders:
        raise TomCmvError(
            "An earlier solver has taken the post out of the conversation, so tom-cmv's prompt has "
            "no place. Keep the sample's input in a user message, or use a template of your own."
        )
    holders[-1].text = holders[-1].text.replace(post, prompt, 1)
    return copies
