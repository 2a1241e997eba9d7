"""What our scores share, whatever their task, and the checks that hold for any run."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from inspect_ai.scorer import SampleScore, Score

from tom_cmv.calls.outcome import cause_text
from tom_cmv.calls.settings import TEMPERATURE_DROPPED
from tom_cmv.metrics.signature import Signature
from tom_cmv.prompts.metadata import inputs_of

NO_ANSWER = "no_answer"  # Under this key, a score's metadata names what stopped the answer.
# A grader's signature is updated to what it was really sent. This key keeps the requested one.
AS_ASKED = "signature_as_asked"
CUT_OFF_AT_MOST = 0.05  # Above this share, scores are called doubtful.
UNSCORED = "unscored"
MIXED = "mixed_inputs"


def signature_in(score: Score) -> Signature | None:
    """Returns the signature in a score's metadata, or None if it has none."""
    text = (score.metadata or {}).get("signature")
    return Signature.parse(text) if isinstance(text, str) else None


def number_in(score: Score) -> float | None:
    """Returns a score's value as a finite number, or None if the sample is unscored."""
    is_number = isinstance(score.value, int | float) and math.isfinite(score.value)
    return score.as_float() if is_number else None


def unanswered_score(cause: str, signature: Signature, words: str = "") -> Score:
    """Returns the score of a sample with no answer, which is unscored and names the cause.

    `words` is what the provider said, as `providers_words` formats it.
    """
    return Score.unscored(
        reason=cause,
        explanation=f"Unscored, since the answer was stopped by {cause_text(cause)}{words}.",
        metadata={"signature": str(signature), NO_ANSWER: cause},
    )


def answered(scores: Sequence[SampleScore]) -> list[SampleScore]:
    """Returns the scores of the samples that the model answered."""
    return [sample for sample in scores if NO_ANSWER not in (sample.score.metadata or {})]


def run_checks(scores: Sequence[SampleScore]) -> dict[str, float]:
    """Returns the share of answers that were cut off, and figures for the run's problems.

    Apart from that share, a figure appears only when something is wrong.
    """
    details: list[Mapping[str, Any]] = [sample.score.metadata or {} for sample in scores]
    cut_off = [detail["cut_off"] for detail in details if NO_ANSWER not in detail]
    counts = Counter(f"{NO_ANSWER}_{d[NO_ANSWER]}" for d in details if NO_ANSWER in d)
    counts.update(f"{UNSCORED}_{name}" for detail in details for name in detail.get(UNSCORED, ()))
    counts[TEMPERATURE_DROPPED] = any(TEMPERATURE_DROPPED in detail for detail in details)
    distinct_inputs = {str(inputs_of(sample.sample_metadata or {})) for sample in scores}
    counts[MIXED] = len(distinct_inputs) > 1
    problems = {name: float(count) for name, count in sorted(counts.items()) if count}
    if not cut_off:
        return problems
    return {"cut_off": fmean(cut_off)} | problems
