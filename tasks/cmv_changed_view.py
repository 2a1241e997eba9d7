"""Which of two real replies changed the poster's view? The paper's five conditions.

    inspect eval tasks/cmv_changed_view.py --model MODEL                          # all five
    inspect eval tasks/cmv_changed_view.py@changed_view_combined --model MODEL    # one

Options, each given as `-T name=value`:
    dataset   a folder, a Hub id, tan2016, tan2016-train or sample; by default yours, or tan2016
    template  your own prompt file, with {title}, {body}, {mental_states}, {reply_a} and {reply_b}
"""

from inspect_ai import Task, task

from tom_cmv.kinds.changed_view.task import choice_task
from tom_cmv.prompts.custom import ConditionRequest


@task
def changed_view_baseline(dataset: str | None = None, template: str | None = None) -> Task:
    """The prompt names no mental state."""
    return choice_task(ConditionRequest("baseline"), dataset, template)


@task
def changed_view_sentiment(dataset: str | None = None, template: str | None = None) -> Task:
    """The prompt names the poster's sentiment."""
    return choice_task(ConditionRequest("sentiment"), dataset, template)


@task
def changed_view_emotion(dataset: str | None = None, template: str | None = None) -> Task:
    """The prompt names the poster's emotion."""
    return choice_task(ConditionRequest("emotion"), dataset, template)


@task
def changed_view_intent(dataset: str | None = None, template: str | None = None) -> Task:
    """The prompt names the poster's intent."""
    return choice_task(ConditionRequest("intent"), dataset, template)


@task
def changed_view_combined(dataset: str | None = None, template: str | None = None) -> Task:
    """The prompt names the poster's sentiment, emotion and intent."""
    return choice_task(ConditionRequest("combined"), dataset, template)
