"""`tom-cmv ratings`."""

from collections import Counter
from pathlib import Path

import click

from tom_cmv.cli.options import known_kinds
from tom_cmv.cli.printing import print_table
from tom_cmv.ratings.scales import SCALES
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import ProgressDisplay, console, printable


@click.group()
def ratings() -> None:
    """Have people rate the replies, as in the paper's human evaluation.

    \b
    Example:
        tom-cmv ratings plan logs --raters r1,r2,r3,r4 --out study
        tom-cmv ratings collect study
    """


@ratings.command()
@click.argument("logs", nargs=-1, metavar="[LOG_OR_FOLDER]...")
@click.option("--raters", required=True, help="Names with commas between; two for each condition.")
@click.option("--out", required=True, type=Path, help="A new folder for the plan and the sheets.")
@click.option("--posts", default=100, type=click.IntRange(1), help="How many. Default: 100.")
@click.option("--conditions", help="With commas between. Default: baseline and combined.")
@click.option("--scale", default="yes-no", type=click.Choice(SCALES), help="Default: yes-no.")
@click.option("--humans", is_flag=True, help="Mix in the human replies, as a ceiling.")
@click.option("--seed", default=0, help="Another seed draws other posts. Default: 0.")
def plan(
    logs: tuple[str, ...],
    raters: str,
    out: Path,
    posts: int,
    conditions: str | None,
    scale: str,
    humans: bool,
    seed: int,
) -> None:
    """Draw posts, and deal each reply to two raters who cannot tell whose it is.

    \b
    Example:
        tom-cmv ratings plan logs --raters r1,r2,r3,r4 --humans --out study
    """
    from tom_cmv.logs.files import log_paths
    from tom_cmv.logs.grouping import read_studies
    from tom_cmv.prompts.conditions import typed_names
    from tom_cmv.ratings.drawing import Wishes, draw_plan, rater_names
    from tom_cmv.ratings.folder import check_is_free, write_plan
    from tom_cmv.ratings.plan import PLAN_FILE, RETURNED, SHEETS

    chosen = None if conditions is None else typed_names(conditions)
    wishes = Wishes(rater_names(raters), posts, chosen, scale, humans, seed)
    check_is_free(out)
    with ProgressDisplay() as display:
        drawn = draw_plan(
            read_studies(log_paths(logs), known_kinds(), display, need_scores=False),
            wishes,
            display,
        )
    write_plan(out, drawn)
    rows = [
        [rater, f"{len({drawn.items[i].post_id for i in sheet.values()}):,}", f"{len(sheet):,}"]
        for rater, sheet in drawn.sheets.items()
    ]
    print_table(["Rater", "Posts", "Ratings"], rows)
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
    from tom_cmv.kinds.five_replies.sections.ratings import human_ratings
    from tom_cmv.ratings.collecting import collect as collect_ratings
    from tom_cmv.ratings.folder import write_collected
    from tom_cmv.ratings.plan import RETURNED

    collection = collect_ratings(folder)
    written = write_collected(folder, collection)
    done = Counter(rating.rater for rating in collection.ratings)
    rows = [[r, f"{done[r]:,}", f"{len(sheet):,}"] for r, sheet in collection.plan.sheets.items()]
    print_table(["Rater", "Returned", "Of"], rows)
    if collection.ratings:
        section = human_ratings(collection)
        for table in section.tables:
            if not table.from_paper:
                console().print(f"\n{table.title}", style="bold")
                shown = [row for row in table.rows if not row[0].startswith("by ")]
                print_table(table.header, shown, table.labels)
        click.echo(f"\n{section.answers[0]}\nWrote {written}.")
    for notice in collection.notices:
        console().print(printable(notice), soft_wrap=True)
    for problem in collection.problems:
        console(stderr=True).print(printable(problem), soft_wrap=True)
    if collection.problems:
        raise TomCmvError("What is named above was left out. Mend it, and run this again.")
    if not collection.ratings:
        raise TomCmvError(f"There are no ratings yet. Put the files in {folder / RETURNED}.")
