"""What changed_view's YAML files call. Prompts, letters and figures are the Inspect task's."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from statistics import fmean
from typing import Any

from datasets import Dataset
from lm_eval.api.instance import Instance

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.harness.lm_eval_tasks.whole_prompts import WholePrompts
from tom_cmv.harness.prompts import prompts_of
from tom_cmv.pair_choice.answers import ANSWER, LOGPROBS, log_odds_of_winner, pair_score
from tom_cmv.pair_choice.balance import accuracies
from tom_cmv.pair_choice.kind import CHANGED_VIEW, kind_for
from tom_cmv.pair_choice.letters import letter_in
from tom_cmv.pair_choice.logprobs import LETTERS, ON_LETTERS, odds_of, probability_of, score_of
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.kind import Kind
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import notify_once

_COLUMNS = ("post_id", "winner", "loser", "winner_id", "loser_id", "weight")


class BothOrders(WholePrompts):
    """A task that asks about each pair in both orders.

    A document is a pair and makes two requests, so that --limit counts pairs.
    """

    def fewshot_context(self, doc: dict[str, Any], *arguments: Any, **options: Any) -> list[Any]:
        context_of = super().fewshot_context
        return [
            context_of(doc | {"prompt": text}, *arguments, **options) for text in doc["prompts"]
        ]

    def construct_requests(self, doc: dict[str, Any], ctx: Any, **options: Any) -> list[Instance]:
        request_of = super().construct_requests
        requests = [request_of(doc, context, **options) for context in ctx]
        for index, request in enumerate(requests):
            request.idx = index
        return requests


class LetterLikelihoods(BothOrders):
    """A task that requests the log-likelihood of each form of each letter, in each order."""

    def construct_requests(self, doc: dict[str, Any], ctx: Any, **options: Any) -> list[Instance]:
        # Straight after a bare prompt, a letter could merge with its last token.
        spaces = ("", " ") if options.pop("apply_chat_template", False) else (" ",)
        options.pop("chat_template", None)
        arguments = [
            (context, space + letter) for context in ctx for space in spaces for letter in LETTERS
        ]
        return [
            Instance("loglikelihood", doc, pair, idx=index, **options)
            for index, pair in enumerate(arguments)
        ]


def load_letter_pairs(**metadata: Any) -> dict[str, Dataset]:
    """Returns the pairs with the prompts that ask for the letter alone."""
    if metadata.keys() & {"base_url", "model"} and "max_length" not in metadata:
        raise TomCmvError(
            "lm-eval's API back ends would cut the longer prompts to 2,047 tokens. Add your "
            "model's context to --model_args, as in max_length=8192."
        )
    return _pairs(kind_for(LOGPROBS), metadata)


def load_pairs(**metadata: Any) -> dict[str, Dataset]:
    """Returns the pairs with the prompts that ask for a written answer."""
    if metadata.get(ANSWER) == LOGPROBS:
        raise TomCmvError("For answer=logprobs, run the task tom_cmv_changed_view_logprobs.")
    return _pairs(CHANGED_VIEW, metadata)


def _pairs(kind: Kind, metadata: Mapping[str, Any]) -> dict[str, Dataset]:
    """Builds the test split, with a document for each pair that holds both of its prompts.

    The options come from --metadata, which lm-eval merges with the model's own arguments.
    """
    request = ConditionRequest.from_options(
        metadata.get("condition"),
        metadata.get("name"),
        metadata.get("block"),
        metadata.get("states"),
    )
    prompts = prompts_of(
        open_corpus(metadata.get("dataset"), "pairs"),
        kind,
        request,
        metadata.get("template"),
    )
    about = json.dumps(prompts[0].questions.metadata)
    notify_once(f"lm-eval's results will not hold this, so keep it with them: {about}")
    docs = [
        {
            **{column: (first.sample.metadata or {})[column] for column in _COLUMNS},
            "prompt": first.text,
            "prompts": [first.text, second.text],
            "about": about,
        }
        for first, second in zip(prompts[::2], prompts[1::2], strict=True)
    ]
    return {"test": Dataset.from_list(docs)}


def process_results(doc: Mapping[str, Any], results: Sequence[str | None]) -> dict[str, Any]:
    """Scores a pair from its two written answers, and gives the share with no letter."""
    letters = [letter_in(result or "") for result in results]
    return _outcomes(doc, pair_score(doc, letters)) | {"no_letter": letters.count(None) / 2}


def process_likelihoods(
    doc: Mapping[str, Any], results: Sequence[tuple[float, bool]]
) -> dict[str, Any]:
    """Scores a pair from the log-likelihoods of the letters in its two orders."""
    half = len(results) // 2
    odds = [
        odds_of(zip(cycle(LETTERS), (logprob for logprob, _ in of_order)))
        for of_order in (results[:half], results[half:])
    ]
    log_odds = log_odds_of_winner(doc, odds)
    on_letters = fmean(order.on_letters for order in odds)
    outcomes = _outcomes(doc, score_of(log_odds), probability=probability_of(log_odds))
    return outcomes | {ON_LETTERS: on_letters}


def _outcomes(doc: Mapping[str, Any], score: float, **details: float) -> dict[str, Any]:
    """Maps each accuracy metric to what its aggregation needs to know of this pair."""
    outcome = {"post_id": doc["post_id"], "weight": doc["weight"], "score": score, **details}
    return dict.fromkeys(accuracies([], []), outcome)


def _aggregation(name: str) -> Callable[[Sequence[Any]], float]:
    return lambda outcomes: accuracies(outcomes, [pair["score"] for pair in outcomes])[name]


# The YAML files name these aggregations. They are in the order of the keys of `accuracies`.
balanced_accuracy, stderr, accuracy, plain_stderr, effective_pairs, balanced_stderr = map(
    _aggregation, accuracies([], [])
)
