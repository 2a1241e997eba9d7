"""Inspect's entry point: the tasks, solvers and scorers by name.

Inspect imports this on each of its commands, so the code that builds a task loads only with one.
"""

from typing import Any

from inspect_ai import Task, task

from tom_cmv.five_replies import scorers, solvers  # noqa: F401

# Importing these registers their solvers, scorers and metrics.
from tom_cmv.pair_choice import scorers as pair_scorers  # noqa: F401
from tom_cmv.pair_choice import solver  # noqa: F401


def _five_replies(*arguments: Any, **files: Any) -> Task:
    from tom_cmv.five_replies.task import five_replies_task

    return five_replies_task(*arguments, **files)


def _changed_view(*arguments: Any, **files: Any) -> Task:
    from tom_cmv.pair_choice.task import changed_view_task

    return changed_view_task(*arguments, **files)


@task
def baseline(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming no mental state."""
    return _five_replies("baseline", dataset, metrics, template, options)


@task
def sentiment(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's sentiment."""
    return _five_replies("sentiment", dataset, metrics, template, options)


@task
def emotion(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's emotion."""
    return _five_replies("emotion", dataset, metrics, template, options)


@task
def intent(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's intent."""
    return _five_replies("intent", dataset, metrics, template, options)


@task
def combined(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's sentiment, emotion and intent."""
    return _five_replies("combined", dataset, metrics, template, options)


@task
def placebo(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from the combined prompt with another post's mental states."""
    return _five_replies("placebo", dataset, metrics, template, options)


@task
def keywords(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the post's key phrases and no mental state."""
    return _five_replies("keywords", dataset, metrics, template, options)


@task
def self_inferred(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, after the model states the poster's mental states itself."""
    return _five_replies("self_inferred", dataset, metrics, template, options)


@task
def title_only(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from its title alone: the control for the reading gain."""
    return _five_replies("title_only", dataset, metrics, template, options)


@task
def described(
    states: str | None = None,
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt with the states that `tom-cmv states` wrote."""
    return _five_replies("described", dataset, metrics, template, options, states=states)


@task
def summary(
    states: str | None = None,
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt with a summary of the post: the control for described."""
    return _five_replies("summary", dataset, metrics, template, options, states=states)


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
    return _five_replies(
        "custom", dataset, metrics, template, options, name=name, block=block, states=states
    )


@task
def changed_view(
    condition: str | None = "baseline",
    dataset: str | None = None,
    template: str | None = None,
    name: str | None = None,
    block: str | None = None,
    states: str | None = None,
    label: str | None = None,
    step: float | None = None,
    answer: str = "text",
) -> Task:
    """Which of two real replies changed the poster's view?"""
    files = {"name": name, "block": block, "states": states}
    return _changed_view(condition, dataset, template, label, step, answer, **files)


@task
def no_post(
    dataset: str | None = None,
    template: str | None = None,
    label: str | None = None,
    step: float | None = None,
    answer: str = "text",
) -> Task:
    """changed_view with the post withheld. Beside changed_view, it gives the reading gain."""
    return _changed_view("no_post", dataset, template, label, step, answer)
