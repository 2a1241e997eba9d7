"""What `tom-cmv score` was asked for, and the steps that a log needs to have it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tom_cmv.metrics.catalogue import METRICS, check_options
from tom_cmv.replies.catalogue import GRADED, chosen_metrics
from tom_cmv.running.many_calls import load_model
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter


class Step(NamedTuple):
    metric: str
    run: Callable[[Reporter, str], None]  # It takes the name to show its progress under.


@dataclass(frozen=True)
class Wanted:
    metrics: Sequence[str] | None  # It is None for those that each log's run asked for.
    options: Mapping[str, Any]
    grader: str | None

    @classmethod
    def checked(cls, typed: str | None, options: Mapping[str, Any], grader: str | None) -> "Wanted":
        names = None if typed is None else chosen_metrics(typed)
        check_options(options, names or list(METRICS))
        if grader:
            load_model(grader)
        elif graded := [name for name in names or () if name in GRADED]:
            raise TomCmvError(
                f"{graded[0]} needs a model to judge with. Add --grader PROVIDER/MODEL."
            )
        return cls(names, options, grader)
