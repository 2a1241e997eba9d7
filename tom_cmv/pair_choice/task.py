"""The changed_view task, from the corpus to the scorers."""

from inspect_ai import Task

from tom_cmv.calls.settings import (
    FAIL_ON_ERROR,
    continues_on_fail,
    first_token_config,
    model_being_evaluated,
    task_config,
)
from tom_cmv.calls.task_steps import inputs, note_provider
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.pair_choice.answers import LOGPROBS
from tom_cmv.pair_choice.kind import kind_for
from tom_cmv.pair_choice.scorers import HEADLINE, answers, winner
from tom_cmv.pair_choice.solver import both_orders, both_orders_logprobs
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.metadata import row_metadata
from tom_cmv.prompts.samples import questions_of


def changed_view_task(
    condition: str | None,
    dataset: str | None,
    template: str | None,
    label: str | None,
    step: float | None,
    answer: str,
    **files: str | None,
) -> Task:
    """Builds the task. Whatever is wrong with the input shows here, before the first model call.

    `files` are the `name`, `block` and `states` of a condition that is made from files.
    """
    row = row_metadata(label, step)
    kind = kind_for(answer)
    request = ConditionRequest.from_options(condition, **files)
    questions = questions_of(kind, open_corpus(dataset, "pairs"), request, template)
    model = model_being_evaluated()
    if answer == LOGPROBS:
        solver, config = both_orders_logprobs, first_token_config(model)
    else:
        solver, config = both_orders, task_config(model)
    return Task(
        dataset=questions.dataset,
        setup=inputs(**questions.hashes),
        solver=solver(request.name, template),
        cleanup=note_provider,
        scorer=[winner(), answers()],
        headline_metric=HEADLINE,
        config=config,
        fail_on_error=FAIL_ON_ERROR,
        continue_on_fail=continues_on_fail(model),
        version=kind.version,
        metadata=questions.metadata | row,
    )
