"""Scores a changed_view log again, which takes no model and no time."""

from inspect_ai.log import EvalLog, resolve_sample_attachments
from inspect_ai.scorer import Score

from tom_cmv.calls.checks import number_in
from tom_cmv.pair_choice.answers import answers_of
from tom_cmv.pair_choice.balance import ACCURACY
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.pair_choice.scorers import HEADLINE, answers_score, winner_score
from tom_cmv.pair_choice.weights import FACTS, add_missing_weights
from tom_cmv.results.migrations import raise_task_version
from tom_cmv.results.scorer_list import finished, list_scorer, set_score


def score_pairs(log: EvalLog) -> str:
    """Scores every pair from its completions, and returns what that changed, if anything."""
    changed = 0
    for sample in finished(log):
        events = resolve_sample_attachments(sample).events if sample.limit else sample.events
        answers = answers_of(sample, events)
        score = winner_score(sample.metadata, answers, events)
        changed += _differ(score, (sample.scores or {}).get("winner"))
        set_score(sample, "winner", score)
        set_score(sample, "answers", answers_score(sample.metadata, answers, events))
    list_scorer(log.eval, "winner", {}, figures=("tom_cmv/pair_accuracies",))
    list_scorer(log.eval, "answers", {}, figures=("tom_cmv/answer_checks",))
    log.eval.headline_metric = HEADLINE
    if any(s.metadata["task_version"] < CHANGED_VIEW.version for s in log.samples or []):
        _add_weights(log)
        return raise_task_version(log, CHANGED_VIEW, changed)
    return f"scored {ACCURACY}" if changed else ""


def _differ(score: Score, earlier: Score | None) -> bool:
    return not earlier or (score.answer, number_in(score)) != (earlier.answer, number_in(earlier))


def _add_weights(log: EvalLog) -> None:
    samples = log.samples or []
    pairs = {str(sample.id): dict(sample.metadata) for sample in samples}
    add_missing_weights(pairs, samples[0].metadata["corpus"]["text_hash"])
    for sample in samples:
        sample.metadata |= {name: pairs[str(sample.id)][name] for name in FACTS}
