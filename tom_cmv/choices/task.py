"""Builds the Inspect task of changed_view under a condition."""

from typing import Any

from inspect_ai import Task
from inspect_ai.log import EvalSpec, HeadlineMetric

from tom_cmv.choices.scorers import answers, doubts, winner
from tom_cmv.choices.solver import both_orders, plan_check
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.samples import Questions, about_pairs
from tom_cmv.running.admission import MAX_SAMPLES
from tom_cmv.running.hooks import watch
from tom_cmv.running.metadata import log_metadata
from tom_cmv.running.other_solvers import resume
from tom_cmv.running.settings import model_being_evaluated, task_config
from tom_cmv.support.errors import TomCmvError

KIND = "changed_view"
TASK_VERSION = 2  # It rises when a change to the prompt or to the reading of letters moves scores.
HEADLINE = HeadlineMetric(metric="balanced_accuracy")


def requested_condition(
    condition: str | None, name: str | None, block: str | None, states: str | None
) -> ConditionRequest:
    if name is None and block is None and condition != "custom":
        return ConditionRequest(str(condition or "baseline").strip().lower(), states=states)
    if condition not in (None, "custom"):
        raise TomCmvError("Give either a condition, or a name and a block for one of your own.")
    return ConditionRequest.custom(name, block, states)


def choice_task(request: ConditionRequest, dataset: str | None, template: str | None) -> Task:
    """Everything that can be wrong with the input shows here, before the first model call."""
    questions = about_pairs(open_corpus(dataset, "pairs"), request, template, TASK_VERSION)
    watch(KIND, _forecast, doubts)
    return Task(
        dataset=questions.dataset,
        setup=[plan_check(), resume()],
        solver=both_orders(request.name, template),
        scorer=[winner(), answers()],
        config=task_config(model_being_evaluated()),
        headline_metric=HEADLINE,
        max_samples=MAX_SAMPLES,
        version=TASK_VERSION,
        metadata=task_metadata(questions),
    )


def task_metadata(questions: Questions) -> dict[str, Any]:
    return log_metadata(KIND) | questions.metadata


def _forecast(spec: EvalSpec) -> str:
    pairs, epochs = len(spec.dataset.sample_ids or []), spec.config.epochs or 1
    return f"Each of {pairs:,} pairs is asked in both orders: {2 * pairs * epochs:,} calls a task."
