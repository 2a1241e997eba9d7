"""Do the states that a model names itself agree with the classifiers'?"""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from tom_cmv.five_replies.parsing.stated_states import named_label
from tom_cmv.prompts.kind import Item
from tom_cmv.report.blocks import Section, Table, share
from tom_cmv.results.table import Cell, Study
from tom_cmv.states.emotion import SENTIMENT_OF
from tom_cmv.states.phrases import STOP_WORDS

_TITLE = "How often the model's own reading agrees with the classifiers"
_NOTE = (
    "A sentiment or emotion is stated if its line names exactly one of the labels. An emotion "
    "agrees if it is the title's or the body's; an intent, if it shares a content word with the "
    "classifier's label or phrases. The last column shows what chance gives. The classifiers are "
    "models too, and not the truth."
)


def agreement(study: Study) -> Section:
    """Returns the section on how often the states that a model names match the classifiers'."""
    records = [
        record
        for cell, runs in study.cells.items()
        if cell.condition == "self_inferred" and all(run.corpus["classifiers"] for run in runs)
        for record in _records(study, cell)
    ]
    rows = [
        [
            row["model"],
            row["state"],
            f"{row['stated']:,} of {row['completions']:,}",
            share(row["agrees"]),
            share(row["agrees_with_another_post"]),
        ]
        for row in records
    ]
    table = Table(
        _TITLE, ["Model", "State", "Stated", "Agrees", "With another post's"], rows, _NOTE
    )
    data = {"self_inferred_agreement": records}
    return Section("The states that the models inferred", [table] if rows else [], data)


def _records(study: Study, cell: Cell) -> Iterator[dict[str, Any]]:
    answered = study.answers[cell].query("no_answer == ''")
    posts = {key: post for run in study.cells[cell] for key, post in run.items.items()}
    for state in ("sentiment", "emotion", "intent"):
        stated = []
        for row in answered.itertuples():
            statement = (row.stated or {}).get(state, "")
            if words := _stated(state, statement):
                stated.append((words, posts[row.item]))
        others = [(words, p["placebo_states"]) for words, p in stated if "placebo_states" in p]
        agrees = _share_agreeing(state, stated)
        by_chance = _share_agreeing(state, others)
        counts = {"completions": len(answered), "stated": len(stated)}
        shares = {"agrees": agrees, "agrees_with_another_post": by_chance}
        yield {"model": cell.model, "state": state, **counts, **shares}


def _share_agreeing(state: str, stated: Sequence[tuple[set[str], Item]]) -> float | None:
    if not stated:
        return None
    return fmean(bool(words & _classified(state, post)) for words, post in stated)


def _stated(state: str, statement: str) -> set[str]:
    """Returns the label that a model's statement names, or for an intent its content words."""
    if state == "intent":
        return set() if "what they are after" in statement.lower() else _content_words(statement)
    label = named_label(statement, SENTIMENT_OF if state == "emotion" else SENTIMENT_OF.values())
    return {label} if label else set()


def _classified(state: str, post: Item) -> set[str]:
    if state == "intent":
        return _content_words(" ".join([post["intent"], *post["intent_phrases"]]))
    return {post["title_emotion"], post["body_emotion"]} if state == "emotion" else {post[state]}


def _content_words(text: str) -> set[str]:
    words = re.findall(r"[^\W_]{2,}", text.lower())
    return {word.removesuffix("s") for word in words if word not in STOP_WORDS}
