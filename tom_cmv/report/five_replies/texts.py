"""The texts themselves: their lengths, the posts' sentiment, and the best and worst replies."""

from itertools import chain
from typing import Any

import numpy as np

from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Dot, Example, Plot, Section, Table
from tom_cmv.results.table import Study, details_of
from tom_cmv.states.emotion import SENTIMENTS

EACH_END = 2
_QUARTILES = {"lower_quartile": 25, "median": 50, "upper_quartile": 75}


def reply_lengths(study: Study) -> dict[str, list[int]]:
    """Returns the length in words of each reply, by model."""
    return {model: [*chain(*study.answered_by(model).words)] for model in study.models}


def lengths_and_sentiment(study: Study) -> Section:
    """Returns the section on the quartiles of the replies' lengths and on the posts' sentiment."""
    people = [len(text.split()) for post in study.items.values() for text in post["references"]]
    lengths: list[dict[str, Any]] = [
        {"source": source, "replies": len(words)}
        | {name: float(np.percentile(words, percent)) for name, percent in _QUARTILES.items()}
        for source, words in {"people": people, **reply_lengths(study)}.items()
        if words
    ]
    dots = [
        Dot("", row["source"], "Words", row["median"], row["lower_quartile"], row["upper_quartile"])
        for row in lengths
    ]
    rows = [
        [r["source"], f"{r['replies']:,}", *(f"{r[q]:.0f}" for q in _QUARTILES)] for r in lengths
    ]
    labels = [post["sentiment"] for post in study.items.values()]
    sentiment = {name: labels.count(name) for name in SENTIMENTS}
    section = Section("Lengths and sentiment", [], {"lengths": lengths, "sentiment": sentiment})
    axis = "Words in a reply: the median, and the middle half"
    section.blocks = [
        "The replies' lengths, over all conditions (as in the paper's Figure 2):",
        Plot("reply-lengths", "The lengths of people's and models' replies", dots, ["Words"], axis),
        Table("Words in a reply", ["Source", "Replies", "25%", "Median", "75%"], rows, labels=1),
    ]
    if any(sentiment.values()):
        dots = [Dot("", name, "Posts", count, 0, count) for name, count in sentiment.items()]
        section.blocks += [
            "The posts' sentiment, model-labelled (as in the paper's Figure 5):",
            Plot("sentiment", "The number of posts with each sentiment", dots, ["Posts"], "Posts"),
        ]
    return section


def examples(analysis: Analysis) -> Section:
    """Returns the section with each model's highest- and lowest-scoring completions."""
    study = analysis.study
    section = Section("The best and the worst")
    table = study.table[
        study.table.metric.isin(study.matrix_metrics) & (study.table.answer_code != "0")
    ]
    for _, rows in table.dropna(subset="value").groupby("model", sort=False):
        rows = rows[rows.metric == analysis.lead_among(rows.metric.unique())]
        ranked = rows.sort_values("value", ascending=False, kind="stable")
        best = ranked.head(min(EACH_END, (len(ranked) + 1) // 2))
        worst = ranked[len(best) :][::-1].head(EACH_END)
        for end, chosen in (("Best", best), ("Worst", worst)):
            section.blocks += [_example(study, end, row) for row in chosen.itertuples()]
    if section.blocks:
        section.blocks.insert(0, "Among the completions that have a reply.")
    return section


def _example(study: Study, end: str, row: Any) -> Example:
    post = study.items[row.item]
    matches = [
        [reply, post["references"][scores.index(max(scores))], f"{max(scores):.3f}"]
        for reply, scores in zip(row.outputs, details_of(row)["matrix"], strict=True)
    ]
    return Example(
        f"{end} of {row.model}: post {row.item} under {row.condition}, "
        f"{row.metric} {row.value:.3f}",
        f"{post['title']}\n\n{post['body']}",
        Table("", ["The model's reply", "Its human match", "Score"], matches),
    )
