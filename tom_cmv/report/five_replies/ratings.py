"""People's ratings: how far the raters agree, and the share of replies rated adequate."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import combinations
from statistics import fmean

from tom_cmv.prompts.conditions import in_table_order
from tom_cmv.ratings.agreement import INTERVALS, MEANINGS, Agreement, agreement
from tom_cmv.ratings.collecting import Collection, Rated
from tom_cmv.ratings.plan import PEOPLE, Plan
from tom_cmv.ratings.resampling import RESAMPLES, Clustered, Grouped, change, grouped, share_of
from tom_cmv.report.blocks import (
    ABSENT,
    Block,
    Caution,
    Quotable,
    Section,
    Table,
    Terms,
    coefficient,
)
from tom_cmv.report.five_replies import paper
from tom_cmv.results.paper import KAPPA_AT_LEAST, OVERLAP_AT_LEAST
from tom_cmv.results.sharing import shown_model

THRESHOLDS = (
    f"The paper's thresholds are a kappa of {KAPPA_AT_LEAST} and an overlap of "
    f"{OVERLAP_AT_LEAST:.0%}. They are met if both intervals lie above them, and not met if either "
    "lies below."
)
_MODELS = "the models' replies"
_TOO_FEW = "too few to tell"
_READINGS = {"both": "Both raters", "mean": "Mean of raters"}
_INTERVALS = f"Brackets hold 95% intervals from {RESAMPLES:,} seeded resamples of whole posts."

# The outer keys are a model and a condition, and the inner ones are those of _READINGS.
Readings = dict[tuple[str, str], dict[str, Grouped]]


def human_ratings(ratings: Collection) -> Section:
    """Returns the section on one plan's ratings: agreement, shares rated adequate and changes."""
    plan = ratings.plan
    agreements = _agreements(ratings)
    readings = _readings(ratings)
    shares = {
        key: {reading: share_of(by_post) for reading, by_post in by_reading.items()}
        for key, by_reading in readings.items()
    }
    changes = {}
    for (model, condition), by_reading in readings.items():
        if condition != "baseline" and (model, "baseline") in readings:
            baseline = readings[model, "baseline"]
            changes[model, condition] = {
                reading: change(by_post, baseline[reading])
                for reading, by_post in by_reading.items()
            }
    cautions = list(_cautions(ratings))
    tables = [
        _agreement_table(plan, agreements),
        paper.agreement_table(),
        _shares_table(plan, shares),
        _changes_table(changes),
        paper.adequate_table(),
    ]
    shown = [t for t in tables if t.rows and not (t.from_paper and plan.corpus["model_written"])]
    blocks: list[Block] = [*cautions, Terms(MEANINGS), *shown, Quotable(_method(ratings))]
    data = {
        "plan": plan.id,
        "scale": plan.scale_name,
        "planned": len(plan.rows),
        "returned": len(ratings.ratings),
        "problems": len(ratings.problems),
        "agreement": [{"of": name, **asdict(agreed)} for name, agreed in agreements.items()],
        "adequate": _records(shares),
        "changes": _records(changes),
    }
    return Section("Human ratings", blocks, {"ratings": data})


def _records(figures: dict[tuple[str, str], dict[str, Clustered]]) -> list[dict[str, object]]:
    return [
        {"model": shown_model(model), "condition": condition, "reading": reading} | asdict(figure)
        for (model, condition), by_reading in figures.items()
        for reading, figure in by_reading.items()
    ]


def _pairs_of(rated: Sequence[Rated]) -> list[tuple[str, int, int]]:
    return [(item.post_id, *two) for item, said in rated for two in combinations(said.values(), 2)]


def _agreements(ratings: Collection) -> dict[str, Agreement]:
    """Returns the raters' agreement on the models' replies: in all, by condition and by raters.

    People's replies are a group of their own, since the paper rated none.
    """
    models = [reply for reply in ratings.rated if not reply.item.is_human]
    conditions = in_table_order(reply.item.condition for reply in models)
    groups = {f"under {c}": [r for r in models if r.item.condition == c] for c in conditions}
    groups["people's replies"] = [reply for reply in ratings.rated if reply.item.is_human]
    # A report is shared, so it numbers the raters in the plan's order, and never names them.
    for (one, first), (other, second) in combinations(enumerate(ratings.plan.sheets, 1), 2):
        by_both = [reply for reply in models if tuple(reply.values) == (first, second)]
        groups[f"by raters {one} and {other}"] = by_both
    others = {
        name: agreement(pairs) for name, group in groups.items() if (pairs := _pairs_of(group))
    }
    return {_MODELS: agreement(_pairs_of(models)), **others}


def _readings(ratings: Collection) -> Readings:
    """Returns each model's and condition's ratings by post, under each of _READINGS."""
    plan = ratings.plan
    lowest = plan.scale.adequate_from
    keys = {(i.model, i.condition) for i in plan.items} | {row[:2] for row in plan.without_replies}
    readings: Readings = {}
    conditions = in_table_order(condition for _, condition in keys)
    for key in sorted(keys, key=lambda k: (k[1] == PEOPLE, k[0], conditions.index(k[1]))):
        said = [
            (item.post_id, [value >= lowest for value in values.values()])
            for item, values in ratings.rated
            if (item.model, item.condition) == key
        ]
        readings[key] = {
            "both": grouped((post, all(adequate)) for post, adequate in said if len(adequate) == 2),
            "mean": grouped((post, fmean(adequate)) for post, adequate in said),
        }
    return readings


def _cautions(ratings: Collection) -> Iterator[Caution]:
    planned, returned = len(ratings.plan.rows), len(ratings.ratings)
    if returned < planned:
        yield Caution(f"Only {returned:,} of the {planned:,} planned ratings are in.")
    if ratings.problems:
        yield Caution(
            f"Unclear rows or files left out: {len(ratings.problems):,}. `tom-cmv ratings collect` "
            "names them."
        )


def _thresholds(agreed: Agreement) -> str:
    """Returns the verdict on whether the agreement meets the paper's thresholds.

    The intervals decide rather than the estimates, so that a few replies cannot settle it.
    """
    if agreed.kappa_ci is None or agreed.overlap_ci is None:
        return "cannot tell"
    tests = (agreed.kappa_ci, KAPPA_AT_LEAST), (agreed.overlap_ci, OVERLAP_AT_LEAST)
    if any(high < threshold for (_, high), threshold in tests):
        return "not met"
    return "met" if all(low >= threshold for (low, _), threshold in tests) else _TOO_FEW


def _agreement_table(plan: Plan, agreements: dict[str, Agreement]) -> Table:
    return Table(
        f"Agreement between raters, on the scale of {plan.scale.title}",
        ["Of", "Rated twice", "Cohen's kappa", "Overlap", "Krippendorff's alpha", "Thresholds"],
        [
            [name, *agreed.figures, coefficient(agreed.alpha), _thresholds(agreed)]
            for name, agreed in agreements.items()
        ],
        f"{THRESHOLDS} Raters are numbered in the plan's order, and where their pairs vary, kappa "
        f"takes the earlier as its first rater. {INTERVALS}",
        labels=1,
    )


def _shares_table(plan: Plan, shares: dict[tuple[str, str], dict[str, Clustered]]) -> Table:
    empty = Counter(row[:2] for row in plan.without_replies)
    adequate = [label for v, label in plan.scale.labels.items() if v >= plan.scale.adequate_from]
    return Table(
        "Replies rated adequate, in percent",
        ["Model", "Condition", "Posts", "Without replies", *_READINGS.values()],
        [
            [
                shown_model(model),
                ABSENT if condition == PEOPLE else condition,
                f"{by_reading['mean'].posts:,}",
                f"{empty[model, condition]:,}",
                *(
                    f"{_percent(figure, '')}\n{figure.replies:,} replies"
                    for figure in by_reading.values()
                ),
            ]
            for (model, condition), by_reading in shares.items()
        ],
        f'Adequate is "{" or ".join(adequate)}". "Both raters" counts a reply that both rated so, '
        "among those rated twice; the mean takes any rated reply. A completion without replies has "
        f"nothing to rate, so it is in neither. {_INTERVALS}",
    )


def _changes_table(changes: dict[tuple[str, str], dict[str, Clustered]]) -> Table:
    return Table(
        "Change from baseline in the share rated adequate, in points",
        ["Model", "Condition", *_READINGS.values()],
        [
            [
                shown_model(model),
                condition,
                *(
                    f"{_percent(figure, '+')}\n{figure.posts:,} posts"
                    for figure in by_reading.values()
                ),
            ]
            for (model, condition), by_reading in changes.items()
        ],
        f"On the posts rated under both conditions. {_INTERVALS}",
    )


def _percent(figure: Clustered, sign: str) -> str:
    if figure.value is None:
        return ABSENT
    value, *ends = (f"{100 * number:{sign}z.1f}" for number in (figure.value, *(figure.ci or ())))
    return f"{value} [{', '.join(ends)}]" if ends else value


def _method(ratings: Collection) -> str:
    plan = ratings.plan
    raters = len({rating.rater for rating in ratings.ratings})
    humans = " Human replies were mixed in." if any(item.is_human for item in plan.items) else ""
    return (
        f"We drew {len(plan.posts):,} posts (seed {plan.seed}) and dealt each of their "
        f"{len(plan.items):,} replies to two raters, who were not told its model or condition and "
        f"saw no post under two conditions.{humans} {raters} raters returned "
        f"{len(ratings.ratings):,} ratings of reasoning correctness, on the scale of "
        f"{plan.scale.title}."
    )
