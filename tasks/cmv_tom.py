"""Theory of mind in open-ended argument (arXiv 2406.05659): the paper's five conditions.

    inspect eval tasks/cmv_tom.py --model MODEL             # all five
    inspect eval tasks/cmv_tom.py@combined --model MODEL    # one

Options, each given as `-T name=value`:
    dataset   a folder, a Hub id, tan2016, tan2016-train or sample; by default yours, or tan2016
    metrics   names with commas between; by default rouge_l,bleurt,bertscore,moverscore
              same_point, the one that judges the arguments, needs --model-role grader=MODEL
    template  your own prompt file, with {title}, {body} and {mental_states}
    label, step   the name of the row in a report, and the number of a checkpoint
    device, fast   where and in what precision to score; see docs/performance.md
    bleurt_checkpoint, bertscore_f1_model, bertscore_f1_layer   see docs/metrics.md
"""

from typing import Any

from inspect_ai import Task, task

from tom_cmv.five_replies.task import five_replies_task


@task
def baseline(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming no mental state."""
    return five_replies_task("baseline", dataset, metrics, template, options)


@task
def sentiment(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's sentiment."""
    return five_replies_task("sentiment", dataset, metrics, template, options)


@task
def emotion(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's emotion."""
    return five_replies_task("emotion", dataset, metrics, template, options)


@task
def intent(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's intent."""
    return five_replies_task("intent", dataset, metrics, template, options)


@task
def combined(
    dataset: str | None = None,
    metrics: str | list[str] | None = None,
    template: str | None = None,
    **options: Any,
) -> Task:
    """Five replies a post, from a prompt naming the poster's sentiment, emotion and intent."""
    return five_replies_task("combined", dataset, metrics, template, options)
