"""Whether the paper's finding holds."""

from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Section
from tom_cmv.report.five_replies import paper
from tom_cmv.statistics import Difference
from tom_cmv.support.text import listed

SINGLE_STATES = ("sentiment", "emotion", "intent")
RULE = (
    "The paper finds that the mental states help, and combined most. For a model and one of the "
    "paper's metrics, we take that to hold if combined beats baseline after correction for many "
    "tests, and gains more than each single state does. A finding that is not borne out may still "
    "be true: the intervals say how large a gain could have been missed."
)


def add_to(section: Section, analysis: Analysis) -> None:
    gains = analysis.gains
    singles = analysis.within_models(lambda a, b: a == "combined" and b in SINGLE_STATES)
    combined = {c.cell.model: c.differences for c in gains if c.cell.condition == "combined"}
    for model in analysis.study.models:
        leads = [c.differences for c in singles if c.cell.model == model]
        verdict, text = _finding(combined.get(model, {}), leads)
        text = f"{model}: the paper's finding {text}"
        section.data["findings"].append({"model": model, "verdict": verdict, "text": text})
    section.blocks[:0] = [RULE, *(finding["text"] for finding in section.data["findings"])]
    if gains:
        section.blocks.append(paper.gains_table())


def _finding(gains: dict[str, Difference], singles: list[dict[str, Difference]]) -> tuple[str, str]:
    """Both hold combined's differences: from baseline, and from each single state."""
    tested = {m: gain for m, gain in gains.items() if m in paper.METRICS and gain.p is not None}
    if not tested:
        needs = "baseline and combined on the same posts, and one of its metrics"
        return "not tested", f"is not tested. That needs {needs}."
    helped, harmed = ([m for m, gain in tested.items() if gain.direction == way] for way in (1, -1))
    harm = f" Combined is significantly below baseline on {listed(harmed)}." if harmed else ""
    if harmed and not helped:
        return "contradicted", f"is contradicted.{harm}"
    if not helped:
        none = f"Combined has no significant gain on {listed(tested)}."
        return "not shown", f"is neither borne out nor ruled out. {none}"

    text = f"Combined beats baseline on {listed(helped)}"
    if rest := [metric for metric in tested if metric not in helped]:
        text += f", but not on {listed(rest)}"
    leads = {
        m: [lead for gaps in singles if m in gaps and (lead := gaps[m].points) is not None]
        for m in helped
    }
    if any(len(points) < len(SINGLE_STATES) for points in leads.values()):
        text += ". Whether it helps most needs sentiment, emotion and intent too."
    elif outdone := [metric for metric, points in leads.items() if min(points) <= 0]:
        text += f". A single state does as well or better on {listed(outdone)}."
    elif not rest:
        return "holds", f"holds. {text}, and has the highest mean of the five conditions."
    else:
        text += ". Where it helps, it helps most."
    return "holds in part", f"holds in part. {text}{harm}"
