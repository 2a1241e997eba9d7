"""Which of two real replies changed the poster's view? The paper's five conditions.

    inspect eval tasks/cmv_changed_view.py --model MODEL                          # all five
    inspect eval tasks/cmv_changed_view.py@changed_view_combined --model MODEL    # one

Options, each given as `-T name=value`:
    dataset   a folder, a Hub id, tan2016, tan2016-train or sample; by default yours, or tan2016
    template  your own prompt file, with {title}, {body}, {mental_states}, {reply_a} and {reply_b}
    label, step   the name of the row in a report, and the number of a checkpoint
    answer    text, or logprobs to read the letter from the first token's probabilities
"""

from inspect_ai import Task, task

from tom_cmv.pair_choice.task import changed_view_task


@task
def changed_view_baseline(
    dataset: str | None = None,
    template: str | None = None,
    label: str | None = None,
    step: float | None = None,
    answer: str = "text",
) -> Task:
    """The prompt names no mental state."""
    return changed_view_task("baseline", dataset, template, label, step, answer)


@task
def changed_view_sentiment(
    dataset: str | None = None,
    template: str | None = None,
    label: str | None = None,
    step: float | None = None,
    answer: str = "text",
) -> Task:
    """The prompt names the poster's sentiment."""
    return changed_view_task("sentiment", dataset, template, label, step, answer)


@task
def changed_view_emotion(
    dataset: str | None = None,
    template: str | None = None,
    label: str | None = None,
    step: float | None = None,
    answer: str = "text",
) -> Task:
    """The prompt names the poster's emotion."""
    return changed_view_task("emotion", dataset, template, label, step, answer)


@task
def changed_view_intent(
    dataset: str | None = None,
    template: str | None = None,
    label: str | None = None,
    step: float | None = None,
    answer: str = "text",
) -> Task:
    """The prompt names the poster's intent."""
    return changed_view_task("intent", dataset, template, label, step, answer)


@task
def changed_view_combined(
    dataset: str | None = None,
    template: str | None = None,
    label: str | None = None,
    step: float | None = None,
    answer: str = "text",
) -> Task:
    """The prompt names the poster's sentiment, emotion and intent."""
    return changed_view_task("combined", dataset, template, label, step, answer)
