"""`tom-cmv prompts`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tom_cmv.cli.options import question_options
from tom_cmv.support.errors import TomCmvError, failing_as

if TYPE_CHECKING:
    from tom_cmv.prompts.kind import Kind


@click.command()
@click.option("--out", type=Path, help="A new file. Default: standard output.")
@question_options
@click.option(
    "--format",
    "layout",
    type=click.Choice(["jsonl", "openai-batch"]),
    default="jsonl",
    help="Default: jsonl.",
)
@click.option("--model", help="The model to name in a batch file.")
@click.option("--no-temperature", is_flag=True, help="For a batch whose model refuses one.")
def prompts(
    out: Path | None,
    kind: Kind,
    conditions: str | None,
    limit: int | None,
    layout: str,
    model: str | None,
    no_temperature: bool,
    **given: str | None,
) -> None:
    """Write the prompts as JSON Lines, to answer with any tool, at temperature 0.5.

    `tom-cmv score` takes the completions back.

    \b
    Example:
        tom-cmv prompts --format openai-batch --model gpt-4o --out batch.jsonl
    """
    from tom_cmv.corpus.locate import open_corpus
    from tom_cmv.harness.prompts import PromptFiles, batch_lines, plain_lines, prompts_of
    from tom_cmv.prompts.samples import dataset_name

    if layout == "openai-batch" and not model:
        raise TomCmvError("A batch file names its model. Add --model NAME.")
    if layout == "jsonl" and (model or no_temperature):
        raise TomCmvError(
            "--model and --no-temperature are for a batch. Add --format openai-batch."
        )
    files = PromptFiles(**given)
    names = files.conditions(conditions)
    corpus = open_corpus(files.dataset, kind.table)
    chosen = [
        prompt
        for name in names
        for prompt in prompts_of(corpus, kind, files.request(name), files.template, limit)
    ]
    lines = batch_lines(chosen, model, not no_temperature) if model else plain_lines(chosen)
    text = "".join(f"{line}\n" for line in lines)
    if out is None:
        click.echo(text, nl=False)
        return
    with failing_as(f"Cannot write {out}", "Name a new file with --out."):
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("xb") as file:  # An existing file may hold completions by now.
            file.write(text.encode())
    click.echo(f"Wrote {len(chosen):,} prompts from {dataset_name(corpus)} to {out}.")
