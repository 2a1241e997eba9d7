"""The Inspect task of a condition, and its solver, which is registered under the same name."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from inspect_ai import Task
from inspect_ai.solver import Generate, Solver, TaskState, solver

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.kinds.five_replies.catalogue import EVERY_METRIC, GRADED, chosen_metrics, headline
from tom_cmv.kinds.five_replies.checks import replies
from tom_cmv.kinds.five_replies.kind import FIVE_REPLIES
from tom_cmv.kinds.five_replies.scorers import SCORERS, named_grader
from tom_cmv.metrics.catalogue import OPTIONS, MetricNames, options_of, select_metrics
from tom_cmv.prompts.conditions import CONDITIONS
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.messages import prompts_for, with_prompt
from tom_cmv.prompts.samples import questions_of
from tom_cmv.prompts.template import load_template
from tom_cmv.running.generation import generate_once
from tom_cmv.running.providers import starts_a_server
from tom_cmv.running.settings import model_being_evaluated
from tom_cmv.support.progress import notify_once


def condition_solver(condition: str, template_file: str | None) -> Solver:
    template = load_template(template_file, condition, FIVE_REPLIES)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        (prompt,) = prompts_for(FIVE_REPLIES, condition, template, state.metadata)
        state.messages = with_prompt(state.messages, state.input_text, prompt)
        return await generate_once(state, generate)

    return solve


@solver
def custom(condition: str, template: str | None = None) -> Solver:
    """Asks for five replies, with the block that the task has put in each sample."""
    return condition_solver(condition, template)


@solver
def grader_check() -> Solver:
    """Stops a task that has no grader before its first completion is paid for."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        named_grader("A graded metric")
        return state

    return solve


def _registered(condition: str) -> Callable[[str | None], Solver]:
    @solver(name=condition)
    def make(template: str | None = None) -> Solver:
        return condition_solver(condition, template)

    return make


SOLVERS = {
    condition: _registered(condition)
    for condition in CONDITIONS
    if "posts" in CONDITIONS[condition].tables
}


def cmv_task(
    condition: str | ConditionRequest,
    dataset: str | None,
    metrics: MetricNames,
    template: str | None,
    options: Mapping[str, Any],
) -> Task:
    """Everything that can be wrong with the input shows here, before the first model call."""
    request = ConditionRequest(condition) if isinstance(condition, str) else condition
    questions = questions_of(FIVE_REPLIES, open_corpus(dataset, "posts"), request, template)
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
            "tom-cmv score LOGS --grader PROVIDER/MODEL"
        )
    names = [*(metric.name for metric in selection.metrics), *graded]
    return questions.task(
        dataset,
        [grader_check()] if graded and not model else [],
        solver=SOLVERS.get(request.name, partial(custom, request.name))(template),
        scorer=[*(SCORERS[name](**options_of(name, options)) for name in names), replies()],
        headline_metric=headline(names),
        metadata={
            "metric_signatures": {m.name: str(m.signature) for m in selection.metrics},
            "metrics_left_out": selection.left_out,
        },
    )
