"""The section on the reading gain."""

from tom_cmv.report.analysis import TESTS, Analysis
from tom_cmv.report.blocks import Section, Table, gap_text, share
from tom_cmv.results.reading_gain import ANSWERED, BETWEEN_MODELS, WHOLE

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


def reading_gain(analysis: Analysis) -> Section:
    """Returns the section on what the post adds to each score, and on how models differ in that."""
    section = Section(_TITLE)
    results = analysis.results
    rows = [
        [
            *gain.against,
            gain.metric,
            f"{gain.gap.items:,}",
            gap_text(gain.gap),
            share(gain.details["no_answer"]),
            share(gain.details["against_no_answer"]),
            f"{answered.gap.items:,}",
            gap_text(answered.gap),
        ]
        for gain, answered in zip(results.of_kind(WHOLE), results.of_kind(ANSWERED), strict=True)
    ]
    if rows:
        header = ["Model", "Control", "Metric", analysis.units, *_HEADER]
        section.blocks = [_MEANING, Table("Reading gain, in points", header, rows, TESTS, labels=3)]
    rows = [
        [c.cell.model, *c.against, c.metric, f"{c.gap.items:,}", gap_text(c.gap)]
        for c in results.of_kind(BETWEEN_MODELS)
    ]
    if rows:
        title = "Differences between reading gains, in points"
        header = ["Model", "Minus", "Control", "Metric", analysis.units, "Difference"]
        note = f"On the items that both answered both times. {TESTS}"
        section.blocks.append(Table(title, header, rows, note, labels=4))
    return section
