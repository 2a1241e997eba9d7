"""Builds the Inspect task of a condition."""

from collections.abc import Mapping
from typing import Any

from inspect_ai import Task

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.metrics.catalogue import OPTIONS, MetricNames, Selection, options_of, select_metrics
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.samples import Questions, about_posts
from tom_cmv.replies.catalogue import EVERY_METRIC, GRADED, chosen_metrics, headline
from tom_cmv.replies.checks import doubts, replies
from tom_cmv.replies.scorers import SCORERS, named_grader
from tom_cmv.replies.scoring_time import forecast
from tom_cmv.replies.solvers import SOLVERS, custom, grader_check
from tom_cmv.running.admission import MAX_SAMPLES
from tom_cmv.running.hooks import watch
from tom_cmv.running.metadata import FIRST_KIND, log_metadata
from tom_cmv.running.other_solvers import resume
from tom_cmv.running.providers import starts_a_server
from tom_cmv.running.settings import model_being_evaluated, task_config
from tom_cmv.support.notices import notify_once

KIND = FIRST_KIND
TASK_VERSION = 2  # It rises when a change to the prompts' wording or the parser moves scores.


def cmv_task(
    condition: str | ConditionRequest,
    dataset: str | None,
    metrics: MetricNames,
    template: str | None,
    options: Mapping[str, Any],
) -> Task:
    """Everything that can be wrong with the input shows here, before the first model call."""
    request = ConditionRequest(condition) if isinstance(condition, str) else condition
    questions = about_posts(open_corpus(dataset, "posts"), request, template, TASK_VERSION)
    graded = [name for name in chosen_metrics(metrics) if name in GRADED]
    model = model_being_evaluated()
    if graded and model:
        named_grader(graded[0])
    uses_device = any("device" in OPTIONS.get(name, ()) for name in chosen_metrics(metrics))
    if model and starts_a_server(model) and uses_device and not options.get("device"):
        options = {**options, "device": "cpu"}
        notify_once(
            f"Scoring on the CPU, since the server for {model} needs the GPU. To score on a GPU, "
            "set -T device, or run with --no-score and use `tom-cmv score` afterwards."
        )
    selection = select_metrics(metrics, options, EVERY_METRIC)
    for name, reason in selection.left_out.items():
        notify_once(
            f"This run goes on without {name}. {reason} To add it to a log later: "
            f"tom-cmv score LOG --metrics {name}"
        )
    if "same_point" not in graded:
        notify_once(
            "To learn whether the replies argue as people do, add same_point afterwards: "
            "tom-cmv score LOGS --metrics same_point --grader PROVIDER/MODEL"
        )
    watch(KIND, forecast, doubts)
    names = [*(metric.name for metric in selection.metrics), *graded]
    return Task(
        dataset=questions.dataset,
        setup=[resume(), *([grader_check()] if graded and not model else [])],
        solver=SOLVERS[request.name](template)
        if request.name in SOLVERS
        else custom(request.name, template),
        scorer=[*(SCORERS[name](**options_of(name, options)) for name in names), replies()],
        config=task_config(model),
        headline_metric=headline(names),
        max_samples=MAX_SAMPLES,
        version=TASK_VERSION,
        metadata=task_metadata(questions, selection),
    )


def task_metadata(questions: Questions, selection: Selection) -> dict[str, Any]:
    return {
        **log_metadata(KIND),
        **questions.metadata,
        "metric_signatures": {metric.name: str(metric.signature) for metric in selection.metrics},
        "metrics_left_out": dict(selection.left_out),
    }
