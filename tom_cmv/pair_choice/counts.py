"""What can be counted in a reply without understanding it: length, overlap with the post, style."""

import math
import re

from tom_cmv.prompts.kind import Item

_WORD = re.compile(r"\w+(?:['’]\w+)*")
_LENGTH = {
    "words": re.compile(r"\S+"),
    "characters": re.compile(r"\S"),
    "sentences": re.compile(r"[.!?](?!\S)"),
    "paragraph breaks": re.compile(r"\n\s*\n"),
}
STYLE = {
    "links": re.compile(r"https?://"),
    "emphasis": re.compile(r"\*[^\s*][^*\n]*\*"),
    "quotations": re.compile(r"^[ \t]*>", re.M),
    "list items": re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]) ", re.M),
    "questions": re.compile(r"\?+"),
    "exclamations": re.compile(r"!+"),
    "commas": re.compile(r","),
    "numbers": re.compile(r"\d+"),
    "first person": re.compile(r"\b(?:i|me|my|mine|myself)\b", re.I),
    "first person plural": re.compile(r"\b(?:we|us|our|ours|ourselves)\b", re.I),
    "second person": re.compile(r"\b(?:you|your|yours|yourself)\b", re.I),
    "articles": re.compile(r"\b(?:a|an|the)\b", re.I),
}


def winners_leads(pair: Item) -> dict[str, float]:
    """Returns each count of the pair's winner, minus the same count of its loser."""
    title, body = _words_of(pair["title"]), _words_of(pair["body"])
    winner = _counts(pair["winner"], set(title), {*title, *body})
    loser = _counts(pair["loser"], set(title), {*title, *body})
    return {name: winner[name] - loser[name] for name in winner}


def _counts(reply: str, title: set[str], post: set[str]) -> dict[str, float]:
    """Returns one reply's counts: shares as they are, and whole numbers as logarithms."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words = _words_of(reply)
    content_words = [word for word in words if word not in ENGLISH_STOP_WORDS]
    stop_words = [word for word in words if word in ENGLISH_STOP_WORDS]
    patterns = _LENGTH | STYLE
    return {
        **{name: math.log1p(len(pattern.findall(reply))) for name, pattern in patterns.items()},
        "distinct words": math.log1p(len(set(words))),
        "content words in the title": math.log1p(len(title.intersection(content_words))),
        **_overlap("words", words, post),
        **_overlap("content words", content_words, post - ENGLISH_STOP_WORDS),
        **_overlap("stop words", stop_words, post & ENGLISH_STOP_WORDS),
    }


def _overlap(name: str, words: list[str], post: set[str]) -> dict[str, float]:
    distinct = set(words)
    shared = len(distinct & post)
    shared_with_repeats = sum(word in post for word in words)
    return {
        f"{name} in the post": math.log1p(shared),
        f"share of {name} in the post": shared / max(len(distinct), 1),
        f"share of {name} in the post, with repeats": shared_with_repeats / max(len(words), 1),
        f"Jaccard index of {name}": shared / max(len(distinct | post), 1),
    }


def _words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())
