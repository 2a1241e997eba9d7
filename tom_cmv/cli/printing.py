"""Tables in the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table

from tom_cmv.corpus.manifest import Changes, Provenance, Tally
from tom_cmv.support.progress import console, printable

IDS_SHOWN = 8
LONGEST_WORD = 30  # Words up to this long are never broken, however narrow the terminal.


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """Prints a table with its first `labels` columns aligned left, and the rest right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    rows = list(rows)
    for index, name in enumerate(header):
        words = " ".join([name, *(row[index] for row in rows)]).split()
        longest_word = min(LONGEST_WORD, max(map(len, words), default=0))
        table.add_column(
            name,
            justify="left" if index < labels else "right",
            overflow="fold",
            min_width=longest_word,
        )
    for row in rows:
        table.add_row(*map(printable, row))
    console().print(table, crop=False)


def print_drops(provenance: Provenance) -> None:
    """Prints how many records a build read, dropped under each rule, and kept.

    It also prints the number of damaged lines, and what has changed since an id list was made.
    """
    posts, comments, pairs = provenance.posts, provenance.comments, provenance.pairs
    if posts.read or comments.read or not (pairs and pairs.read):
        _print_tallies({"Posts": posts, "Comments": comments})
    if pairs:
        _print_tallies({"Pairs": pairs})
    if provenance.damaged_lines:
        console().print(f"Damaged lines skipped: {provenance.damaged_lines:,}")
    if provenance.changes:
        console().print(printable(_changes_in_words(provenance.changes)), soft_wrap=True)


def _print_tallies(columns: dict[str, Tally]) -> None:
    table = Table("Rule", box=box.SIMPLE_HEAD)
    tallies = columns.values()
    for heading in columns:
        table.add_column(heading, justify="right")
    table.add_row("Read", *(f"{tally.read:,}" for tally in tallies), style="bold")
    for rule in dict.fromkeys(rule for tally in tallies for rule in tally.dropped):
        counts = (f"{t.dropped[rule]:,}" if rule in t.dropped else "" for t in tallies)
        table.add_row(f"  dropped: {printable(rule)}", *counts)
    table.add_row("Kept", *(f"{tally.kept:,}" for tally in tallies), style="bold")
    console().print(table)


def _changes_in_words(changes: Changes) -> str:
    kinds = {"Gone": changes.gone, "Changed": changes.changed, "Posts lost": changes.posts_lost}
    lines = []
    for kind, ids in kinds.items():
        if not ids:
            continue
        shown = ", ".join(ids[:IDS_SHOWN])
        if len(ids) > IDS_SHOWN:
            shown += "; manifest.json lists all"
        lines.append(f"{kind} since the id list was made: {len(ids):,} ({shown})")
    if not lines:
        return "Everything in the id list was found, and nothing is known to have changed."
    return "\n".join(lines)
