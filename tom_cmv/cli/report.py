"""`tom-cmv report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tom_cmv.cli.printing import print_table
from tom_cmv.cli.ratings import ratings_for_report
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.memory import cycle_collection
from tom_cmv.support.progress import ProgressDisplay, console, printable

if TYPE_CHECKING:
    from tom_cmv.report.blocks import Table
    from tom_cmv.report.chapters import Chapter


@click.command()
@click.argument("logs", nargs=-1, metavar="[LOG_FOLDER_OR_SCORES]...")
@click.option("--out", required=True, type=Path, help="The folder to write to.")
@click.option(
    "--full", is_flag=True, help="Use every post, not 100, for reference rows and emotions."
)
@click.option("--quick", is_flag=True, help="Load no model, and leave out what needs one.")
@click.option("--ratings", type=Path, help="A rating plan's folder, with the returned sheets.")
@click.option("--grader", help="Score the reference rows on same_point too, with the logs' grader.")
@click.option("--against", help="The model that all others are tested against. Default: every two.")
@click.option(
    "--row",
    "rows",
    multiple=True,
    metavar="ROW[=NAME]",
    help="Put this row next in the tables, under this name. Give it once for each row.",
)
@click.option(
    "--by", metavar="COLUMN", help="Split by length, sentiment, month or one of --labels."
)
@click.option("--labels", type=Path, help="A table of your own, with a row for each post's id.")
@click.option("--no-quotes", is_flag=True, help="Write a page with no text from the corpus in it.")
@cycle_collection(is_on=False)
def report(
    logs: tuple[str, ...],
    out: Path,
    full: bool,
    quick: bool,
    ratings: Path | None,
    grader: str | None,
    against: str | None,
    rows: tuple[str, ...],
    by: str | None,
    labels: Path | None,
    no_quotes: bool,
) -> None:
    """Set models beside each other, beside reference rows and beside the paper.

    Writes report.html, results.csv, results.json, Markdown and LaTeX tables, plots, and
    scores.csv, which holds no text and can be shared: name such files beside logs, or alone. With
    nothing named, it reads INSPECT_LOG_DIR, or else ./logs.

    \b
    Examples:
        tom-cmv report logs --out report
        tom-cmv report logs their/scores.csv --against openai/gpt-4o --out report
        tom-cmv report logs --by month --row "gpt-4o=GPT-4o" --out report
    """
    from tom_cmv.calls.many_calls import load_model
    from tom_cmv.report.analysis import Options
    from tom_cmv.report.chapters import analysed, chapter_of, title_of
    from tom_cmv.report.files import PAGE, prepare_folder, write_report
    from tom_cmv.report.sections.breakdowns import grouping
    from tom_cmv.results.files import log_paths, logs_in
    from tom_cmv.results.grouping import read_studies, renamed
    from tom_cmv.results.sharing import shared_notices

    if grader and quick:
        raise TomCmvError("--quick asks no model, and --grader asks one. Leave out either.")
    if labels and not by:
        raise TomCmvError("--labels is for a split. Add --by, with one of its columns.")
    against = next((r[len(f"{against}=") :] for r in rows if r.startswith(f"{against}=")), against)
    group_of = grouping(by, labels) if by else None
    if grader:
        load_model(grader)
    with ProgressDisplay() as display:
        rated, people = ratings_for_report(ratings, display) if ratings else (None, [])
        places = [path for path in log_paths(logs) if logs or not people or logs_in(path)]
        studies = read_studies(places, display, people=people)
        options = Options(full, rated, grader, against, not no_quotes, quick, by, group_of)
        analyses = analysed(renamed(studies, rows), options, display)
        prepare_folder(out)
    for analysis in analyses:
        _print_scores(title_of(analysis, analyses), analysis.headline().tables[0])
    with ProgressDisplay() as slow_sections:
        written = [chapter_of(analysis, analyses, slow_sections) for analysis in analyses]
    notices = shared_notices(display.notices + slow_sections.notices, places)
    write_report(out, written, notices)
    for chapter in written:
        _print_answer(chapter)
    click.echo(f"\nWrote {out / PAGE}, with the figures, tables and plots beside it.")


def _print_scores(title: str, scores: Table) -> None:
    _say(f"\n{title}", style="bold")
    for model in dict.fromkeys(row[0] for row in scores.rows):
        rows = [[c.replace(" ± ", "±") for c in row[1:]] for row in scores.rows if row[0] == model]
        _say(f"\n{model}")
        print_table(scores.header[1:], rows)
    _say("", scores.note)


def _print_answer(chapter: Chapter) -> None:
    """The details come first, so that the answer is what stays on the screen."""
    from tom_cmv.report.blocks import Terms

    ranking = chapter.sections[0].tables[0]
    _say(f"\nFindings. {chapter.title}", style="bold")
    _say(*chapter.summary[len(chapter.answers) :])
    _say(f"\n{ranking.title}", style="bold")
    print_table(ranking.header, ranking.rows)
    terms = (b.meanings for b in chapter.sections[0].blocks if isinstance(b, Terms))
    _say(
        *(f"{term}: {meaning}." for meanings in terms for term, meaning in meanings.items()),
        style="dim",
    )
    _say("", *(caution.text for caution in chapter.cautions), *chapter.answers)


def _say(*texts: str, style: str = "") -> None:
    for text in texts:
        console().print(printable(text), style=style, soft_wrap=True)
