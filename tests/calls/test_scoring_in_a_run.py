"""Scoring beside generation."""

import math

import inspect_ai
import pytest
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model

import tom_cmv
from tests import made_up
from tests.runs import output
from tom_cmv.five_replies.scorers import SCORERS
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.scoring import Case, expected_seconds, score_batch


def test_samples_that_are_scored_together_get_their_own_scores(tmp_path):
    corpus = made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(12))])
    options = {"task_args": {"metrics": "moverscore"}}
    log = made_up.evaluate(corpus, tmp_path, "baseline", lambda key: f"1. Reply {key}", **options)
    for sample in log.samples[::4]:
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


def test_the_forecast_counts_cached_work_once():
    case = Case(["word " * 50], [f"{n} {'other ' * 200}" for n in range(2)])
    each, once = expected_seconds(["bertscore"], {}, [case])
    score_batch(load_metric("bertscore"), [case])
    assert once > each and expected_seconds(["bertscore"], {}, [case]) == (pytest.approx(each), 0)


def test_a_long_scoring_time_is_given_with_the_way_round_it(tmp_path, caplog):
    posts = [made_up.post(n, references=[f"{n}.{k} " * 200 for k in range(5)]) for n in range(900)]
    tom_cmv.baseline(
        str(made_up.make_corpus(tmp_path / "c", posts)), "bertscore,moverscore", device="cpu"
    )
    assert "Scoring all 900 posts takes about" in caplog.text and "--no-score" in caplog.text
