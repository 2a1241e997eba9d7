"""`tom-cmv ratings`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tom_cmv.cli.options import dataset_option
from tom_cmv.cli.printing import print_table
from tom_cmv.ratings.scales import SCALES
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import ProgressDisplay, Reporter, console, printable

if TYPE_CHECKING:
    from tom_cmv.ratings.collecting import Collection
    from tom_cmv.report.blocks import Block
    from tom_cmv.results.table import Run

REPLIES, PAIRS = "five_replies", "changed_view"
POSTS = {REPLIES: 100, PAIRS: 300}


@click.group()
def ratings() -> None:
    """Have people rate the replies, as the paper did, or do changed_view themselves.

    \b
    Example:
        tom-cmv ratings plan logs --raters r1,r2,r3,r4 --out study
        tom-cmv ratings collect study
    """


@ratings.command()
@click.argument("logs", nargs=-1, metavar="[LOG_OR_FOLDER]...")
@click.option("--raters", required=True, help="Names with commas between; two for each condition.")
@click.option("--out", required=True, type=Path, help="A new folder for the plan and the sheets.")
@click.option("--task", default=REPLIES, type=click.Choice(POSTS), help=f"Default: {REPLIES}.")
@dataset_option
@click.option("--posts", type=click.IntRange(1), help=f"Default: 100, or 300 for {PAIRS}.")
@click.option("--conditions", help=f"With commas. Default: baseline, and combined for {REPLIES}.")
@click.option("--scale", type=click.Choice(SCALES), help="Default: yes-no.")
@click.option("--humans", is_flag=True, help="Mix in the human replies, as a ceiling.")
@click.option("--seed", default=0, help="It decides the dealing, and the posts drawn from logs.")
def plan(
    logs: tuple[str, ...],
    raters: str,
    out: Path,
    task: str,
    dataset: str | None,
    posts: int | None,
    conditions: str | None,
    scale: str | None,
    humans: bool,
    seed: int,
) -> None:
    """Draw posts, and deal each reply to two raters who cannot tell whose it is.

    With --task changed_view, it needs no logs, and deals each pair of a corpus to two raters.

    \b
    Examples:
        tom-cmv ratings plan logs --raters r1,r2,r3,r4 --humans --out study
        tom-cmv ratings plan --task changed_view --raters r1,r2,r3,r4 --out study
    """
    from tom_cmv.prompts.conditions import typed_names
    from tom_cmv.ratings.drawing import PlanOptions, draw_plan, rater_names
    from tom_cmv.ratings.drawing_pairs import draw_choices, plan_summary
    from tom_cmv.ratings.folder import check_is_free, write_plan
    from tom_cmv.ratings.plan import PLAN_FILE, RETURNED, SHEETS, ChoicePlan, Plan
    from tom_cmv.results.files import log_paths
    from tom_cmv.results.grouping import read_studies

    if task == PAIRS and (logs or scale or humans):
        raise TomCmvError(f"A plan for {PAIRS} takes no logs, --scale or --humans. Leave them out.")
    if task == REPLIES and dataset:
        raise TomCmvError(f"Replies come from logs. Leave out --dataset, or add --task {PAIRS}.")
    chosen = None if conditions is None else typed_names(conditions)
    options = PlanOptions(
        rater_names(raters), posts or POSTS[task], chosen, scale or "yes-no", humans, seed
    )
    check_is_free(out)
    with ProgressDisplay() as display:
        if task == PAIRS:
            drawn: Plan = draw_choices(dataset, out.resolve().name, options, display)
        else:
            studies = read_studies(log_paths(logs), display, need_scores=False)
            drawn = draw_plan(studies, options, display)
    write_plan(out, drawn)
    rows = []
    for rater, sheet in drawn.sheets.items():
        post_ids = {drawn.items[index].post_id for index in sheet.values()}
        rows.append([rater, f"{len(post_ids):,}", f"{len(sheet):,}"])
    print_table(["Rater", "Posts", "Ratings"], rows)
    if isinstance(drawn, ChoicePlan):
        click.echo("\n".join(plan_summary(drawn)))
    if drawn.without_replies:
        click.echo(f"Completions with no reply to rate: {len(drawn.without_replies):,}.")
    click.echo(
        f"Send each rater their page, workbook or CSV file from {out / SHEETS}, and never "
        f"{PLAN_FILE}, which is the key. Put what comes back in {out / RETURNED}, and run "
        "`tom-cmv ratings collect`."
    )


@ratings.command()
@click.argument("folder", type=Path)
def collect(folder: Path) -> None:
    """Read the returned sheets, show the results, and write them to collected.csv.

    No returned file is changed. Anything unclear is named and left out, and the status is then 1.

    \b
    Example:
        tom-cmv ratings collect study
    """
    from tom_cmv.ratings.collecting import collect as collect_ratings
    from tom_cmv.ratings.folder import write_collected
    from tom_cmv.ratings.plan import RETURNED

    collection = collect_ratings(folder)
    written = write_collected(folder, collection)
    done = Counter(rating.rater for rating in collection.ratings)
    rows = [
        [rater, f"{done[rater]:,}", f"{len(sheet):,}"]
        for rater, sheet in collection.plan.sheets.items()
    ]
    print_table(["Rater", "Returned", "Of"], rows)
    if collection.ratings:
        _print_blocks(_results(collection, folder))
        click.echo(f"Wrote {written}.")
    for notice in collection.notices:
        console().print(printable(notice), soft_wrap=True)
    for problem in collection.problems:
        console(stderr=True).print(printable(problem), soft_wrap=True)
    if collection.problems:
        raise TomCmvError("What is named above was left out. Mend it, and run this again.")
    if not collection.ratings:
        raise TomCmvError(f"There are no ratings yet. Put the files in {folder / RETURNED}.")


def _results(collection: Collection, folder: Path) -> list[Block]:
    """Builds the tables and notes that `collect` prints, for either kind of plan."""
    from tom_cmv.ratings.plan import ChoicePlan
    from tom_cmv.report.analysis import Options
    from tom_cmv.report.changed_view import people
    from tom_cmv.report.changed_view.accuracy import accuracy
    from tom_cmv.report.changed_view.analysis import ChoiceAnalysis
    from tom_cmv.report.five_replies.ratings import THRESHOLDS, human_ratings
    from tom_cmv.results.grouping import read_studies

    drawn = collection.plan
    if not isinstance(drawn, ChoicePlan):
        return [*human_ratings(collection).blocks, THRESHOLDS]
    raters = people.raters_table(drawn, collection)
    if not (runs := people.runs_of(drawn, collection, folder)):
        return [raters, "No pair has two answers yet, so none is scored."]
    with ProgressDisplay() as display:
        (study,) = read_studies([], display, people=runs)
    analysis = ChoiceAnalysis(study, Options())
    table = accuracy(analysis).tables[0]
    cautions = [caution.text for caution in analysis.cautions()]
    return [raters, *people.people_section(study).blocks, table, table.note, *cautions]


def _print_blocks(blocks: Iterable[Block]) -> None:
    from tom_cmv.report.blocks import Table, Terms

    for block in blocks:
        if isinstance(block, Table) and not block.from_paper:
            console().print(f"\n{block.title}", style="bold")
            shown = [row for row in block.rows if not row[0].startswith("by ")]
            print_table(block.header, shown, block.labels)
        elif isinstance(block, Terms):
            console().print("".join(f"\n{term}: {text}." for term, text in block.meanings.items()))
        elif isinstance(block, str):
            console().print(f"\n{block}")


def ratings_for_report(
    folders: Iterable[Path], reporter: Reporter
) -> tuple[list[Collection], list[Run]]:
    """Returns the collected ratings of replies, and people's choices of pairs as runs."""
    from tom_cmv.ratings.collecting import collect as collect_ratings
    from tom_cmv.ratings.plan import ChoicePlan
    from tom_cmv.report.changed_view.people import runs_of

    # Notices go into the report, so they must not name a rater.
    advice = "`tom-cmv ratings collect` says what is missing or unclear."
    of_replies, people = [], []
    distinct_folders = {folder.resolve(): folder for folder in folders}
    for folder in distinct_folders.values():
        collection = collect_ratings(folder)
        drawn = collection.plan
        given = len(collection.ratings)
        if not isinstance(drawn, ChoicePlan):
            if not given:
                raise TomCmvError(f"{folder} holds no ratings yet. {advice}")
            of_replies.append(collection)
        elif runs := runs_of(drawn, collection, folder):
            people += runs
        else:
            raise TomCmvError(f"No pair in {folder} has two answers yet. {advice}")
        if collection.problems or given < len(drawn.rows):
            reporter.notice(
                f"Of people's {len(drawn.rows):,} planned answers, {given:,} are in. Unclear rows "
                f"or files left out: {len(collection.problems):,}. {advice}"
            )
    return of_replies, people
