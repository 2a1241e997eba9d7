"""The prompts, each with an id by which its completion is matched to it later."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from inspect_ai.dataset import Sample

from tom_cmv.calls.settings import TEMPERATURE
from tom_cmv.corpus.store import Corpus
from tom_cmv.pair_choice.answers import TEXT
from tom_cmv.pair_choice.kind import CHANGED_VIEW, kind_for
from tom_cmv.prompts.conditions import FROM_STATES_FILE, PAPER_CONDITIONS, typed_names
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.kind import Kind
from tom_cmv.prompts.messages import prompts_for
from tom_cmv.prompts.samples import Questions, questions_of
from tom_cmv.results.kinds import KINDS
from tom_cmv.support.errors import ArgumentError

_CUSTOM_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")  # Anthropic's batches take no other id.


class PromptFiles(NamedTuple):
    """The options that `prompts`, `score` and `estimate` share."""

    dataset: str | None
    template: str | None
    name: str | None
    block: str | None
    states: str | None

    @property
    def custom(self) -> ConditionRequest | None:
        """The user's own condition, or None if neither --name nor --block was given."""
        if self.name is None and self.block is None:
            return None
        return ConditionRequest.custom(self.name, self.block, self.states)

    def conditions(self, typed: str | None) -> list[str]:
        """Returns the names of the conditions that were typed, followed by the user's own.

        With neither, it returns those that use the states file if there is one, or else the paper's
        five.
        """
        names = [] if typed is None else typed_names(typed)
        if self.custom:
            others = [name for name in names if name != self.custom.name.lower()]
            return [*others, self.custom.name]
        return names or list(FROM_STATES_FILE if self.states else PAPER_CONDITIONS)

    def request(self, condition: str) -> ConditionRequest:
        """Returns the request for a condition, with the states file if the condition uses it."""
        if self.custom and condition == self.custom.name:
            return self.custom
        states = self.states if condition in FROM_STATES_FILE else None
        return ConditionRequest(condition, states=states)


class Prompt(NamedTuple):
    """The text of one call to the model, with the sample that it is for."""

    questions: Questions
    sample: Sample
    text: str
    order: int | None = None  # If an item takes several calls, this counts them from 1.

    @property
    def full_id(self) -> str:
        """The id in full: the condition, the sample, any order, and a digest of the text.

        The digest keeps an answer from being taken for that of another prompt.
        """
        digest = hashlib.sha256(self.text.encode()).hexdigest()[:8]
        stem = f"{id_prefix(self.questions.kind)}{self.questions.condition.name}-{self.sample.id}"
        return f"{stem}_{self.order}-{digest}" if self.order else f"{stem}-{digest}"

    @property
    def id(self) -> str:
        """The full id, with a digest for its middle if a provider would refuse it."""
        full_id = self.full_id
        if _CUSTOM_ID.fullmatch(full_id):
            return full_id
        stem, _, digest = full_id.rpartition("-")
        name = id_prefix(self.questions.kind) + name_in_id(self.questions.condition.name)
        return f"{name}-{hashlib.sha256(stem.encode()).hexdigest()[:16]}-{digest}"


def kind_of(task: str, answer: str) -> Kind:
    """Returns the task of this name, with the prompt for this way of answering."""
    if task not in KINDS:
        raise ArgumentError(f"There is no task {task!r}. Choose from {', '.join(KINDS)}.")
    if KINDS[task] is CHANGED_VIEW:
        return kind_for(answer)
    if answer != TEXT:
        raise ArgumentError(f"{task} has only written answers. Choose the task changed_view.")
    return KINDS[task]


def id_prefix(kind: Kind) -> str:
    """Returns what a task's prompt ids start with, which tells pairs from posts."""
    return "pair-" if kind.table == "pairs" else ""


def name_in_id(condition: str) -> str:
    """Returns a condition's name as a shortened id holds it: 32 safe characters at most."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", condition)[:32]


def prompts_of(
    corpus: Corpus,
    kind: Kind,
    request: ConditionRequest,
    template_file: str | None,
    limit: int | None = None,
) -> list[Prompt]:
    """Builds the prompts of one condition in a run's order, for the first `limit` items."""
    questions = questions_of(kind, corpus, request, template_file)
    prompts = []
    for sample in list(questions.dataset)[:limit]:
        texts = prompts_for(kind, request.name, questions.template, sample.metadata or {})
        for order, text in enumerate(texts, 1):
            prompts.append(Prompt(questions, sample, text, order if len(texts) > 1 else None))
    return prompts


def plain_lines(prompts: Iterable[Prompt]) -> Iterator[str]:
    """Yields a line of JSON for each prompt, with its id, condition, post id and text."""
    for prompt in prompts:
        about = prompt.sample.metadata or {}
        line = {
            "id": prompt.id,
            "condition": about["condition"],
            "post_id": about.get("post_id", prompt.sample.id),
            "prompt": prompt.text,
        }
        yield json.dumps(line)


def batch_lines(prompts: Iterable[Prompt], model: str, has_temperature: bool) -> Iterator[str]:
    """Yields a line of JSON for each prompt, as a request for OpenAI's batch API."""
    for prompt in prompts:
        body: dict[str, Any] = {
            "model": model,
            "messages": [{"role": "user", "content": prompt.text}],
        }
        if has_temperature:
            body["temperature"] = TEMPERATURE
        line = {"custom_id": prompt.id, "method": "POST", "url": "/v1/chat/completions"}
        yield json.dumps(line | {"body": body})
