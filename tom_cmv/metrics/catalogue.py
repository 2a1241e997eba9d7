"""The metrics by name, each loaded once a process."""

import functools
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tom_cmv.metrics import definitions
from tom_cmv.metrics.base import Metric, subclasses_in
from tom_cmv.support.devices import Fast
from tom_cmv.support.errors import ArgumentError, ModelUnavailableError

MetricNames = str | Sequence[str] | None

METRICS: dict[str, type[Metric]] = subclasses_in(definitions, Metric)
DEFAULT_METRICS = tuple(name for name, metric in METRICS.items() if metric.is_default)
OPTIONS = {name: metric.options for name, metric in METRICS.items()}
NEED_A_GRADER = ("same_point", "reasoning_correctness")  # five_replies/judge defines them.
_SHARED_OPTIONS = ("device", "fast")

_loading = threading.Lock()


@dataclass(frozen=True)
class Selection:
    """The metrics that were loaded, and the default ones that had to be left out."""

    metrics: list[Metric]
    left_out: dict[str, str]  # The default metrics that could not be loaded, each with the reason.


def select_metrics(
    names: MetricNames, options: Mapping[str, Any], known: Collection[str] = METRICS
) -> Selection:
    """Loads the named metrics, or the defaults, among which BLEURT is left out if it cannot load.

    `known` may hold more names, which the caller scores by itself.
    """
    chosen = [name for name in metric_names(names, known) if name in METRICS]
    check_options(options, chosen)
    metrics, left_out = [], {}
    for name in chosen:
        optional = name == "bleurt" and names is None
        if optional and (reason := why_no_default_bleurt(options)):
            left_out[name] = reason
        else:
            metrics.append(load_metric(name, **options))
    return Selection(metrics, left_out)


def load_metric(name: str, **options: Any) -> Metric:
    """Returns the named metric, which is loaded once a process for each set of its options."""
    with _loading:
        return _load(name, *arguments_of(name, options))


def arguments_of(name: str, options: Mapping[str, Any]) -> list[Any]:
    """Returns the arguments of a metric's constructor, with None for each option not given."""
    return [options.get(option) for option in OPTIONS.get(name, ())]


def options_of(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns those of the options that the named metric takes."""
    return {key: options[key] for key in OPTIONS.get(name, ()) if key in options}


@functools.cache
def _load(name: str, *arguments: Any) -> Metric:
    try:
        return METRICS[name](*arguments)
    except ModelUnavailableError as error:
        raise ModelUnavailableError(f"Metric {name}: {error.message}") from error


def why_no_default_bleurt(options: Mapping[str, Any]) -> str | None:
    """Returns why the default BLEURT checkpoint cannot be loaded, or None if it loads.

    It also returns None if the user named a checkpoint, since a failure to load that is an error.
    """
    if options.get("bleurt_checkpoint"):
        return None
    return _bleurt_failure(options.get("device"), options.get("fast"))


@functools.cache
def _bleurt_failure(device: str | None, fast: Fast) -> str | None:
    try:
        load_metric("bleurt", device=device, fast=fast)
    except ModelUnavailableError as error:
        return error.message
    return None


def metric_names(names: MetricNames, known: Collection[str] = METRICS) -> Sequence[str]:
    """Returns the checked names from a list or a comma-separated string, or else the defaults."""
    if names is None:
        return DEFAULT_METRICS
    typed = names if isinstance(names, list | tuple) else str(names).split(",")
    cleaned = (str(name).strip().lower() for name in typed)
    chosen = list(dict.fromkeys(name for name in cleaned if name))
    if "beyond_post" in chosen:
        raise ArgumentError("beyond_post was removed, since people disagree with it. Leave it out.")
    unknown = [name for name in chosen if name not in known]
    if unknown and unknown[0] in NEED_A_GRADER:
        raise ArgumentError(
            f"{unknown[0]} asks a grader, which cannot be done from here. Run `inspect eval` with "
            f"-T metrics={unknown[0]} --model-role grader=MODEL, or `tom-cmv score LOGS_OR_FILE "
            f"--metrics {unknown[0]} --grader MODEL`."
        )
    if unknown or not chosen:
        problem = f"Unknown metric {unknown[0]!r}" if unknown else "No metric is named"
        raise ArgumentError(f"{problem}. Choose from {', '.join(known)}.")
    return chosen


def check_options(options: Mapping[str, Any], chosen: Sequence[str]) -> None:
    """Raises an ArgumentError for an unknown option, or one for a metric that is not chosen."""
    owners = {option: name for name, taken in OPTIONS.items() for option in taken}
    for option, value in options.items():
        if option not in owners:
            raise ArgumentError(f"Unknown option {option!r}. Metric options: {', '.join(owners)}.")
        if value is not None and option not in _SHARED_OPTIONS and owners[option] not in chosen:
            raise ArgumentError(
                f"{option} is set, but {owners[option]} is not among the metrics. Add it."
            )
