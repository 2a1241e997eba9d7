"""What our scores share, whatever their task."""

import math

from inspect_ai.scorer import Score

from tom_cmv.metrics.signature import Signature
from tom_cmv.running.outcome import cause_text

NO_ANSWER = "no_answer"  # Under this key, a score's metadata names what stopped the answer.
# Once it is known what a grader is sent, its scores keep the signature as asked under this key.
AS_ASKED = "signature_as_asked"


def signature_in(score: Score) -> Signature | None:
    text = (score.metadata or {}).get("signature")
    return Signature.parse(text) if isinstance(text, str) else None


def number_in(score: Score) -> float | None:
    """None if the sample is unscored."""
    is_number = isinstance(score.value, int | float) and math.isfinite(score.value)
    return score.as_float() if is_number else None


def unanswered_score(cause: str, signature: Signature) -> Score:
    return Score.unscored(
        reason=cause,
        explanation=f"Unscored, since the answer was stopped by {cause_text(cause)}.",
        metadata={"signature": str(signature), NO_ANSWER: cause},
    )
