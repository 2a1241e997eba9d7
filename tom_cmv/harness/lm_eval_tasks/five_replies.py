"""What lm-eval's YAML files call. Prompts, parser and metrics are those of the Inspect tasks."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import Dataset

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.five_replies.parsing.lists import REPLIES
from tom_cmv.five_replies.parsing.parser import parse_replies
from tom_cmv.harness.prompts import prompts_of
from tom_cmv.metrics.catalogue import OPTIONS, MetricNames, load_metric, select_metrics
from tom_cmv.metrics.scoring import Case, score_batch
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.support.errors import first_line
from tom_cmv.support.progress import notify_once


def load_posts(
    condition: str,
    dataset: str | None = None,
    metrics: MetricNames = None,
    template: str | None = None,
    scoring_device: str | None = None,
    **metadata: Any,
) -> dict[str, Dataset]:
    """The arguments come from --metadata, mixed with the model's own, which has a `device` too."""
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


def process_results(doc: Mapping[str, Any], results: Sequence[str | None]) -> dict[str, float]:
    about = json.loads(doc["about"])
    case = Case(parse_replies(results[0] or ""), doc["references"])
    scores = {"five_replies": float(len(case.replies) == REPLIES), "unscored": 0.0}
    for name in about["signatures"]:
        try:
            scores[name] = score_batch(load_metric(name, **about["options"]), [case])[0].value
        except Exception as error:
            # Raising would lose every completion, and a NaN would spoil the mean.
            notify_once(f"{name} left posts unscored, and out of its mean: {first_line(error)}.")
            scores["unscored"] = 1.0
    return scores
