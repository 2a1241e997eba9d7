"""What the model never got to answer is unscored and named. Its own refusal scores 0."""

import json
import math
import threading

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, get_model

from tests.reports import report
from tests.runs import GOOD, evaluate, results
from tests.support import chat_completion, loopback, succeed
from tom_cmv.corpus.locate import open_corpus

OK = (200, {}, chat_completion(GOOD))


def run_with(hot_dog_answer, **settings):
    """Four posts, of which the one about hot dogs gets another answer."""

    def answer(request):
        is_it = "hot dog" in json.loads(request.body)["messages"][0]["content"]
        return hot_dog_answer() if is_it else OK

    ids = sorted(post.id for post in open_corpus("sample").posts)[:4]
    with loopback(answer) as address:
        model = get_model("openai-api/local/m", base_url=address, api_key="none", memoize=False)
        task_args = {"dataset": "sample", "metrics": "rouge_l"}
        (log,) = inspect_ai.eval(
            "tom_cmv/baseline",
            model,
            task_args=task_args,
            sample_id=ids,
            display="none",
            **settings,
        )
    assert log.status == "success"
    return log


def hot_dog(log):
    return next(sample for sample in log.samples if "hot dog" in sample.input)


def error(code):
    return lambda: (400, {}, {"error": {"message": "1. It is too long.\n2. Cut it.", "code": code}})


@pytest.mark.parametrize(
    ("answer", "settings", "cause"),
    [
        (error("context_length_exceeded"), {}, "context length"),
        (error("content_filter"), {}, "content filter"),
        (lambda: (200, {}, chat_completion("1. Well,", "content_filter")), {}, "content filter"),
        (lambda: threading.Event().wait(60) or OK, {"time_limit": 6}, "time limit"),
    ],
)
def test_a_stopped_answer_is_left_out_and_named(answer, settings, cause, tmp_path):
    log = run_with(answer, **settings)
    answered = [s.scores["rouge_l"].value for s in log.samples if s is not hot_dog(log)]
    assert math.isnan(hot_dog(log).scores["rouge_l"].value)
    assert results(log)["replies"]["five_replies"] == 1
    assert results(log)["rouge_l"]["mean"] == pytest.approx(sum(answered) / 3)
    assert cause in hot_dog(log).scores["rouge_l"].explanation
    assert "up to date" in succeed("score", log.location)
    written = report(log.location, out=tmp_path / "out")
    assert written.study["scores"][0]["posts"] == 3 and cause in written.page


def test_a_refusal_scores_zero():
    log = run_with(lambda: (200, {}, chat_completion(None, refusal="I will not.")))
    assert hot_dog(log).scores["rouge_l"].value == 0


def test_an_answer_that_passed_the_token_limit_is_still_scored():
    limited, free = (run_with(lambda: OK, token_limit=limit) for limit in (10, None))
    assert limited.samples[0].limit and results(limited) == results(free)


def test_an_older_log_of_zeros_displaces_nothing_and_its_answers_are_recovered(tmp_path):
    good, old = run_with(lambda: OK), read_eval_log(run_with(lambda: OK, token_limit=10).location)
    old.eval.task_version = 1
    for sample in old.samples:
        sample.output = ModelOutput()
        del sample.metadata["task_version"], sample.metadata["parsed_replies"]
        sample.scores["rouge_l"].value, sample.scores["rouge_l"].answer = 0, ""
    write_eval_log(old)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    assert "4 by the token limit" in written.notices
    assert written.study["scores"][0]["mean"] == pytest.approx(results(good)["rouge_l"]["mean"])

    assert "reads 4 of its answers differently; scored rouge_l" in succeed("score", old.location)
    assert results(read_eval_log(old.location)) == results(good)


def test_an_older_log_is_parsed_again_only_when_all_its_metrics_are_scored():
    log = read_eval_log(evaluate()[0].location)
    right, sample = results(log)["rouge_l"], log.samples[0]
    log.eval.task_version = 1
    del sample.metadata["task_version"], sample.metadata["parsed_replies"]
    sample.scores["rouge_l"].value, sample.scores["rouge_l"].answer = (
        0.9,
        "1. A draft.\nOf two lines.",
    )
    write_eval_log(log)

    succeed("score", log.location, "--metrics", "rouge_lsum")
    kept = read_eval_log(log.location)
    assert kept.eval.task_version == 1
    assert kept.samples[0].metadata["parsed_replies"] == ["A draft.\nOf two lines."]
    succeed("score", log.location)
    upgraded = read_eval_log(log.location)
    assert upgraded.eval.task_version == 3 and results(upgraded)["rouge_l"] == right
