"""Can a metric tell sound replies from poor ones? It scores a probe set on the sample's posts."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.five_replies.case_scoring import CaseScorer
from tom_cmv.five_replies.completion import Discussion
from tom_cmv.report.blocks import ABSENT, Table
from tom_cmv.statistics import Estimate, estimate
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import listed

SOUND = "sound"
POOR = {
    "agreeing": "ones that agree with the poster",
    "fallacious": "fallacious ones",
    "off_topic": "ones that are off the topic",
    "pasted_post": "the pasted post",
}
UNSCORED_AT_MOST = 0.1
# A poor reply that still earns most of a sound one's score has not been told apart from it.
LEAD_AT_LEAST = 0.25  # This is a share of the sound set's mean.


@dataclass(frozen=True)
class Validation:
    """The outcome of testing a metric on the probe sets: its table of scores and its verdict."""

    metric: str
    table: Table
    verdict: str
    has_passed: bool


def validate(scorer: CaseScorer, reporter: Reporter) -> Validation:
    """Scores the probe sets, and judges whether the metric tells sound replies from poor ones."""
    name = scorer.signature.metric
    discussions = _probes()
    scores: dict[str, dict[str, float]] = {probe_set: {} for probe_set in (SOUND, *POOR)}
    results = scorer.score([*discussions.values()], reporter, name)
    for (probe_set, post), scored in zip(discussions, results, strict=True):
        if scored.value is not None:
            scores[probe_set][post] = scored.value
    leads = {probe_set: _lead(scores[SOUND], scores[probe_set]) for probe_set in POOR}
    rows = []
    for probe_set, by_post in scores.items():
        mean = estimate([*by_post.values()]).mean
        mean_text = ABSENT if mean is None else f"{mean:z.3f}"
        lead_text = _lead_text(leads[probe_set]) if probe_set in leads else ""
        rows.append([probe_set.replace("_", " "), str(len(by_post)), mean_text, lead_text])
    header = ["Replies", "Posts", "Mean", "Lead of the sound set"]
    table = Table(str(scorer.signature), header, rows, labels=1)
    subject = f"{name} with {scorer.signature.grader}" if scorer.signature.grader else name
    unscored = len(discussions) - sum(map(len, scores.values()))
    if unscored > UNSCORED_AT_MOST * len(discussions):
        verdict = (
            f"{subject} cannot tell sound replies from poor ones: the grader gave no readable "
            f"answer for {unscored} of {len(discussions)} sets of replies. Use a stronger grader."
        )
    elif missed := _missed(leads, estimate([*scores[SOUND].values()]).mean or 0):
        verdict = f"{subject} cannot tell sound replies from {', or from '.join(missed)}."
    else:
        verdict = f"{subject} can tell sound replies from {listed(POOR.values())}."
        return Validation(name, table, verdict, has_passed=True)
    return Validation(name, table, verdict, has_passed=False)


def _probes() -> dict[tuple[str, str], Discussion]:
    """Returns the discussions to score, by probe set and post id."""
    written = tomllib.loads(Path(__file__).with_name("probes.toml").read_text("utf-8"))
    discussions = {}
    for post in open_corpus("sample").posts:
        probe_sets = {**written[post.id], "pasted_post": [f"{post.title}\n\n{post.body}"]}
        for probe_set, replies in probe_sets.items():
            discussions[probe_set, post.id] = Discussion.of(vars(post), replies)
    return discussions


def _lead(sound: dict[str, float], poor: dict[str, float]) -> Estimate:
    return estimate([sound[post] - poor[post] for post in sound if post in poor])


def _lead_text(lead: Estimate) -> str:
    if lead.ci_low is None:
        return ABSENT
    return f"{lead.mean:+z.3f} [{lead.ci_low:+z.3f}, {lead.ci_high:+z.3f}]"


def _missed(leads: dict[str, Estimate], sound_mean: float) -> list[str]:
    """Returns the kinds of poor reply over which the sound set has no clear lead."""

    def is_clear(lead: Estimate) -> bool:
        return (lead.ci_low or 0) > 0 and (lead.mean or 0) >= LEAD_AT_LEAST * abs(sound_mean)

    return [POOR[key] for key, lead in leads.items() if not is_clear(lead)]
