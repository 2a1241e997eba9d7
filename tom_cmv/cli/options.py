"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tom_cmv.prompts.kind import Kind

TABLES = {"five_replies": "posts", "changed_view": "pairs"}

Command = Callable[..., None]


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combines option decorators into one, which lists the options in the order given."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _kind(context: click.Context, option: click.Parameter, name: str) -> Kind:
    from tom_cmv.results.kinds import KINDS

    return KINDS[name]


dataset_option = click.option(
    "--dataset",
    help="A corpus folder, a Hub id, tan2016, tan2016-train or sample. Default: the corpus that "
    "you saved, or else tan2016.",
)
table_option = click.option(
    "--task",
    "table",
    type=click.Choice(TABLES),
    callback=lambda context, option, name: TABLES.get(name),
    help="Of a named corpus, fetch and use only what five_replies or changed_view needs.",
)
metric_options = _together(
    click.option("--bleurt-checkpoint", help="A BLEURT name, Hub id or folder."),
    click.option("--bertscore-f1-model", help="The encoder of bertscore_f1."),
    click.option("--bertscore-f1-layer", type=int, help="That encoder's layer."),
)
prompt_options = _together(
    dataset_option,
    click.option("--template", help="A prompt file. Default: ours."),
    click.option("--name", help="The name of a condition of your own."),
    click.option("--block", help="The block of that condition, with {column} fields."),
    click.option("--states", help="A table of states, for described, summary or your --block."),
)
# These options alone decide which prompts a run sends.
question_options = _together(
    click.option(
        "--task",
        "kind",
        type=click.Choice(TABLES),
        callback=_kind,
        default="five_replies",
        help="Default: five_replies.",
    ),
    prompt_options,
    click.option(
        "--conditions",
        help="With commas between. Default: the paper's five, or those of your files.",
    ),
    click.option("--limit", type=click.IntRange(1), help="A fixed random sample of so many."),
)
