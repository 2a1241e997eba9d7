"""Scoring beside generation."""

import math
import threading
from datetime import datetime
from itertools import pairwise

import inspect_ai
import pytest
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model

from tests import made_up
from tests.runs import evaluate, output
from tom_cmv.kinds.five_replies.scorers import SCORERS
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.scoring import Case, expected_seconds, score_batch
from tom_cmv.support.progress import notify_once


def test_generation_goes_on_while_the_encoder_is_busy(tmp_path):
    import torch

    corpus = made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(30))])
    asked, all_asked, waited = [], threading.Event(), []

    def write(post_id):
        asked.append(post_id)
        if len(asked) == 30:
            all_asked.set()
        return f"1. Reply {post_id}"

    def hold(module, inputs):
        if asked and not all_asked.is_set() and not waited:
            waited.append(all_asked.wait(60))

    with torch.nn.modules.module.register_module_forward_pre_hook(hold):
        log = made_up.evaluate(
            corpus,
            tmp_path,
            "baseline",
            write,
            task_args={"metrics": "moverscore"},
            max_connections=2,
        )
    assert False not in waited and log.results.scores[0].scored_samples == 30
    for sample in log.samples[::7]:
        (alone,) = score_batch(
            load_metric("moverscore"), [Case([f"Reply {sample.id}"], sample.target)]
        )
        assert sample.scores["moverscore"].value == pytest.approx(alone.value, abs=1e-5)


def test_one_bad_sample_leaves_its_batch_scored():
    samples = [Sample("A post", target=[text]) for text in ("price", " ", "price")]
    model = get_model("mockllm/model", custom_outputs=lambda *_: output())
    (log,) = inspect_ai.eval(
        inspect_ai.Task(samples, scorer=SCORERS["rouge_l"]()), model=model, display="none"
    )
    assert [math.isnan(s.scores["rouge_l"].value) for s in log.samples] == [False, True, False]


def test_a_second_run_and_each_epoch_ask_anew_even_after_a_failure():
    calls = []

    def answer(*_):
        calls.append(1)
        return output() if len(calls) != 2 else 1 / 0

    model = get_model("mockllm/model", custom_outputs=answer)
    arguments = {"task_args": {"dataset": "sample", "metrics": "rouge_l"}, "display": "none"}
    for status in ("error", "success"):
        (log,) = inspect_ai.eval(
            "tom_cmv/baseline", model, limit=1, epochs=2, max_samples=1, **arguments
        )
        assert log.status == status
    assert len(calls) == 4


def test_the_forecast_counts_cached_work_once(caplog):
    case = Case(["word " * 50], [f"{n} {'other ' * 200}" for n in range(2)])
    each, once = expected_seconds(["bertscore"], {}, [case])
    score_batch(load_metric("bertscore"), [case])
    assert once > each and expected_seconds(["bertscore"], {}, [case]) == (pytest.approx(each), 0)

    notify_once.cache_clear()
    evaluate()
    assert "Expected scoring time: under a minute a task." in caplog.text


@pytest.mark.parametrize(
    "settings",
    [{"max_connections": 1, "time_limit": 600}, {"retry_on_error": 1, "max_connections": 1}],
)
def test_a_sample_starts_only_when_a_connection_is_free(settings):
    calls = []

    def answer(*_):
        calls.append(1)
        return 1 / 0 if "retry_on_error" in settings and len(calls) == 1 else output()

    (log,) = evaluate(outputs=answer, settings={"limit": 4, **settings})
    first_tries = sorted(
        (s for s in log.samples if not s.error_retries), key=lambda s: s.started_at
    )
    for earlier, later in pairwise(first_tries):
        (call,) = (event for event in earlier.events if event.event == "model")
        assert datetime.fromisoformat(later.started_at) >= call.completed
