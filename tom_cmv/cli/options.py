"""Options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])


def metric_options(command: Command) -> Command:
    for option in (
        click.option("--bertscore-f1-layer", type=int, help="That encoder's layer."),
        click.option("--bertscore-f1-model", help="The encoder of bertscore_f1."),
        click.option("--bleurt-checkpoint", help="A BLEURT name, Hub id or folder."),
    ):
        command = option(command)
    return command


_TABLES = {"five_replies": "posts", "changed_view": "pairs"}

dataset_option = click.option(
    "--dataset",
    help="A corpus folder, a Hub id, tan2016, tan2016-train or sample. Default: the corpus that "
    "you saved, or else tan2016.",
)
table_option = click.option(
    "--task",
    "table",
    type=click.Choice(_TABLES),
    callback=lambda context, option, task: _TABLES.get(task),
    help="Of a named corpus, fetch and use only what this task needs. Default: both tables.",
)


def prompt_options(command: Command) -> Command:
    for option in (
        click.option("--states", help="A table of states, for described, summary or your --block."),
        click.option("--block", help="The block of a condition of your own, with {column} fields."),
        click.option("--name", help="The name of that condition."),
        click.option("--template", help="A prompt file. Default: ours."),
        dataset_option,
    ):
        command = option(command)
    return command


def question_options(command: Command) -> Command:
    """All that decides which prompts a run sends."""
    for option in (
        click.option(
            "--limit", type=click.IntRange(1), help="Only the first so many posts or pairs."
        ),
        click.option(
            "--conditions",
            help="With commas between. Default: the paper's five, or those of your files.",
        ),
        prompt_options,
        click.option(
            "--task",
            type=click.Choice(["five_replies", "changed_view"]),
            default="five_replies",
            help="Default: five_replies.",
        ),
    ):
        command = option(command)
    return command
