"""The one interface that every metric has."""

import inspect
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from importlib import import_module
from operator import attrgetter
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from tom_cmv.metrics.signature import Signature
from tom_cmv.support.workload import Workload


class TextPair(NamedTuple):
    reply: str
    reference: str


class PairScore(NamedTuple):
    value: float
    reply_truncated: bool = False
    reference_truncated: bool = False


class Costs(NamedTuple):
    """Seconds for each piece of work. Metrics that share a piece give it the same key."""

    every_time: dict[Hashable, float]
    once: dict[Hashable, float]


class Metric(ABC):
    """Making one loads its model, so that a missing model shows before anything is generated."""

    name: ClassVar[str]
    version: ClassVar[int] = 1  # It rises when the metric's values change.
    options: ClassVar[tuple[str, ...]] = ()  # The constructor takes them in this order.
    column: ClassVar[int] = 100  # Tables show the metrics in this order.
    is_default: ClassVar[bool] = False
    meaning: ClassVar[str] = ""  # The report explains the metric with this.
    caveat: ClassVar[str] = ""  # It is shown wherever the score is explained.

    @abstractmethod
    def settings(self) -> dict[str, object]:
        """Everything else that its values depend on."""

    @abstractmethod
    def score_pairs(self, pairs: Sequence[TextPair]) -> list[PairScore]:
        """A score for each pair, from that pair's texts alone. No text is blank."""

    @classmethod
    def workload(cls, *options: Any) -> Workload | None:
        """The model that it would run, if any. It takes the constructor's arguments."""
        return None

    @classmethod
    def costs(cls, pairs: Sequence[TextPair], *options: Any) -> Costs:
        """How long scoring should take. A metric with no model takes no time worth counting."""
        return Costs({}, {})

    @property
    def signature(self) -> Signature:
        return Signature.of(self.name, **self.settings(), v=self.version)


def texts_of(pairs: Sequence[TextPair]) -> set[str]:
    return {text for pair in pairs for text in (pair.reply, pair.reference)}


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def subclasses_in(package: ModuleType, base: type) -> dict[str, Any]:
    """The concrete subclasses of `base`, by their `name` and in the order of their `column`.

    With this, adding a metric takes one file.
    """
    classes: set[Any] = {
        member
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
        for _, member in inspect.getmembers(import_module(module.name), inspect.isclass)
        if issubclass(member, base) and not inspect.isabstract(member)
    }
    return {member.name: member for member in sorted(classes, key=attrgetter("column", "name"))}
