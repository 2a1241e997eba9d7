"""Reads and scores the samples of changed_view."""

from inspect_ai.log import EvalLog, EvalSample

from tom_cmv.choices.answers import answers_in, why_unanswered
from tom_cmv.choices.scorers import SIGNATURE, answers_score, winner_score
from tom_cmv.choices.task import HEADLINE
from tom_cmv.logs.records import Completion
from tom_cmv.logs.scorer_list import finished, list_scorer, set_score
from tom_cmv.logs.wanted import Step, Wanted
from tom_cmv.support.progress import Reporter


def read_completion(sample: EvalSample) -> Completion:
    answers = answers_in(sample.metadata)
    tokens = [answer.tokens for answer in answers if answer.tokens]
    return Completion(
        post_id=str(sample.id),
        epoch=sample.epoch,
        no_answer=why_unanswered(answers, sample.events),
        replies=[answer.letter or "" for answer in answers],
        cut_off=any(answer.cut_off for answer in answers),
        tokens=(sum(t[0] for t in tokens), sum(t[1] for t in tokens)) if tokens else None,
        scores={},
        stated={},
    )


def steps(log: EvalLog, wanted: Wanted) -> list[Step]:
    """The task has one score, so it is filled in whichever metrics were named for other logs."""
    due = [sample for sample in finished(log) if "winner" not in (sample.scores or {})]

    def run(reporter: Reporter, stage: str) -> None:
        for sample in due:
            set_score(sample, "winner", winner_score(sample.metadata, sample.events))
        list_scorer(log.eval, "winner", {}, figures=("tom_cmv/pair_accuracies",))

    return [Step(SIGNATURE.metric, run)] if due else []


def update_checks(log: EvalLog) -> None:
    for sample in finished(log):
        set_score(sample, "answers", answers_score(sample.metadata, sample.events))
    list_scorer(log.eval, "answers", {}, figures=("tom_cmv/answer_checks",))
    log.eval.headline_metric = HEADLINE
