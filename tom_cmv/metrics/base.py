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
    """A reply, and the reference that it is scored against."""

    reply: str
    reference: str


class PairScore(NamedTuple):
    """A metric's value for one pair, and whether either text was truncated to fit its model."""

    value: float
    reply_truncated: bool = False
    reference_truncated: bool = False


class Costs(NamedTuple):
    """Seconds for each piece of work. Metrics that share a piece give it the same key."""

    every_time: dict[Hashable, float]
    once: dict[Hashable, float]


class Metric(ABC):
    """A way to score a reply against a reference.

    Creating one loads its model, so that a missing model shows before anything is generated.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1  # It rises when the metric's values change.
    options: ClassVar[tuple[str, ...]] = ()  # The constructor takes them in this order.
    column: ClassVar[int] = 100  # Tables show the metrics in this order.
    is_default: ClassVar[bool] = False
    meaning: ClassVar[str] = ""  # The report explains the metric with this.
    caveat: ClassVar[str] = ""  # It is shown wherever the score is explained.

    @abstractmethod
    def settings(self) -> dict[str, object]:
        """Returns all that the values depend on, apart from the texts and the metric's version."""

    @abstractmethod
    def score_pairs(self, pairs: Sequence[TextPair]) -> list[PairScore]:
        """Returns a score for each pair, from that pair's texts alone. No text is blank."""

    @classmethod
    def workload(cls, *options: Any) -> Workload | None:
        """Returns the model that it would run, if any, given the constructor's arguments."""
        return None

    @classmethod
    def costs(cls, pairs: Sequence[TextPair], *options: Any) -> Costs:
        """Estimates how long scoring takes. A metric with no model takes no time worth counting."""
        return Costs({}, {})

    @property
    def signature(self) -> Signature:
        """The metric's name, settings and version, which decide whether two scores compare."""
        return Signature.of(self.name, **self.settings(), v=self.version)


def texts_of(pairs: Sequence[TextPair]) -> set[str]:
    """Returns the distinct replies and references in the pairs."""
    return {text for pair in pairs for text in (pair.reply, pair.reference)}


def f1(precision: float, recall: float) -> float:
    """Returns the harmonic mean of precision and recall, or 0 if they sum to 0."""
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def subclasses_in(package: ModuleType, base: type) -> dict[str, Any]:
    """Finds the concrete subclasses of `base` in a package, by `name` and in `column` order.

    With this, adding a metric takes one file.
    """
    classes: set[Any] = set()
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        for _, member in inspect.getmembers(import_module(module.name), inspect.isclass):
            if issubclass(member, base) and not inspect.isabstract(member):
                classes.add(member)
    return {member.name: member for member in sorted(classes, key=attrgetter("column", "name"))}
