"""The scorers that a log's header lists, and each sample's scores under their names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from inspect_ai.event import ScoreEvent
from inspect_ai.log import EvalLog, EvalSample, EvalSpec
from inspect_ai.scorer import Score

from tom_cmv.calls.checks import AS_ASKED, number_in, signature_in
from tom_cmv.metrics.catalogue import METRICS
from tom_cmv.metrics.signature import Signature
from tom_cmv.results.header import our_metadata
from tom_cmv.support.devices import ALWAYS

MEAN_AND_ERROR = ("inspect_ai/mean", "inspect_ai/stderr")


def metric_options(log: EvalLog) -> dict[str, dict[str, Any]]:
    """Returns the options that load each of the log's metrics again, on any machine."""
    signatures = our_metadata(log.eval).get("metric_signatures", {})
    options: dict[str, dict[str, Any]] = {}
    for scorer in log.eval.scorers or []:
        name = scorer.name.rpartition("/")[2]
        if name in METRICS and name not in options:
            given = (scorer.options or {}).items()
            options[name] = {k: v for k, v in given if v is not None and k != "device"}
            if Signature.parse(str(signatures.get(name, name))).get("precision"):
                options[name]["fast"] = ALWAYS
    return options


def score_key(log: EvalLog, signature: Signature) -> str:
    """Returns the name under which scores with this signature go in the log.

    A metric's new scores replace its old ones, unless another grader was paid for those.
    """
    if not signature.grader:
        return signature.metric
    holders: dict[str, set[Signature | None]] = defaultdict(set)
    for sample in log.samples or []:
        for key, score in (sample.scores or {}).items():
            if number_in(score) is not None:
                holders[key].add(signature_in(score))
    # Inspect numbers scorers that share a name in the same way: name, name1, name2.
    keys = [f"{signature.metric}{number or ''}" for number in range(len(holders) + 1)]
    for key in keys:
        if holders.get(key) == {signature}:
            return key
    return next(key for key in keys if key not in holders)


def signatures_as_sent(samples: Iterable[EvalSample]) -> dict[str, str]:
    """Maps each grader's signature as it was asked for to its signature as actually sent.

    The two differ if the provider dropped a setting, such as the temperature.
    """
    return {d[AS_ASKED]: d["signature"] for d in _details(samples) if AS_ASKED in d}


def sign_as_sent(samples: Iterable[EvalSample], as_sent: Mapping[str, str]) -> bool:
    """Corrects the scores that were signed before it was known what their grader is sent.

    `as_sent` is a mapping from `signatures_as_sent`. Returns whether any score changed.
    """
    wrong = []
    for details in _details(samples):
        signed = details["signature"]
        if AS_ASKED not in details and as_sent.get(str(signed), signed) != signed:
            wrong.append(details)
    for details in wrong:
        details |= {"signature": as_sent[details["signature"]], AS_ASKED: details["signature"]}
    return bool(wrong)


def _details(samples: Iterable[EvalSample]) -> list[dict[str, Any]]:
    scores = (score for sample in samples for score in (sample.scores or {}).values())
    return [score.metadata for score in scores if score.metadata and "signature" in score.metadata]


def listed_scorer(spec: EvalSpec, key: str) -> Any:
    """Returns the header's entry for the scorer whose scores are named `key`, or None.

    The type is Any because Inspect does not export that class.
    """
    for scorer in spec.scorers or []:
        if (scorer.score_name or scorer.name.rpartition("/")[2]) == key:
            return scorer
    return None


def list_scorer(
    spec: EvalSpec,
    name: str,
    options: dict[str, Any],
    key: str | None = None,
    figures: tuple[str, ...] = MEAN_AND_ERROR,
) -> None:
    """Adds a scorer to the log's header, or updates its options if it is listed already.

    `key` is the name of its scores, if that is not its own name.
    """
    key = key or name
    if listed := listed_scorer(spec, key):
        listed.options = options
        return
    scorers = spec.scorers or []
    summaries = [{"name": figure, "options": {}} for figure in figures]
    entry = {"name": name, "options": options, "metrics": summaries, "metadata": {}}
    if key != name or any(scorer.score_name for scorer in scorers):
        entry["score_name"] = key
    fields = spec.model_dump(exclude={"scorers"}) | {"scorers": [*scorers, entry]}
    spec.scorers = EvalSpec.model_validate(fields).scorers


def set_score(sample: EvalSample, name: str, score: Score) -> None:
    """Adds or replaces a sample's score, and updates any event that recorded it."""
    sample.scores = {**(sample.scores or {}), name: score}
    # The transcript in `inspect view` shows the event's score, so that is replaced too.
    for event in sample.events:
        if isinstance(event, ScoreEvent) and event.scorer == name:
            event.score = score


def finished(log: EvalLog) -> list[EvalSample]:
    """Returns the log's samples that ended without an error."""
    return [sample for sample in log.samples or [] if sample.error is None]
