"""Turns token weights into a few readable phrases of whole words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tom_cmv.states.classifier import TokenWeight

PHRASES = 5
MAX_PHRASE_WORDS = 5
MAX_WORD_LENGTH = 30
# A phrase needs this share of the best one's weight, since a short post may have few good ones.
MIN_WEIGHT = 0.2
STOP_WORDS = frozenset((Path(__file__).parent / "stop_words.txt").read_text("utf-8").split())
# Matches a word, such as "tax", "don't", "U.S", "well-known" or "10,000".
_WORD = re.compile(
    r"""
    [^\W_]+                 # letters and digits
    (?:
        (?: ['’.&-]         # joined by punctuation,
        | (?<=\d),(?=\d)    # or by a comma between digits,
        )
        [^\W_]+             # to more of them
    )*
    """,
    re.X,
)
_CONTRACTION = re.compile(r"'(?:s|m|d|re|ve|ll)$")
# These words may join or open a phrase, as in "pledge of allegiance" and "not fair".
_LINK = re.compile(
    r"""
    [ ]
    (?: (?:of|to) (?:[ ]the|[ ]a|[ ]an)?    # a preposition, with or without an article
    | &
    | their | your | my | his | her | its   # a possessive
    )
    [ ]
    """,
    re.I | re.X,
)
_NEGATION = re.compile(r"\b(?:not|no|never|\w+n['’]t) \Z", re.I)

Run = list[re.Match[str]]


class Passage(NamedTuple):
    """A piece of a post with its token weights, and a factor that scales those."""

    text: str
    tokens: list[TokenWeight]
    importance: float


def key_phrases(passages: Iterable[Passage]) -> list[str]:
    """Returns the runs of content words that weigh most. A word that recurs gathers weight."""
    squares: defaultdict[str, float] = defaultdict(float)
    runs: list[Run] = []
    for text, tokens, importance in passages:
        total = sum(token.weight for token in tokens) or 1.0
        for run in _content_runs(text):
            runs.append(run)
            for word in run:
                in_word = (
                    t.weight for t in tokens if t.start < word.end() and t.end > word.start()
                )
                squares[_stem(word)] += (importance * max(in_word, default=0) / total) ** 2

    def weight(run: Run) -> float:
        stems = dict.fromkeys(map(_stem, run))
        return float(sum(squares[stem] ** 0.5 for stem in stems) / len(run) ** 0.5)

    candidates = [max(_parts_that_fit(run), key=weight) for run in runs]
    ranked = sorted(filter(_is_readable, candidates), key=weight, reverse=True)
    chosen: list[str] = []
    seen: set[str] = set()
    for run in ranked:
        stems = set(map(_stem, run))
        if len(stems - seen) > len(stems) / 2 and weight(run) >= MIN_WEIGHT * weight(ranked[0]):
            chosen.append(_text_of(run))
            seen |= stems
    return chosen[:PHRASES]


def _content_runs(text: str) -> list[Run]:
    adjacent: list[Run] = []
    for word in _WORD.finditer(text):
        plain = _CONTRACTION.sub("", word[0].lower().replace("’", "'"))
        if plain in STOP_WORDS or len(plain) > MAX_WORD_LENGTH:
            continue
        if adjacent and text[adjacent[-1][-1].end() : word.start()] == " ":
            adjacent[-1].append(word)
        else:
            adjacent.append([word])

    runs: list[Run] = []
    for run in adjacent:
        linked = runs and _LINK.fullmatch(text, runs[-1][-1].end(), run[0].start())
        if linked and len(text[runs[-1][0].start() : run[-1].end()].split()) <= MAX_PHRASE_WORDS:
            runs[-1] += run
        else:
            runs.append(run)
    return runs


def _parts_that_fit(run: Run) -> list[Run]:
    size = min(len(run), MAX_PHRASE_WORDS)
    return [run[start : start + size] for start in range(len(run) - size + 1)]


def _is_readable(run: Run) -> bool:
    return any(re.search(r"[^\W\d_]{3}|[A-Z]{2}", word[0]) for word in run)


def _text_of(run: Run) -> str:
    """Returns a run's text with any negation before it, without which it would say the opposite."""
    text = run[0].string
    negation = _NEGATION.search(text, 0, run[0].start())
    return text[(negation or run[0]).start() : run[-1].end()]


def _stem(word: re.Match[str]) -> str:
    return word[0].lower().removesuffix("s")[:6]
