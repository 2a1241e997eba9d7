"""`tom-cmv states`."""

from pathlib import Path

import click

from tom_cmv.cli.options import dataset_option, table_option
from tom_cmv.corpus.store import TableName
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import ProgressDisplay


@click.command()
@click.option("--model", required=True, help="Any Inspect model, as PROVIDER/MODEL.")
@dataset_option
@table_option
@click.option("--out", required=True, type=Path, help="The CSV file to write, or to complete.")
def states(model: str, dataset: str | None, table: TableName | None, out: Path) -> None:
    """Have a model describe each poster's state of mind, and summarise the post as a control.

    It takes two calls a post. Cells that the file has are kept, so you can correct them.

    \b
    Example:
        tom-cmv states --model openai/gpt-4o --out states.csv
        inspect eval tom_cmv/described tom_cmv/summary -T states=states.csv --model MODEL
    """
    from tom_cmv.calls.states_file import write_states
    from tom_cmv.corpus.locate import open_corpus
    from tom_cmv.prompts.samples import posts_of

    posts = posts_of(open_corpus(dataset, table))
    with ProgressDisplay() as display:
        missing = write_states(posts, model, out, display)
    if unread := [key for key, has_failed in missing.items() if not has_failed]:
        raise TomCmvError(
            f"{model} gave no readable answer for {len(unread):,} of {len(posts):,} posts: "
            f"{', '.join(unread)}. Run this again, or fill their rows in {out} yourself."
        )
    done = len(posts) - len(missing)
    click.echo(f"{out} has the states of {done:,} posts, model-labelled by {model}.")
    if missing:
        click.echo(
            f"The provider gave no answer for {len(missing):,} of {len(posts):,} posts: "
            f"{', '.join(missing)}. Run this again, or fill their rows yourself, before you run "
            "described or summary."
        )
