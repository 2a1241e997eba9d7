"""Did the models write five replies of their own, and what are the scores where they did?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tom_cmv.calls.checks import CUT_OFF_AT_MOST
from tom_cmv.five_replies.checks import FIVE_REPLIES_AT_LEAST
from tom_cmv.five_replies.parsing.lists import REPLIES
from tom_cmv.five_replies.reciting import RUN_OF_WORDS
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Caution, Column, Section, Table, share, with_margin
from tom_cmv.report.sections.answers import answers_section, doubts_once
from tom_cmv.results.table import Cell, Study, Values
from tom_cmv.statistics import Estimate
from tom_cmv.support.text import listed

RECITING_FROM = 0.05  # This share of a model's replies, or of its completions, is common.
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


def matrix_metrics(study: Study) -> list[str]:
    """The columns whose scores come with a matrix of replies against references."""
    table = study.table.reindex(columns=["metric", "one_to_one"]).dropna()
    return [metric for metric in study.signatures if metric in table.metric.unique()]


def one_to_one(analysis: Analysis) -> Section:
    means = analysis.means(analysis.study.values("one_to_one"), matrix_metrics(analysis.study))
    section = Section("One-to-one matching", [], {"one_to_one": means.records()})
    if means.metrics:
        section.blocks = [_ONE_TO_ONE, means.table("Scores, matched one to one", analysis.margins)]
    if analysis.name_of(lead := analysis.lead) == "same_point":
        # A capable model is at people's level on max-mapping, which leaves it no room.
        ranking, values = analysis.ranking, analysis.study.values("one_to_one")
        on_shared = {
            c: np.where(ranking.shared | (c in ranking.apart), v[lead], np.nan)
            for c, v in values.items()
            if c in ranking.means
        }
        estimates = {cell.model: analysis.estimate(lead, v) for cell, v in on_shared.items()}
        section.columns = [Column("One to one", estimates)]
    return section


def completions(analysis: Analysis) -> Section:
    study, shares = analysis.study, {}
    for cell, answers in study.answers.items():
        replies = answers.brief[answers.no_answer == ""].astype(int)
        five, none = float((replies == REPLIES).mean()), float((replies == 0).mean())
        shares[cell] = {"five_replies": five, "no_replies": none}
    headings = {"five_replies": "Five replies", "no_replies": "None"}
    title = "Replies found, and tokens used"
    section = answers_section(study, title, _COMPLETIONS, shares, headings)
    answered = analysis.means(study.values(rows=study.table[study.table.brief != "0"]))
    section.data["answered_only"] = answered.records()
    if any(of_cell["no_replies"] for of_cell in shares.values()):
        note = f"{analysis.margins} These rows hold different posts, so compare them with care."
        section.blocks.append(answered.table("Scores without the empty completions", note))
    section.summary[:0] = [
        f"{model}: its scores are doubtful. Of its completions, {listed(faults)}."
        for model in study.models
        if (faults := _faults([r for r in section.data["completions"] if r["model"] == model]))
    ]
    section.blocks[:0], section.answers = section.summary, doubts_once(section, study)
    return section


def _faults(checks: Sequence[dict[str, Any]]) -> list[str]:
    def spread(key: str) -> str:
        values = [row[key] for row in checks]
        return " to ".join(dict.fromkeys(map(share, (min(values), max(values)))))

    faults = []
    if any(row["five_replies"] < FIVE_REPLIES_AT_LEAST for row in checks):
        faults.append(f"{spread('five_replies')} have five replies")
        faults.append(f"{spread('no_replies')} have none")
    if any(row["cut_off"] > CUT_OFF_AT_MOST for row in checks):
        faults.append(f"{spread('cut_off')} were cut off")
    if any(row["unscored"] for row in checks):
        faults.append(f"{spread('unscored')} are unscored")
    return faults


def reciting(analysis: Analysis) -> Section:
    study, records = analysis.study, list[dict[str, Any]]()
    without: dict[Cell, dict[str, Values]] = {}
    for model in study.models:
        answers = study.answered_by(model)
        recited, replies = int(answers.recited.sum()), int(answers.brief.astype(int).sum())
        is_recited = np.isin(range(len(study.items)), answers.place[answers.recited > 0])
        posts = int(is_recited.sum())
        is_widespread = (answers.recited > 0).mean() >= RECITING_FROM and posts >= POSTS_AT_LEAST
        is_common = bool(recited > RECITING_FROM * replies or is_widespread)
        counts = {"replies": replies, "recited": recited, "posts": posts}
        records.append({"model": model, **counts, "is_common": is_common})
        for cell in study.cells_of(model).values() if is_common else ():
            scores = analysis.scores[cell].items()
            without[cell] = {name: np.where(is_recited, np.nan, values) for name, values in scores}
    means = analysis.means(without)
    section = Section(
        "Reciting", [], {"reciting": records, "without_recited_posts": means.records()}
    )
    if any(record["recited"] for record in records):
        rows = [[r["model"], *(f"{r[name]:,}" for name in counts)] for r in records]
        header = ["Model", "Replies", "Recited", "Posts with one"]
        section.blocks += [_RECITING, Table("Recited replies", header, rows, labels=1)]
    if without:
        note = (
            f"{analysis.margins} A post is left out if the model recited on it under any condition."
        )
        section.blocks.append(means.table("Scores without those posts", note))
    for cell, record in zip(study.plainest_cells, records, strict=True):
        if record["is_common"]:
            section.cautions.append(_caution(analysis, cell, record, means.rows[cell]))
    return section


def _caution(
    analysis: Analysis, cell: Cell, counts: dict[str, Any], means: dict[str, Estimate]
) -> Caution:
    rest = "No post is left to score it on."
    if means and (mean := means[metric := analysis.lead_among(means)]).items:
        score = f"its {metric} under {cell.condition} is {with_margin(mean)}"
        rest = f"On the other {mean.items:,}, {score}."
    return Caution(
        f"{cell.model} repeats the human replies word for word, in "
        f"{share(counts['recited'] / counts['replies'])} of its replies and on {counts['posts']:,} "
        f"of its posts, so it has probably seen these threads. {rest}"
    )
