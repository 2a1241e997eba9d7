"""`tom-cmv report`."""

from pathlib import Path

import click

from tom_cmv.cli.ratings import ratings_for_report
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.memory import cycle_collection
from tom_cmv.support.progress import ProgressDisplay


@click.command()
@click.argument("logs", nargs=-1, metavar="[LOG_FOLDER_OR_SCORES]...")
@click.option("--out", required=True, type=Path, help="The folder to write to.")
@click.option(
    "--full", is_flag=True, help="Use every post, not 100, for reference rows and emotions."
)
@click.option("--quick", is_flag=True, help="Load no model, and leave out what needs one.")
@click.option("--emotions", is_flag=True, help="Label the replies' emotions, which takes minutes.")
@click.option(
    "--ratings",
    type=Path,
    multiple=True,
    help="A rating plan's folder, with the returned sheets. Give it once for each plan.",
)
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
@click.option(
    "--labels", type=Path, help="A table of your own, with a row for each post's or pair's id."
)
@click.option("--no-quotes", is_flag=True, help="Write a page with no text from the corpus in it.")
@cycle_collection(is_on=False)
def report(
    logs: tuple[str, ...],
    out: Path,
    full: bool,
    quick: bool,
    emotions: bool,
    ratings: tuple[Path, ...],
    grader: str | None,
    against: str | None,
    rows: tuple[str, ...],
    by: str | None,
    labels: Path | None,
    no_quotes: bool,
) -> None:
    """Set models beside each other, beside reference rows and beside the paper.

    Prints each task's main table. Writes report.html, results.csv, results.json, Markdown and LaTeX
    tables, plots, and scores.csv, which holds no text and can be shared: name such files beside
    logs, or alone. With nothing named, it reads INSPECT_LOG_DIR, or else ./logs.

    \b
    Examples:
        tom-cmv report logs --out report
        tom-cmv report logs their/scores.csv --against openai/gpt-4o --out report
        tom-cmv report logs --by month --row "gpt-4o=GPT-4o" --out report
    """
    from tom_cmv.calls.many_calls import load_model
    from tom_cmv.report.analysis import Options
    from tom_cmv.report.chapters import analysed, chapter_of
    from tom_cmv.report.files import PAGE, prepare_folder, write_report
    from tom_cmv.report.sections.breakdowns import grouping, groups_of
    from tom_cmv.report.terminal import print_first_screens
    from tom_cmv.results.files import log_paths, logs_in
    from tom_cmv.results.grouping import read_studies, renamed
    from tom_cmv.results.sharing import shared_notices

    if quick and (grader or emotions):
        flag = "--grader" if grader else "--emotions"
        raise TomCmvError(f"--quick uses no model, and {flag} needs one. Leave out either.")
    if labels and not by:
        raise TomCmvError("--labels is for a split. Add --by, with one of its columns.")
    # --against may name a row that --row renames, and the analysis knows only the new name.
    prefix = f"{against}="
    new_names = (row.removeprefix(prefix).strip() for row in rows if row.startswith(prefix))
    against = next(new_names, None) or against
    group_of = grouping(by, labels) if by else None
    if grader:
        load_model(grader)
    with ProgressDisplay(transient=True) as display:
        rated, people = ratings_for_report(ratings, display)
        places = log_paths(logs)
        if people and not logs:
            # People's answers can be reported alone, so the default folder need not hold logs.
            places = [path for path in places if logs_in(path)]
        studies = read_studies(places, display, people=people)
        options = Options(
            full, rated, grader, against, not no_quotes, quick, emotions, by, group_of
        )
        analyses = analysed(renamed(studies, rows), options, display)
        if labels and not any(map(groups_of, analyses)):
            raise TomCmvError(
                f"No id in {labels} that has a value for {by} is in these logs. Give each row a "
                f"post's or pair's id, such as {next(iter(studies[0].items))}."
            )
        prepare_folder(out)
    print_first_screens(analyses)
    with ProgressDisplay(transient=True) as slow_sections:
        written = [chapter_of(analysis, analyses, slow_sections) for analysis in analyses]
    notices = shared_notices(display.notices + slow_sections.notices, places)
    write_report(out, written, notices)
    click.echo(f"Wrote {out / PAGE}")
