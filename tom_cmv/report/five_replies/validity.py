"""How well each automatic metric agrees with people's ratings."""

from dataclasses import asdict
from statistics import fmean

from tom_cmv.ratings.collecting import Collection
from tom_cmv.ratings.resampling import CORRELATION_RESAMPLES, rank_correlation
from tom_cmv.report.blocks import Caution, Section, Table, coefficient
from tom_cmv.results.table import Study, details_of

_LENGTH = "length in words"
_NOTE = (
    "Over the models' replies, pooled, each with its best match. A metric that does no better than "
    f"length adds little. The intervals are from {CORRELATION_RESAMPLES:,} seeded resamples of "
    "whole posts."
)


def against_ratings(study: Study, ratings: Collection) -> Section:
    """Returns the section on Spearman's correlation between each metric and the mean rating.

    The length of a reply is correlated too, as a baseline for the metrics.
    """
    rated = [
        ((item.post_id, item.text), fmean(values.values()))
        for item, values in ratings.rated
        if not item.is_human
    ]
    # A reply's score depends on its text and its post alone, whichever log holds it.
    scores: dict[str, dict[tuple[str, str], float]] = {
        name: {} for name in (*study.matrix_metrics, _LENGTH)
    }
    for row in study.table[study.table.item.isin(list(ratings.plan.posts))].itertuples():
        scores[_LENGTH] |= {(row.item, reply): len(reply.split()) for reply in row.outputs}
        for reply, matches in zip(row.outputs, details_of(row).get("matrix", []), strict=False):
            scores[row.metric][row.item, reply] = max(matches)
    correlations = {
        name: rank_correlation([(key[0], known[key], mean) for key, mean in rated if key in known])
        for name, known in scores.items()
    }
    records = [{"metric": name, **asdict(rho)} for name, rho in correlations.items()]
    section = Section("Metrics against the ratings", [], {"metrics_against_ratings": records})
    if absent := len(rated) - correlations[_LENGTH].replies:
        text = f"{absent:,} of {len(rated):,} rated replies are not in these logs."
        section.blocks.append(Caution(text))
    rows = [
        [
            name,
            f"{r.replies:,}",
            coefficient(r.value),
            " to ".join(map(coefficient, r.ci or [None])),
        ]
        for name, r in correlations.items()
    ]
    title = "Rank correlation of each reply's score with its mean rating"
    header = ["Metric", "Replies", "Spearman's rho", "95% interval"]
    section.blocks.append(Table(title, header, rows, _NOTE, labels=1))
    return section
