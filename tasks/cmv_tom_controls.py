"""Does the mental state help, or just the longer prompt? Three controls for `combined`.

    inspect eval tasks/cmv_tom.py tasks/cmv_tom_controls.py --model MODEL    # all eight
    inspect eval tasks/cmv_tom_controls.py@placebo --model MODEL             # one

The options are those of cmv_tom.py.
"""

from typing import Any

from inspect_ai import Task, task

from tom_cmv.kinds.five_replies.task import cmv_task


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
