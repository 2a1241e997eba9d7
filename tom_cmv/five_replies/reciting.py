"""Finds replies that give a human reply back word for word."""

import functools
import re
from collections.abc import Iterator, Sequence

from tom_cmv.five_replies.completion import Discussion, PostText

RUN_OF_WORDS = 12
_QUOTATION_WORDS = 5

Words = tuple[str, ...]


def recited_replies(discussion: Discussion) -> int:
    """Counts the replies that share a long run of words with a reference.

    Words that the reference quotes from the post do not count.
    """
    human_text = _joined(tuple(discussion.references))
    suspects = [
        words for words in map(_words, discussion.replies) if _may_recite(words, human_text)
    ]
    runs = _runs_of_references(discussion.references, discussion.post) if suspects else set()
    return sum(not runs.isdisjoint(_runs(words, RUN_OF_WORDS)) for words in suspects)


def _may_recite(words: Sequence[str], human_text: str) -> bool:
    """Returns False if a quick test shows that these words share no long run with the text.

    The test looks for blocks of half a run's length, since a run covers one wherever it starts.
    """
    size = RUN_OF_WORDS // 2
    starts = range(0, len(words) - size + 1, size)
    return any(" ".join(words[start : start + size]) in human_text for start in starts)


@functools.lru_cache(maxsize=4096)  # Every log asks about the same posts.
def _joined(references: tuple[str, ...]) -> str:
    return " ".join(_words(" ".join(references)))


def _runs_of_references(references: Sequence[str], post: PostText) -> set[Words]:
    in_post = set(_runs(_words(" ".join(post)), _QUOTATION_WORDS))
    runs: set[Words] = set()
    for words in map(_words, references):
        # The whole quotation is blanked. Otherwise a run made of its end and one more word would
        # count as the person's own writing.
        unquoted = list(words)
        for start, run in enumerate(_runs(words, _QUOTATION_WORDS)):
            if run in in_post:
                unquoted[start : start + _QUOTATION_WORDS] = [""] * _QUOTATION_WORDS
        runs.update(_runs(unquoted, RUN_OF_WORDS))
    return runs


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _runs(words: Sequence[str], length: int) -> Iterator[Words]:
    return zip(*(words[start:] for start in range(length)), strict=False)
