"""The interface of a metric that asks a model, and the model that it asks."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from inspect_ai.model import GenerateConfig, Model
from inspect_ai.scorer import Score

from tom_cmv.calls.checks import AS_ASKED, signature_in
from tom_cmv.calls.client import ModelClient
from tom_cmv.calls.settings import room_to_think, settings_of, settings_text
from tom_cmv.five_replies.completion import Discussion
from tom_cmv.metrics.signature import Signature


class GradedMetric(ABC):
    """A metric that scores a post's replies by asking a grader model."""

    name: ClassVar[str]
    prompt: ClassVar[str]
    version: ClassVar[int] = 1  # It rises when the reading of answers changes.
    column: ClassVar[int] = 100  # Tables show the graded metrics in this order.
    config: ClassVar[GenerateConfig] = GenerateConfig()  # The grader's own settings override it.
    answer_tokens: ClassVar[int] = 150  # An estimate takes each answer to be this long.
    meaning: ClassVar[str] = ""  # The report explains the metric with this.
    caveat: ClassVar[str] = ""  # It is shown wherever the score is explained.

    @abstractmethod
    def prompts(self, discussion: Discussion) -> list[str]:
        """Returns the prompts for one post, one for each call to the grader."""

    @abstractmethod
    async def grade(
        self, discussion: Discussion, grader: ModelClient, earlier: Score | None
    ) -> Score:
        """Asks the grader, and returns one post's score.

        `earlier` is an unfinished score from the same grader, whose answers may save calls.
        """

    def signature(self, model: Model, sends_temperature: bool = True) -> Signature:
        """Returns this metric's signature with a grader: its model, settings and prompt hash."""
        # The prompt spells the schema out, so its hash covers that too.
        config = self.config.merge(model.config).model_copy(update={"response_schema": None})
        if not sends_temperature:
            config.temperature = None
        return Signature.of(
            self.name,
            grader=model,
            settings=settings_text(settings_of(config, model.model_args)) or "default",
            prompt=hashlib.sha256(self.prompt.encode()).hexdigest()[:8],
            v=self.version,
        )


class Grader(ModelClient):
    """A client for the model that grades one metric."""

    def __init__(self, model: Model, metric: GradedMetric) -> None:
        self.metric = metric
        self.as_asked = metric.signature(model)
        config = GenerateConfig(max_tokens=room_to_think(model)).merge(metric.config)
        super().__init__(model, config.merge(model.config), str(self.as_asked))

    @property
    def signature(self) -> Signature:
        """The signature with the settings that are really sent, as far as calls have shown."""
        return self.metric.signature(self.model, self.sends_temperature is not False)

    def calls_needed(self, discussions: Iterable[Discussion]) -> int:
        """Counts the distinct prompts for these discussions that have no answer yet."""
        prompts = {
            prompt for discussion in discussions for prompt in self.metric.prompts(discussion)
        }
        return sum(not self.has_answer(prompt) for prompt in prompts)

    async def score(self, discussion: Discussion, scores_so_far: Iterable[Score] = ()) -> Score:
        """Grades one discussion, and records the signature in the score's metadata.

        A score in `scores_so_far` that has the same signature is passed on to the metric.
        """
        earlier = next((s for s in scores_so_far if signature_in(s) == self.signature), None)
        score = await self.metric.grade(discussion, self, earlier)
        score.metadata = {"signature": str(self.signature), **(score.metadata or {})}
        if self.sends_temperature is not None and discussion.replies:
            score.metadata[AS_ASKED] = str(self.as_asked)
        return score
