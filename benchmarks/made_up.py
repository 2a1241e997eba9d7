"""A corpus of the paper's size, and replies to it, drawn from the sample's own words."""

import functools
import random
from dataclasses import replace
from pathlib import Path

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.manifest import Provenance, Tally
from tom_cmv.corpus.store import Contents, write_corpus

PAPER_POSTS = 845


@functools.cache
def _vocabulary() -> list[str]:
    return " ".join(text for p in open_corpus("sample").posts for text in p.references).split()


def words(count: int, seed: object) -> str:
    return " ".join(random.Random(str(seed)).choices(_vocabulary(), k=count))


def completion(seed: object) -> str:
    replies = (f"{number}. {words(50, (seed, number))}" for number in range(1, 6))
    return "\n".join([words(80, seed), "Replies:", *replies])


def make_corpus(folder: Path, size: int, reply_words: int = 180) -> Path:
    """Writes a corpus of made-up posts, whose bodies and replies are about as long as real ones."""
    sample = open_corpus("sample")
    posts = [
        replace(
            sample.posts[n % len(sample.posts)],
            id=f"p{n:04}",
            title=f"CMV: {words(12, (n, 'title'))}",
            body=words(350, (n, "body")),
            references=[words(reply_words, (n, rank)) for rank in range(5)],
            extra_replies=[words(reply_words, (n, rank)) for rank in range(5, 8)],
        )
        for n in range(size)
    ]
    tally = Tally(read=size, dropped={})
    origin = Provenance(source="made up", rules={}, posts=tally, comments=tally)
    write_corpus(folder, Contents(posts, [], origin, []), sample.manifest.classifiers)
    return folder
