"""`tom-cmv corpus`."""

import textwrap
from collections import Counter

import click
from rich import box
from rich.table import Table

from tom_cmv.cli.options import table_option
from tom_cmv.cli.printing import print_drops
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.manifest import Dates
from tom_cmv.corpus.records import Pair, Post
from tom_cmv.corpus.store import Corpus, TableName
from tom_cmv.prompts.conditions import CONDITIONS
from tom_cmv.support.progress import console, printable

LABELS_SHOWN = 6
EXCERPT_CHARACTERS = 300
_BUILD_AGAIN = "`tom-cmv build CORPUS --out CORPUS`"


@click.command()
@click.argument("dataset", required=False)
@table_option
def corpus(dataset: str | None, table: TableName | None) -> None:
    """Describe a corpus: a folder, a Hub id, tan2016, tan2016-train or sample.

    By default it is the corpus that you saved, or else tan2016.

    \b
    Example:
        tom-cmv corpus sample
    """
    opened = open_corpus(dataset, table, may_lack_a_table=True)
    manifest = opened.manifest
    # A post counts once, whichever tables hold it.
    posts: dict[str, Post | Pair] = {pair.post_id: pair for pair in opened.pairs}
    posts |= {post.id: post for post in opened.posts}
    console().print(_grid(_about(opened)))
    print_drops(manifest)
    console().print(_lengths(list(posts.values()), opened))
    if manifest.has_states:
        console().print(_grid(_states(list(posts.values()))))
    label = ", model-written" if manifest.model_written else ""
    examples: list[Post | Pair] = [*opened.posts[:1], *opened.pairs[:1]]
    for row in examples:
        example = _example(row, manifest.has_states)
        console().print(printable(f"\nExample ({row.id}{label})\n{example}"))


def _about(opened: Corpus) -> dict[str, str]:
    manifest = opened.manifest
    posts, pairs = opened.posts, opened.pairs
    label = "; model-written, not from Reddit" if manifest.model_written else ""
    paired_posts = len({pair.post_id for pair in pairs})
    adding = "the first run to need them" if opened.add_states else _BUILD_AGAIN
    size = f"{len(posts):,} posts" if posts else "pairs only"
    classifiers = ", ".join(manifest.classifiers.values())
    lines = {
        "Corpus": f"{manifest.name}: {size}{label}",
        "Pairs": f"{len(pairs):,}, on {paired_posts:,} posts" if pairs else "none",
        "Source": manifest.source,
        "Window": _window(manifest.window),
        "Text hash": manifest.text_hash if posts else None,
        "States hash": manifest.states_hash if posts and manifest.has_states else None,
        "Pairs hash": manifest.pairs_hash,
        "Pairs' states hash": manifest.pairs_states_hash if manifest.has_states else None,
        "Classifiers": classifiers or f"none; {adding} adds the mental states",
        "Rules": ", ".join(f"{name}={value}" for name, value in manifest.rules.items()),
        "Built with": manifest.built_with,
    }
    return {name: value for name, value in lines.items() if value is not None}


def _window(dates: Dates) -> str:
    parts = []
    if dates.first_post and dates.last_post:
        parts.append(f"posts from {dates.first_post[:10]} to {dates.last_post[:10]}")
    if dates.undated_posts:
        parts.append(f"{dates.undated_posts:,} posts have no date")
    if asked := dates.model_dump(include={"after", "before", "limit"}, exclude_none=True):
        parts.append("asked for " + ", ".join(f"{name} {value}" for name, value in asked.items()))
    return "; ".join(parts)


def _lengths(posts: list[Post | Pair], opened: Corpus) -> Table:
    import numpy as np

    table = Table("Words in", box=box.SIMPLE_HEAD)
    for heading in ("Least", "25%", "Median", "75%", "Most"):
        table.add_column(heading, justify="right")
    texts = {
        "a title": [post.title for post in posts],
        "a body": [post.body for post in posts],
        "a reference": [reference for post in opened.posts for reference in post.references],
        "a winner": [pair.winner for pair in opened.pairs],
        "a loser": [pair.loser for pair in opened.pairs],
    }
    for name, group in texts.items():
        if not group:
            continue
        quantiles = np.percentile([len(text.split()) for text in group], [0, 25, 50, 75, 100])
        table.add_row(name, *(f"{words:,.0f}" for words in quantiles))
    return table


def _states(posts: list[Post | Pair]) -> dict[str, str]:
    shares = {}
    for column in ("sentiment", "title_emotion", "body_emotion", "intent"):
        counts = Counter(getattr(post, column) for post in posts)
        shown = counts.most_common(LABELS_SHOWN)
        if others := len(posts) - sum(count for _, count in shown):
            shown.append(("others", others))
        shares[column] = ", ".join(f"{label} {count / len(posts):.0%}" for label, count in shown)
    return shares


def _example(row: Post | Pair, has_states: bool) -> str:
    def excerpt(text: str) -> str:
        return textwrap.shorten(text, EXCERPT_CHARACTERS)

    parts = [f"{row.title}\n{excerpt(row.body)}"]
    if has_states:
        parts.append(CONDITIONS["combined"].block(vars(row)).partition("\n")[2])
    if isinstance(row, Post):
        parts.append(f"Best reply: {excerpt(row.references[0])}")
    else:
        parts.append(f"Winner: {excerpt(row.winner)}\nLoser: {excerpt(row.loser)}")
    return "\n\n".join(parts)


def _grid(values: dict[str, str]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in values.items():
        table.add_row(name, printable(value))
    return table
