"""Did the models write five replies of their own, and what are the scores where they did?"""

from typing import Any

import numpy as np

from tom_cmv.five_replies.reciting import RUN_OF_WORDS
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Section, Table
from tom_cmv.report.sections.answers import answers_section
from tom_cmv.results.table import Cell, Study, Values

RECITING_FROM = 0.05  # Reciting is common from this share of replies or of completions.
POSTS_AT_LEAST = 3  # A stray phrase in a small run must not count as common.
_COMPLETIONS = (
    "Every epoch counts. A completion with no reply, such as a refusal, scores 0. One that was "
    "stopped, or that a metric could not score, is unscored and left out of the means."
)
_RECITING = (
    f"A reply is recited if it shares {RUN_OF_WORDS} words in a row with a human reply, apart from "
    "words that both quote from the post. A model that has seen the thread can do that, and then "
    "tops every table."
)
_ONE_TO_ONE = (
    "Max-mapping, the paper's method, pays five times for one good reply repeated, and does not "
    "charge for a missing one. Here repeats are dropped, each human reply is matched at most once, "
    "a match under 0 counts as 0, and the sum is divided by five. For same_point, this counts how "
    "many different people's points were made."
)


def one_to_one(analysis: Analysis) -> Section:
    """Returns the section on the scores when each human reply is matched at most once."""
    grid = analysis.results.one_to_one
    metrics = analysis.study.matrix_metrics
    table = analysis.drawn(grid, metrics).table("Scores, matched one to one", analysis.margins)
    data = {"one_to_one": analysis.records(grid)}
    return Section("One-to-one matching", [_ONE_TO_ONE, table] if metrics else [], data)


def completions(analysis: Analysis) -> Section:
    """Returns the section on how many replies were found, with scores that omit empty answers."""
    headings = {"five_replies": "Five replies", "no_replies": "None"}
    section = answers_section(analysis, "Replies found, and tokens used", _COMPLETIONS, headings)
    answered = analysis.results.answered_only
    section.data["answered_only"] = analysis.records(answered)
    if any(checks["no_replies"] for checks in analysis.results.checks.values()):
        title = "Scores without the empty completions"
        note = f"{analysis.margins} These rows hold different posts, so compare them with care."
        section.blocks.append(analysis.drawn(answered).table(title, note))
    return section


def recited(study: Study) -> list[dict[str, Any]]:
    """Counts each model's replies that repeat a person's, and says whether that is common."""
    records = []
    for model in study.models:
        answers = study.answered_by(model)
        repeats = int(answers.recited.sum())
        replies = int(answers.answer_code.astype(int).sum())
        posts = int(answers.place[answers.recited > 0].nunique())
        is_widespread = (answers.recited > 0).mean() >= RECITING_FROM and posts >= POSTS_AT_LEAST
        is_common = bool(repeats > RECITING_FROM * replies or is_widespread)
        counts = {"replies": replies, "recited": repeats, "posts": posts}
        records.append({"model": model, **counts, "is_common": is_common})
    return records


def reciting(analysis: Analysis, records: list[dict[str, Any]]) -> Section:
    """Returns the section on recited replies, from the records that `recited` gives.

    A model that often recites also gets its scores without the posts on which it did.
    """
    study = analysis.study
    without: dict[Cell, dict[str, Values]] = {}
    for model in (record["model"] for record in records if record["is_common"]):
        answers = study.answered_by(model)
        is_recited = np.isin(range(len(study.items)), answers.place[answers.recited > 0])
        for cell in study.cells_of(model).values():
            scores = analysis.scores[cell].items()
            without[cell] = {name: np.where(is_recited, np.nan, values) for name, values in scores}
    means = analysis.estimates(without)
    data = {"reciting": records, "without_recited_posts": analysis.records(means)}
    section = Section("Reciting", [], data)
    if any(record["recited"] for record in records):
        counts = ("replies", "recited", "posts")
        rows = [[record["model"], *(f"{record[name]:,}" for name in counts)] for record in records]
        header = ["Model", "Replies", "Recited", "Posts with one"]
        section.blocks += [_RECITING, Table("Recited replies", header, rows, labels=1)]
    if without:
        note = (
            f"{analysis.margins} A post is left out if the model recited on it under any condition."
        )
        section.blocks.append(analysis.drawn(means).table("Scores without those posts", note))
    return section
