"""Three controls for `combined`, and `title_only`, which gives the reading gain of `baseline`.

    inspect eval tasks/cmv_tom.py tasks/cmv_tom_controls.py --model MODEL    # all nine
    inspect eval tasks/cmv_tom_controls.py@placebo --model MODEL             # one

The options are those of cmv_tom.py.
"""

from typing import Any

from inspect_ai import Task, task

from tom_cmv.five_replies.task import five_replies_task


@task
def placebo(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from the combined prompt with another post's mental states."""
    return five_replies_task("placebo", dataset, metrics, template, options)


@task
def keywords(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the post's key phrases and no mental state."""
    return five_replies_task("keywords", dataset, metrics, template, options)


@task
def self_inferred(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, after the model states the poster's mental states itself."""
    return five_replies_task("self_inferred", dataset, metrics, template, options)


@task
def title_only(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from its title alone: the control for the reading gain."""
    return five_replies_task("title_only", dataset, metrics, template, options)
