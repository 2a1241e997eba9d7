"""The five-replies task, from the corpus to the scorers."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from inspect_ai import Task
from inspect_ai.model import Model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from tom_cmv.calls.providers import local_device, starts_a_server
from tom_cmv.calls.settings import (
    FAIL_ON_ERROR,
    continues_on_fail,
    model_being_evaluated,
    task_config,
)
from tom_cmv.calls.task_steps import inputs, note_provider
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.records import Post
from tom_cmv.five_replies.catalogue import EVERY_METRIC, GRADED, chosen_metrics, headline
from tom_cmv.five_replies.completion import typical_discussions
from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.five_replies.scorers import SCORERS, replies
from tom_cmv.five_replies.scoring import named_grader
from tom_cmv.five_replies.solvers import SOLVERS, custom
from tom_cmv.metrics.catalogue import OPTIONS, MetricNames, Selection, options_of, select_metrics
from tom_cmv.metrics.scoring import expected_seconds
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.metadata import row_metadata
from tom_cmv.prompts.samples import questions_of
from tom_cmv.support.progress import notify_once, rounded_time


def five_replies_task(
    condition: str,
    dataset: str | None,
    metrics: MetricNames,
    template: str | None,
    options: Mapping[str, Any],
    **files: str | None,
) -> Task:
    """Builds the task. Whatever is wrong with the input shows here, before the first model call.

    `options` are the metrics' options, `label` and `step`. `files` are the `name`, `block` and
    `states` of a condition that is made from files.
    """
    options = dict(options)
    row = row_metadata(options.pop("label", None), options.pop("step", None))
    request = ConditionRequest.from_options(condition, **files)
    corpus = open_corpus(dataset, "posts")
    questions = questions_of(FIVE_REPLIES, corpus, request, template)

    model = model_being_evaluated()
    graded = [name for name in chosen_metrics(metrics) if name in GRADED]
    models = [model] if model else []
    if graded and model:
        models.append(named_grader(graded[0]))
    options |= _scoring_device(models, chosen_metrics(metrics), options)
    selection = select_metrics(metrics, options, EVERY_METRIC)
    names = [*(metric.name for metric in selection.metrics), *graded]
    _say_what_is_left_out(selection, graded)
    _say_how_long_scoring_takes(selection, options, corpus.posts)

    setup = [inputs(**questions.hashes)]
    if graded:
        setup.append(grader_check())
    make_solver = SOLVERS.get(request.name, partial(custom, request.name))
    return Task(
        dataset=questions.dataset,
        setup=setup,
        solver=make_solver(template),
        cleanup=note_provider,
        scorer=[*(SCORERS[name](**options_of(name, options)) for name in names), replies()],
        headline_metric=headline(names),
        config=task_config(model),
        fail_on_error=FAIL_ON_ERROR,
        continue_on_fail=continues_on_fail(model),
        version=FIVE_REPLIES.version,
        metadata={
            **questions.metadata,
            "metric_signatures": {m.name: str(m.signature) for m in selection.metrics},
            "metrics_left_out": selection.left_out,
            **row,
        },
    )


@solver
def grader_check() -> Solver:
    """Stops a task that has no grader before its first completion is paid for."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        named_grader("A graded metric")
        return state

    return solve


def _scoring_device(
    models: Sequence[Model], names: Sequence[str], options: Mapping[str, Any]
) -> dict[str, str]:
    """Returns the option that keeps the encoders off a GPU which a model needs for itself.

    A server wants nearly all of its memory, and two threads that use MPS can abort the process.
    """
    uses_device = any("device" in OPTIONS.get(name, ()) for name in names)
    holders = [m for m in models if starts_a_server(m) or local_device(m) == "mps"]
    if not (holders and uses_device) or options.get("device"):
        return {}
    notify_once(
        f"Scoring on the CPU, since {holders[0]} needs the GPU. To score on the GPU, run with "
        "--no-score and use `tom-cmv score` afterwards."
    )
    return {"device": "cpu"}


def _say_what_is_left_out(selection: Selection, graded: Sequence[str]) -> None:
    for name, reason in selection.left_out.items():
        notify_once(
            f"This run goes on without {name}. {reason} To add it to a log later: "
            f"tom-cmv score LOG --metrics {name}"
        )
    if "same_point" not in graded:
        notify_once(
            "To learn whether the replies argue as people do, add same_point afterwards: "
            "tom-cmv score LOGS --grader PROVIDER/MODEL"
        )


def _say_how_long_scoring_takes(
    selection: Selection, options: Mapping[str, Any], posts: Sequence[Post]
) -> None:
    cases = [discussion.case for discussion in typical_discussions(map(vars, posts))]
    each, once = expected_seconds([metric.name for metric in selection.metrics], options, cases)
    if each >= 60:
        extra = f", and {rounded_time(once)} more, once, for new references" if once >= 60 else ""
        notify_once(
            f"Scoring all {len(posts):,} posts takes {rounded_time(each)} a task{extra}. "
            "Generation waits for it, unless you give --no-score and run `tom-cmv score` later."
        )
