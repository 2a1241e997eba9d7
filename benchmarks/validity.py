"""Does a metric agree with people? Sets each against their ratings and labels.

python benchmarks/validity.py DATA_FOLDER [--metrics NAMES] [--grader MODEL] [--only PART]

DATA_FOLDER holds two folders. `argkp` has the dev and test CSV files of IBM/KPA_2021_shared_task.
`counterfire` has the ratings of Preetika764/Style_control, reshaped into posts.jsonl, items.csv and
ratings.csv, whose columns validity_counterfire.py names.
"""

from collections.abc import Callable
from pathlib import Path

import click

from tom_cmv.calls.many_calls import load_model
from tom_cmv.five_replies.case_scoring import CaseScorer
from tom_cmv.five_replies.catalogue import GRADED
from tom_cmv.five_replies.judge.base import Grader
from tom_cmv.metrics.catalogue import METRICS, metric_names
from tom_cmv.report.text_formats import markdown_table
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import ProgressDisplay
from validity_argkp import ArgKP, SamePointPrompt
from validity_counterfire import Counterfire

DEFAULT_METRICS = "rouge_l,bertscore,moverscore"
PARTS: dict[str, Callable[[Path], Counterfire | ArgKP | SamePointPrompt]] = {
    "counterfire": Counterfire,
    "argkp": ArgKP,
    "prompt": SamePointPrompt,
}


def chosen_names(metrics: str | None, grader: str | None, only: str | None) -> list[str]:
    if only == "prompt" and metrics not in (None, "same_point"):
        raise TomCmvError("--only prompt checks same_point alone. Leave out --metrics.")
    typed = "same_point" if only == "prompt" else metrics or DEFAULT_METRICS
    if "reasoning_correctness" in typed:
        raise TomCmvError("reasoning_correctness has no matrix to read here. Leave it out.")
    names = metric_names(typed, [*METRICS, "same_point"])
    return list(dict.fromkeys([*names, "same_point"] if grader else names))


@click.command()
@click.argument("data_folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--metrics", help=f"Names with commas between. Default: {DEFAULT_METRICS}.")
@click.option("--grader", help="The model that judges. It adds same_point.")
@click.option(
    "--only",
    type=click.Choice(list(PARTS)),
    help="One data set, or only the check of the same_point prompt, which loads no encoder.",
)
def main(data_folder: Path, metrics: str | None, grader: str | None, only: str | None) -> None:
    """DATA_FOLDER holds counterfire/ and argkp/."""
    names = chosen_names(metrics, grader, only)
    parts = [PARTS[part](data_folder) for part in ([only] if only else ["counterfire", "argkp"])]
    with ProgressDisplay() as display:
        if grader:
            cases = [pack.case for part in parts for pack in part.graded_packs]
            calls = Grader(load_model(grader), GRADED["same_point"]).calls_needed(cases)
            display.notice(f"In all, this takes {calls:,} calls to {grader}.")
        scorers = {name: CaseScorer(name, {}, grader) for name in names}
        tables = [table for part in parts for table in part.tables(scorers, display)]
    for table in tables:
        print(f"### {table.title}\n\n{markdown_table(table)}\n\n{table.note}\n")
    print("\n".join(f"- `{scorer.signature}`" for scorer in scorers.values()))


if __name__ == "__main__":
    main()
