"""The sections that compare rows, which both tasks have."""

from tom_cmv.prompts.conditions import CONTRASTS
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Section
from tom_cmv.report.sections import breakdowns, comparisons
from tom_cmv.report.sections.reading_gain import reading_gain


def comparing_sections(analysis: Analysis) -> dict[str, Section]:
    """Returns the sections that compare rows, in the report's order, by a short name for each."""
    return {
        "reading": reading_gain(analysis),
        "baseline": comparisons.gains(analysis),
        **{declared.family: comparisons.contrast(analysis, declared) for declared in CONTRASTS},
        "placebo": comparisons.placebo_labels(analysis.study),
        "models": comparisons.models(analysis),
        "curves": breakdowns.curves(analysis),
        "groups": breakdowns.by_group(analysis),
    }
