"""ROUGE-L and ROUGE-Lsum F1, with the values of `rouge-score` without stemming."""

import re
from collections import Counter
from collections.abc import Sequence

from tom_cmv.metrics.base import Metric, PairScore, TextPair, f1, texts_of


class RougeL(Metric):
    """The F1 of the longest common subsequence of two texts' words."""

    name = "rouge_l"
    meaning = "how many words a reply shares, in order, with the closest human reply"
    column = 1
    is_default = True

    def settings(self) -> dict[str, object]:
        return {"stem": "no"}

    def score_pairs(self, pairs: Sequence[TextPair]) -> list[PairScore]:
        from rapidfuzz.distance import LCSseq

        words = {text: _words(text) for text in texts_of(pairs)}
        return [
            _score(LCSseq.similarity(words[a], words[b]), len(words[a]), len(words[b]))
            for a, b in pairs
        ]


class RougeLsum(Metric):
    """Summary-level ROUGE-L, from the union of the longest common subsequences of lines."""

    name = "rouge_lsum"
    meaning = "rouge_l, taken line by line"
    column = 6

    def settings(self) -> dict[str, object]:
        return {"stem": "no", "split": "newline"}

    def score_pairs(self, pairs: Sequence[TextPair]) -> list[PairScore]:
        lines = {text: _words_by_line(text) for text in texts_of(pairs)}
        return [_summary_score(lines[reply], lines[reference]) for reply, reference in pairs]


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def _words_by_line(text: str) -> list[list[str]]:
    lines = map(_words, text.split("\n"))
    return [words for words in lines if words]


def _score(hits: int, reply_length: int, reference_length: int) -> PairScore:
    return PairScore(f1(hits / reply_length, hits / reference_length) if hits else 0.0)


def _summary_score(reply: list[list[str]], reference: list[list[str]]) -> PairScore:
    matched = Counter(line[i] for line in reference for i in _matched_places(line, reply))
    available = Counter(word for line in reply for word in line)
    return _score((matched & available).total(), available.total(), sum(map(len, reference)))


def _matched_places(line: list[str], reply: list[list[str]]) -> set[int]:
    """Returns the positions in `line` of its longest common subsequence with each reply line.

    Ties decide the score, and rapidfuzz breaks them differently from `rouge-score`.
    """
    places_of: dict[str, int] = {}
    for place, word in enumerate(line):
        places_of[word] = places_of.get(word, 0) | 1 << place

    def length(column: int, words: int) -> int:
        return words - (column & ((1 << words) - 1)).bit_count()

    matched = set()
    all_places = (1 << len(line)) - 1
    for other in reply:
        # The bit-parallel LCS table: a column has a 0 bit wherever the length rises.
        columns = [all_places]
        for word in other:
            hits = columns[-1] & places_of.get(word, 0)
            columns.append(((columns[-1] + hits) | (columns[-1] - hits)) & all_places)
        i, j = len(line), len(other)
        while i and j:
            if line[i - 1] == other[j - 1]:
                i, j = i - 1, j - 1
                matched.add(i)
            elif length(columns[j - 1], i) > length(columns[j], i - 1):
                j -= 1
            else:
                i -= 1
    return matched
