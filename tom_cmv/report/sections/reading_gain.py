"""The reading gain: baseline, less the same run with the post withheld."""

from itertools import combinations
from typing import Any, NamedTuple

from tom_cmv.prompts.conditions import LIKELY_READING_GAIN, WITHHOLDING
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Column, Section, Table, gap_text, share
from tom_cmv.results.table import Cell, Values
from tom_cmv.statistics import Difference, corrected

_TITLE = "How much comes from reading the post?"
_MEANING = (
    "Whatever a model reads of this poster is in what the post adds to its score. That is no proof "
    "of theory of mind, since the post also shows what is on topic. Replies that quote the post "
    "can hide some of a gain. A model may decline to answer without the post, so a gain is claimed "
    "only if it also holds on the items that were answered both times."
)
_HEADER = [
    "Reading gain",
    "No answer, with the post",
    "Without",
    "Answered in both",
    "Gain on those",
]
_DECLINED = "No reading gain is claimed, since missing answers decide it"
_NOT_TESTED = "Reading the post is not tested"
_VERDICTS = {
    1: "Gains from reading the post",
    0: "This run is too small to tell whether reading the post helps",
    -1: "Does better without the post",
}


class Arms(NamedTuple):
    """One model's scores with the post and without, where it answered."""

    control: Cell
    metric: str
    with_post: Values
    without: Values

    @property
    def cells(self) -> list[Cell]:
        return [Cell(self.control.model, "baseline"), self.control]


def arms_of(analysis: Analysis) -> list[Arms]:
    """Only some metrics have a gain. On the others, copying the post's words would earn it."""
    study = analysis.study
    controls = [
        c
        for c, runs in study.cells.items()
        if c.condition in WITHHOLDING and not runs[0].definition
    ]
    answered = (
        study.values(rows=study.table[~_is_declined(analysis, study.table)]) if controls else {}
    )
    arms = []
    for control in controls:
        if (baseline := Cell(control.model, "baseline")) not in study.cells:
            continue
        with_post, without = (analysis.by_metric(c, answered[c]) for c in (baseline, control))
        both = [
            m for m in with_post if analysis.scored(baseline, m) and analysis.scored(control, m)
        ]
        metrics = [metric for metric in both if _shows_reading(analysis, metric)]
        # Rows with no weights have only a plain gain, which is given and never claimed.
        plain = [metric for metric in both if metric in analysis.weighted.values()]
        arms += [Arms(control, m, with_post[m], without[m]) for m in metrics or plain]
    return arms


def _shows_reading(analysis: Analysis, metric: str) -> bool:
    return analysis.name_of(metric) in analysis.reading_metrics


def reading_gain(analysis: Analysis) -> Section:
    section, arms = Section(_TITLE, [], {"comparisons": []}), arms_of(analysis)
    families = [(a.control.model, a.metric) for a in arms]
    baselines = [Cell(a.control.model, "baseline") for a in arms]
    whole = [
        analysis.difference(
            a.metric,
            analysis.scores[baseline][a.metric],
            analysis.scores[a.control][a.metric],
            a.cells,
        )
        for a, baseline in zip(arms, baselines, strict=True)
    ]
    answered = [analysis.difference(a.metric, a.with_post, a.without, a.cells) for a in arms]
    tests = zip(corrected(whole, families), corrected(answered, families), strict=True)
    rows, verdicts, sizes, columns = [], {}, dict[str, int](), dict[str, Column]()
    for (control, metric, *_), baseline, (gain, kept) in zip(arms, baselines, tests, strict=True):
        missing = [_share_missing(analysis, cell) for cell in (baseline, control)]
        about = {"no_answer": missing[0], "against_no_answer": missing[1]}
        can_claim = _shows_reading(analysis, metric)
        about["is_claimed"] = can_claim and gain.direction == kept.direction == 1
        section.data["comparisons"] += [
            analysis.comparison_record("reading", baseline, control, metric, gain) | about,
            analysis.comparison_record("reading_answered", baseline, control, metric, kept),
        ]
        figures = [gap_text(gain), *map(share, missing), f"{kept.items:,}", gap_text(kept)]
        rows.append([*control, metric, f"{gain.items:,}", *figures])
        if can_claim and metric == analysis.lead:
            # The first screen shows the gain that declining cannot earn. The larger run decides.
            column = Column(f"Reading gain over {control.condition}", {}, is_plotted=True)
            columns.setdefault(control.condition, column).gaps[control.model] = kept
            if gain.items >= sizes.setdefault(control.model, gain.items):
                verdicts[control.model], sizes[control.model] = _verdict(gain, kept), gain.items
    advice = analysis.reading_advice
    if verdicts:
        verdicts = dict.fromkeys(analysis.study.models, _NOT_TESTED) | verdicts
        is_lacking = any(model not in sizes for model in analysis.ranked_models)
        section.answers = [
            f"{t} {advice}" if is_lacking else t for t in analysis.said_once(verdicts)
        ]
    elif advice:
        section.answers = [f"This score does not show reading of the post. {advice}"]
    section.columns = list(columns.values())
    if rows:
        header = ["Model", "Control", "Metric", analysis.units, *_HEADER]
        table = Table("Reading gain, in points", header, rows, analysis.method, labels=3)
        section.blocks = [_MEANING, table]
        _between_models(analysis, arms, section)
    return section


def _verdict(gain: Difference, kept: Difference) -> str:
    if gain.direction != kept.direction:
        return _DECLINED
    if kept.p is None:
        return _NOT_TESTED
    if not gain.direction and kept.t_ci and kept.t_ci[1] < LIKELY_READING_GAIN:
        return "Gains little or nothing from reading the post"
    return _VERDICTS[gain.direction]


def _between_models(analysis: Analysis, arms: list[Arms], section: Section) -> None:
    """The model with the higher score may not be the one that reads."""
    pairs = [
        (b, a) if a.control.model == analysis.against else (a, b)
        for a, b in combinations(arms, 2)
        if (a.control.condition, a.metric) == (b.control.condition, b.metric)
        if analysis.against in (None, a.control.model, b.control.model)
    ]
    tests = [
        # A percentage of a gain would mean nothing.
        analysis.gap(
            a.metric, (a.with_post - a.without) - (b.with_post - b.without), a.cells + b.cells
        )
        for a, b in pairs
    ]
    families = [(a.metric, analysis.family_of(a.control, b.control, a.metric)) for a, b in pairs]
    rows = []
    for (a, b), gap in zip(pairs, corrected(tests, families), strict=True):
        record = analysis.comparison_record("reading_models", a.control, b.control, a.metric, gap)
        section.data["comparisons"].append(record)
        rows.append([a.control.model, *b.control, a.metric, f"{gap.items:,}", gap_text(gap)])
    if rows:
        header = ["Model", "Minus", "Control", "Metric", analysis.units, "Difference"]
        note = f"On the items that both answered both times. {analysis.method}"
        section.blocks.append(
            Table("Differences between reading gains, in points", header, rows, note, 4)
        )


def _is_declined(analysis: Analysis, rows: Any) -> Any:
    return rows.brief.str.fullmatch(analysis.declined) | (rows.no_answer != "")


def _share_missing(analysis: Analysis, cell: Cell) -> float:
    return float(_is_declined(analysis, analysis.study.answers[cell]).mean())
