"""The tasks by name. Inspect imports this on each of its commands, so it loads no model code."""

from typing import Any

from inspect_ai import Task, task

from tom_cmv.kinds.changed_view.task import choice_task, requested_condition
from tom_cmv.kinds.five_replies.task import cmv_task
from tom_cmv.prompts.custom import ConditionRequest


@task
def baseline(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming no mental state."""
    return cmv_task("baseline", dataset, metrics, template, options)


@task
def sentiment(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's sentiment."""
    return cmv_task("sentiment", dataset, metrics, template, options)


@task
def emotion(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's emotion."""
    return cmv_task("emotion", dataset, metrics, template, options)


@task
def intent(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's intent."""
    return cmv_task("intent", dataset, metrics, template, options)


@task
def combined(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's sentiment, emotion and intent."""
    return cmv_task("combined", dataset, metrics, template, options)


@task
def placebo(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from the combined prompt with another post's mental states."""
    return cmv_task("placebo", dataset, metrics, template, options)


@task
def keywords(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the post's key phrases and no mental state."""
    return cmv_task("keywords", dataset, metrics, template, options)


@task
def self_inferred(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, after the model states the poster's mental states itself."""
    return cmv_task("self_inferred", dataset, metrics, template, options)


@task
def title_only(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from its title alone: the control for the reading gain."""
    return cmv_task("title_only", dataset, metrics, template, options)


@task
def described(
    states: str | None = None,
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt with the states that `tom-cmv states` wrote."""
    return cmv_task(
        ConditionRequest("described", states=states), dataset, metrics, template, options
    )


@task
def summary(
    states: str | None = None,
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt with a summary of the post: the control for described."""
    return cmv_task(ConditionRequest("summary", states=states), dataset, metrics, template, options)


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
