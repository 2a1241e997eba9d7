"""Reads a sample's item and answer as columns of the table of scores."""

from dataclasses import fields
from statistics import fmean
from typing import Any

from inspect_ai.log import EvalSample

from tom_cmv.calls.checks import NO_ANSWER
from tom_cmv.calls.outcome import token_columns, tokens_of
from tom_cmv.corpus.records import Pair, Post
from tom_cmv.five_replies.completion import AnsweredSample
from tom_cmv.five_replies.parsing.stated_states import stated_states
from tom_cmv.five_replies.reciting import recited_replies
from tom_cmv.pair_choice.answers import answers_of, log_odds_of_winner, why_unanswered
from tom_cmv.pair_choice.balance import longer_won
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.pair_choice.logprobs import probability_of
from tom_cmv.pair_choice.weights import FACTS
from tom_cmv.prompts.conditions import STATES, asks_for_states
from tom_cmv.prompts.kind import Item, Kind
from tom_cmv.results.sharing import shared_digest

# These keys of a sample's metadata describe its item.
OF_ITEM = {"placebo_states", *FACTS, *(field.name for field in (*fields(Post), *fields(Pair)))}

Fields = dict[str, Any]


def item_of(sample: EvalSample, kind: Kind) -> Fields:
    """Returns the post or pair that a sample asked about, with its digests."""
    # A target is a post's references, or in the first logs of pairs the winner's id.
    target = "winner_id" if kind is CHANGED_VIEW else "references"
    item: Fields = {"post_id": str(sample.id), target: sample.target}
    item |= {name: value for name, value in sample.metadata.items() if name in OF_ITEM}
    return item | facts_of(item, kind)


def facts_of(item: Item, kind: Kind) -> Fields:
    """Returns what a file of scores says of an item in place of its text."""
    replies = ("winner", "loser") if kind is CHANGED_VIEW else ("references",)
    states = [item.get(name) for name in STATES]
    facts: Fields = {}
    if kind is CHANGED_VIEW:
        facts["longer_won"] = longer_won(item)
    texts = [item.get(name) for name in ("title", "body", *replies)]
    facts["content_digest"] = shared_digest(texts)
    facts["states_digest"] = shared_digest(states) if item.get("sentiment") else None
    return facts


def answer_of(sample: EvalSample, kind: Kind) -> Fields:
    """Returns the columns that describe a sample's answer: its replies, or a pair's letters."""
    return _letters(sample) if kind is CHANGED_VIEW else _replies(sample)


def _replies(sample: EvalSample) -> Fields:
    answered = AnsweredSample.in_log(sample)
    has_states = asks_for_states(sample.metadata.get("condition"))
    return token_columns([tokens_of(answered.output)]) | {
        "no_answer": answered.no_answer or "",
        "cut_off": answered.is_cut_off,
        "outputs": answered.replies,
        "answer_code": str(len(answered.replies)),
        "recited": recited_replies(answered.discussion),
        "words": [len(reply.split()) for reply in answered.replies],
        "stated": stated_states(answered.output.completion) if has_states else None,
    }


def _letters(sample: EvalSample) -> Fields:
    """Returns the columns that describe the answers to a pair.

    The letters are those that were scored, since an earlier version may have parsed the completions
    differently.
    """
    answers = answers_of(sample, sample.events)
    score = (sample.scores or {}).get("winner")
    if score and score.answer:
        letters = score.answer.replace("none", "").split(", ")
        no_answer = None
    else:
        letters = [answer.letter or "" for answer in answers]
        details = score.metadata if score and score.metadata else {}
        no_answer = details.get(NO_ANSWER) or why_unanswered(answers, sample.events)
    columns = token_columns(answer.tokens for answer in answers)
    if not no_answer and (odds := [answer.odds for answer in answers if answer.odds]):
        columns["probability"] = probability_of(log_odds_of_winner(sample.metadata, odds))
        columns["on_letters"] = fmean(order.on_letters for order in odds)
    return columns | {
        "no_answer": no_answer or "",
        "cut_off": any(answer.cut_off for answer in answers),
        "outputs": letters,
        "answer_code": "".join(letter or "x" for letter in letters) or "none",
    }
