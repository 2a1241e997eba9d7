"""A pair's two orders, and their answers as its sample keeps them."""

import html
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from inspect_ai.event import Event, ModelEvent
from inspect_ai.log import EvalSample
from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.solver import TaskState

from tom_cmv.calls.outcome import (
    limit_reached,
    providers_words,
    tokens_of,
    was_cut_off,
    why_no_answer,
)
from tom_cmv.pair_choice.letters import letter_in
from tom_cmv.pair_choice.logprobs import Odds, odds_of
from tom_cmv.prompts.kind import Item
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.prompts.template import Template

# These are keys of a sample's metadata. Logs of formats 1 and 2 have the second, whose answers hold
# letters in place of completions.
ANSWERS = "answers"
_PARSED_ANSWERS = "parsed_answers"
ANSWER = "answer"  # This names the task's option, and the key of the metadata that records it.
TEXT, LOGPROBS = "text", "logprobs"


class Order(NamedTuple):
    """One way of showing a pair's two replies, with the letter that the winner has in it."""

    reply_a: str
    reply_b: str
    right_letter: str


def orders_of(pair: Item) -> list[Order]:
    """Returns a pair's two orders, in the sequence in which they are asked.

    The replies' ids decide which comes first, so that a prompt's number gives nothing away.
    """
    orders = [Order(pair["winner"], pair["loser"], "A"), Order(pair["loser"], pair["winner"], "B")]
    is_winner_first = seeded_order([pair["winner_id"], pair["loser_id"]])[0] == pair["winner_id"]
    return orders if is_winner_first else orders[::-1]


def pair_score(pair: Item, letters: Sequence[str | None]) -> float:
    """Returns the share of a pair's orders in which the letter given is the winner's.

    An answer with no letter counts as a half, which is what a guess would earn.
    """
    return fmean(
        0.5 if letter is None else float(letter == order.right_letter)
        for order, letter in zip(orders_of(pair), letters, strict=True)
    )


def log_odds_of_winner(pair: Item, odds: Sequence[Odds]) -> float:
    """Returns the winner's mean log-odds over the orders, in which a liking for a letter cancels.

    It cannot cancel if an order gave no letter, so the odds are then even.
    """
    of_orders = []
    for order, (log_odds, _) in zip(orders_of(pair), odds, strict=True):
        if log_odds is None:
            return 0.0
        of_orders.append(log_odds if order.right_letter == "A" else -log_odds)
    return fmean(of_orders)


class OrderAnswer(NamedTuple):
    """The model's answer to one order of a pair, and how it ended."""

    completion: str
    no_answer: str | None  # This is the cause, if the model never got to answer.
    cut_off: bool
    tokens: tuple[int, int] | None
    words: str = ""  # This is what the provider said of an answer that it stopped.
    odds: Odds | None = None  # These stand in for the completion under answer=logprobs.

    @property
    def letter(self) -> str | None:
        """The letter that the model chose, or None if it chose none or never answered."""
        if self.no_answer:
            return None
        return self.odds.letter if self.odds else letter_in(self.completion, self.cut_off)


def keep_answers(
    metadata: dict[str, Any], outputs: Sequence[ModelOutput], events: Sequence[Event]
) -> None:
    """Stores each order's completion in the sample's metadata, with how it ended."""
    metadata[ANSWERS] = []
    for output in outputs:
        no_answer = why_no_answer(output, events)
        cut_off = not no_answer and was_cut_off(output, {}, events)
        words = providers_words(output) if no_answer else ""
        answer = OrderAnswer(output.completion, no_answer, cut_off, tokens_of(output), words)
        if metadata.get(ANSWER) == LOGPROBS:  # One token is all that was asked for.
            answer = answer._replace(cut_off=False, odds=odds_of(first_tokens(output)))
        metadata[ANSWERS].append(_as_stored(answer))


def first_tokens(output: ModelOutput) -> list[tuple[str, float]]:
    """Returns the likeliest first tokens that the provider gave, with their log-probabilities."""
    logprobs = output.choices[0].logprobs
    likeliest = logprobs.content[0].top_logprobs if logprobs and logprobs.content else None
    return [(token.token, token.logprob) for token in likeliest or []]


def _as_stored(answer: OrderAnswer) -> dict[str, Any]:
    fields = answer._asdict()
    odds = fields.pop("odds")
    return fields | {"odds": odds._asdict()} if odds else fields


def _from_stored(fields: dict[str, Any]) -> OrderAnswer:
    answer = OrderAnswer(**fields)
    return answer._replace(odds=Odds(**fields["odds"])) if "odds" in fields else answer


def answers_of(sample: TaskState | EvalSample, events: Sequence[Event]) -> list[OrderAnswer]:
    """Returns the answers that a sample has, in the order of its prompts."""
    if _PARSED_ANSWERS not in sample.metadata:
        return [_from_stored(answer) for answer in sample.metadata.get(ANSWERS, [])]
    pair = sample.metadata
    exchanges = _exchanges(sample.messages, pair)
    if len(exchanges) != len(pair[_PARSED_ANSWERS]):  # A limit ended it before they were joined.
        calls = [e for e in events if isinstance(e, ModelEvent) and e.output.choices]
        messages = [message for call in calls for message in (*call.input, call.output.message)]
        exchanges = _exchanges(messages, pair)
    if len(exchanges) != len(pair[_PARSED_ANSWERS]):  # Only the letters are left.
        exchanges = [("", f"ANSWER: {old['letter']}") for old in pair[_PARSED_ANSWERS]]
    answers = []
    for old, (prompt, completion) in zip(pair[_PARSED_ANSWERS], exchanges, strict=True):
        no_answer = "earlier_task_version" if _closes_a_tag(pair, prompt) else old["no_answer"]
        answers.append(OrderAnswer(completion, no_answer, old["cut_off"], old["tokens"]))
    return answers


def _exchanges(messages: Sequence[ChatMessage], pair: Item) -> list[tuple[str, str]]:
    """Returns each prompt about this pair, with its completion."""
    winner = html.unescape(pair["winner"])
    return [
        (prompt.text, answer.text)
        for prompt, answer in pairwise(messages)
        if answer.role == "assistant" and winner in html.unescape(prompt.text)
    ]


def _closes_a_tag(pair: Item, prompt: str) -> bool:
    """Returns whether a post or a reply in this prompt closes one of the prompt's own tags.

    Task version 1 did not escape such tags, and only a new call could mend the answer.
    """
    quoted = [pair[name] for name in ("title", "body", "winner", "loser") if pair[name] in prompt]
    for text in sorted(quoted, key=len, reverse=True):
        prompt = prompt.replace(text, "")
    return any(Template(prompt).escaped(text) != text for text in quoted)


def why_unanswered(answers: Sequence[OrderAnswer], events: Sequence[Event]) -> str | None:
    """Returns why a pair cannot be scored, or None if both orders were answered.

    A pair needs both orders, since one alone would reward a liking for a letter.
    """
    for answer in answers:
        if answer.no_answer:
            return answer.no_answer
    if len(answers) == 2:
        return None
    return limit_reached(events) or "missing_order"
