"""What changed_view.yaml calls. Prompts, letters and figures are those of the Inspect task."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from datasets import Dataset
from lm_eval.api.instance import Instance

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.harness.lm_eval_tasks.whole_prompts import WholePrompts
from tom_cmv.harness.prompts import prompts_of
from tom_cmv.pair_choice.answers import pair_score
from tom_cmv.pair_choice.balance import accuracies
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.pair_choice.letters import letter_in
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.support.progress import notify_once

_COLUMNS = ("post_id", "winner", "loser", "winner_id", "loser_id", "weight")


class BothOrders(WholePrompts):
    """A document is a pair and makes two requests, so that --limit counts pairs."""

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


def load_pairs(**metadata: Any) -> dict[str, Dataset]:
    """The arguments come from --metadata, mixed with the model's own."""
    request = ConditionRequest.from_options(
        *map(metadata.get, ("condition", "name", "block", "states"))
    )
    prompts = prompts_of(
        open_corpus(metadata.get("dataset"), "pairs"),
        CHANGED_VIEW,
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
    letters = [letter_in(result or "") for result in results]
    outcome = {
        "post_id": doc["post_id"],
        "weight": doc["weight"],
        "score": pair_score(doc, letters),
    }
    return dict.fromkeys(accuracies([], []), outcome) | {"no_letter": letters.count(None) / 2}


def _aggregation(name: str) -> Callable[[Sequence[Any]], float]:
    return lambda outcomes: accuracies(outcomes, [pair["score"] for pair in outcomes])[name]


balanced_accuracy, stderr, accuracy, plain_stderr, effective_pairs, balanced_stderr = map(
    _aggregation, accuracies([], [])
)
