"""What lm-eval's YAML files call. Prompts, parser and metrics are those of the Inspect tasks."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import Dataset

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.five_replies.parsing.lists import REPLIES
from tom_cmv.five_replies.parsing.parser import parse_replies
from tom_cmv.harness.lm_eval_tasks.whole_prompts import WholePrompts
from tom_cmv.harness.prompts import prompts_of
from tom_cmv.metrics.catalogue import OPTIONS, MetricNames, load_metric, select_metrics
from tom_cmv.metrics.scoring import Case, score_each
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.support.errors import first_line
from tom_cmv.support.progress import notify_once

Answer = tuple[Mapping[str, Any], str]  # This is a document and the model's completion.


class ScoredInBatches(WholePrompts):
    """A task that scores all its completions when lm-eval asks for the first.

    lm-eval asks for one post's scores at a time, but the encoders are faster on many.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        known: dict[tuple[str, str], dict[str, float]] = {}

        def process_results(
            doc: Mapping[str, Any], results: Sequence[str | None]
        ) -> dict[str, float]:
            key = (doc["id"], results[0] or "")
            if key not in known:
                answers = [
                    (request.doc, completion or "")
                    for request in self.instances
                    for completion in request.filtered_resps.values()
                ]
                keys = [(document["id"], completion) for document, completion in answers]
                known.update(zip(keys, _scores_of(answers), strict=True))
            return known[key]

        super().__init__(config | {"process_results": process_results})


def load_posts(
    condition: str,
    dataset: str | None = None,
    metrics: MetricNames = None,
    template: str | None = None,
    scoring_device: str | None = None,
    **metadata: Any,
) -> dict[str, Dataset]:
    """Builds the test split, with a document for each post under one condition.

    The arguments come from --metadata, which lm-eval merges with the model's own. Those have a
    `device` too, so the metrics' device is named `scoring_device`.
    """
    known = {option for taken in OPTIONS.values() for option in taken} - {"device"}
    options = {key: metadata[key] for key in known & metadata.keys()} | {"device": scoring_device}
    prompts = prompts_of(
        open_corpus(dataset, "posts"), FIVE_REPLIES, ConditionRequest(condition), template
    )
    selection = select_metrics(metrics, options)
    for name, reason in selection.left_out.items():
        notify_once(f"This run goes on without {name}. {reason}")
    about = {
        "corpus": (prompts[0].sample.metadata or {})["corpus"],
        "template_hash": prompts[0].questions.template.hash,
        "signatures": {metric.name: str(metric.signature) for metric in selection.metrics},
        "options": options,
    }
    notify_once(f"lm-eval's results will not hold this, so keep it with them: {json.dumps(about)}")
    docs = [
        {
            "id": prompt.sample.id,
            "references": prompt.sample.target,
            "prompt": prompt.text,
            "about": json.dumps(about),
        }
        for prompt in prompts
    ]
    return {"test": Dataset.from_list(docs)}


def _scores_of(answers: Sequence[Answer]) -> list[dict[str, float]]:
    about = json.loads(answers[0][0]["about"])
    cases = [Case(parse_replies(completion), doc["references"]) for doc, completion in answers]
    rows = [{"five_replies": float(len(c.replies) == REPLIES), "unscored": 0.0} for c in cases]
    for name in about["signatures"]:
        outcomes = score_each(load_metric(name, **about["options"]), cases)
        for row, outcome in zip(rows, outcomes, strict=True):
            if isinstance(outcome, Exception):
                # Raising would lose every completion, and a NaN would spoil the mean.
                cause = first_line(outcome)
                notify_once(f"{name} left posts unscored, and out of its mean: {cause}.")
                row["unscored"] = 1.0
            else:
                row[name] = outcome.value
    return rows
