"""The tasks by name. Inspect imports this on each of its commands, so it loads no model code."""

from collections.abc import Callable
from typing import Any

from inspect_ai import Task, task

from tom_cmv.kinds.changed_view.task import choice_task, requested_condition
from tom_cmv.kinds.five_replies.task import cmv_task
from tom_cmv.prompts.conditions import FROM_STATES_FILE, MEANINGS
from tom_cmv.prompts.custom import ConditionRequest


def _registered(name: str) -> Callable[..., Task]:
    def of_corpus(
        dataset: str | None = None,
        metrics: str | list[str] | None = None,
        template: str | None = None,
        **options: Any,
    ) -> Task:
        return cmv_task(name, dataset, metrics, template, options)

    def of_states_file(
        states: str | None = None,
        dataset: str | None = None,
        metrics: str | list[str] | None = None,
        template: str | None = None,
        **options: Any,
    ) -> Task:
        return cmv_task(ConditionRequest(name, states=states), dataset, metrics, template, options)

    make: Any = of_states_file if name in FROM_STATES_FILE else of_corpus
    make.__name__, make.__doc__ = name, f"Five replies a post. The prompt {MEANINGS[name]}."
    registered: Callable[..., Task] = task(name=name)(make)
    return registered


baseline = _registered("baseline")
sentiment = _registered("sentiment")
emotion = _registered("emotion")
intent = _registered("intent")
combined = _registered("combined")
placebo = _registered("placebo")
keywords = _registered("keywords")
self_inferred = _registered("self_inferred")
title_only = _registered("title_only")
described = _registered("described")
summary = _registered("summary")


@task
def custom(
    name: str | None = None,
    block: str | None = None,
    states: str | None = None,
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt with your own block, filled from your own states."""
    return cmv_task(
        ConditionRequest.custom(name, block, states), dataset, metrics, template, options
    )


@task
def changed_view(
    condition: str | None = "baseline",
    dataset: str | None = None,
    template: str | None = None,
    name: str | None = None,
    block: str | None = None,
    states: str | None = None,
) -> Task:
    """Which of two real replies changed the poster's view?"""
    return choice_task(requested_condition(condition, name, block, states), dataset, template)


@task
def no_post(dataset: str | None = None, template: str | None = None) -> Task:
    """changed_view with the post withheld. Beside changed_view, it gives the reading gain."""
    return choice_task(ConditionRequest("no_post"), dataset, template)
