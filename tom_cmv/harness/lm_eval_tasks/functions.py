"""What the YAML files call. Prompts, parser and metrics are those of the Inspect tasks."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import Dataset
from lm_eval.api.task import ConfigurableTask

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.harness.exchange.prompts import prompts_of
from tom_cmv.metrics.base import PostText
from tom_cmv.metrics.catalogue import OPTIONS, MetricNames, load_metric, select_metrics
from tom_cmv.metrics.scoring import Case, score_batch
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.replies.parsing.lists import REPLIES
from tom_cmv.replies.parsing.parser import parse_replies
from tom_cmv.replies.task import KIND
from tom_cmv.support.errors import first_line
from tom_cmv.support.notices import notify_once

_API_LENGTH = 2047  # lm-eval's API back ends take this for the context, unless given max_length.


class WholePrompts(ConfigurableTask):  # type: ignore[misc]
    """Those back ends keep the last (context - max_gen_toks) tokens of a prompt. With our 2,048
    that slice drops the first token, and with a difference of 0 it keeps them all."""

    def __init__(self, config: dict[str, Any]) -> None:
        config = {key: value for key, value in config.items() if key != "class"}
        model_args = config.get("metadata", {})
        if "max_length" not in model_args and (
            "base_url" in model_args or "pretrained" not in model_args
        ):
            config["generation_kwargs"] = config["generation_kwargs"] | {
                "max_gen_toks": _API_LENGTH
            }
        super().__init__(config=config)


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
    prompts = prompts_of(open_corpus(dataset, "posts"), KIND, ConditionRequest(condition), template)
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
            **{key: (prompt.sample.metadata or {})[key] for key in ("title", "body")},
            "references": prompt.sample.target,
            "prompt": prompt.text,
            "about": json.dumps(about),
        }
        for prompt in prompts
    ]
    return {"test": Dataset.from_list(docs)}


def process_results(doc: Mapping[str, Any], results: Sequence[str | None]) -> dict[str, float]:
    about, post = json.loads(doc["about"]), PostText(doc["title"], doc["body"])
    case = Case(parse_replies(results[0] or ""), doc["references"], post)
    scores = {"five_replies": float(len(case.replies) == REPLIES), "unscored": 0.0}
    for name in about["signatures"]:
        try:
            scores[name] = score_batch(load_metric(name, **about["options"]), [case])[0].value
        except Exception as error:
            # Raising would lose every completion, and a NaN would spoil the mean.
            notify_once(f"{name} left posts unscored, and out of its mean: {first_line(error)}.")
            scores["unscored"] = 1.0
    return scores
