"""A grader that refuses a post or a setting, fails, or writes JSON that is nearly right."""

import json
import math
import re
import sys
from itertools import count

import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import get_model

from tests import made_up
from tests.calls.provider import ERRORS, HALF_AN_ANSWER, failure, provider
from tests.calls.test_providers import response
from tests.five_replies.judge.scripted import (
    GRADER,
    by_first_word,
    data_in,
    grading,
    run,
    three_of_five,
)
from tests.reports import report
from tests.runs import results
from tests.support import chat_completion, refused, succeed, write_lines
from tom_cmv.prompts.json_answers import json_values

SCORING = ("--metrics", "same_point", "--grader")


def failing_on_p001(error):
    return lambda r: error if "p001" in data_in(r)["post"]["title"] else by_first_word(r)


def scores_in(path):
    return [sample.scores["same_point"] for sample in read_eval_log(path).samples]


def settings_in(path):
    return {re.search(r"settings:(.*?)\|", s.metadata["signature"])[1] for s in scores_in(path)}


@pytest.mark.parametrize("error", [*ERRORS.values(), failure(400, code="content_filter")])
@pytest.mark.parametrize("is_later", [False, True])
def test_a_refused_post_is_unscored_and_costs_no_setting(
    error, is_later, corpus, monkeypatch, caplog
):
    with grading(monkeypatch, failing_on_p001(error)) as requests:
        path = run(corpus, metrics="rouge_l" if is_later else "same_point").location
        if is_later:
            succeed("score", path, *SCORING, GRADER)
        words = error[1]["error"]["message"][:40]
        assert re.search(f"p001: .*{re.escape(words)}", caplog.text)
        assert "gave no answer for 1 of 1" in succeed("score", path, *SCORING, GRADER)
    first, stopped, last = scores_in(path)
    assert first.value == last.value == 0.6 and math.isnan(stopped.value)
    assert words in stopped.explanation
    assert results(read_eval_log(path))["replies"]["unscored_same_point"] == 1
    assert all(r["temperature"] == 0 for r in requests) and settings_in(path) == {"temperature=0.0"}


def test_half_an_answer_is_no_verdict_and_is_asked_for_again(corpus, monkeypatch):
    with grading(monkeypatch, failing_on_p001(HALF_AN_ANSWER)):
        path = run(corpus).location
    assert math.isnan(scores_in(path)[1].value)
    with grading(monkeypatch, by_first_word) as requests:
        succeed("score", path, "--grader", GRADER)
    assert len(requests) == 1 and [score.value for score in scores_in(path)] == [0.6] * 3


@pytest.mark.parametrize("fault", [failure(401, "No key"), failure(400, "No credit"), "Hm."])
@pytest.mark.parametrize("posts", [3, 100])
def test_a_grader_that_fails_on_all_costs_no_completion_and_is_no_longer_asked(
    fault, posts, tmp_path, monkeypatch, caplog
):
    corpus = made_up.make_corpus(tmp_path / "many", [*map(made_up.post, range(posts))])
    words = "cannot be read" if fault == "Hm." else fault[1]["error"]["message"]
    with grading(monkeypatch, lambda request: fault) as requests:
        log = run(corpus)
        assert log.status == "success" and len(requests) <= 2 * 80
        assert results(log)["replies"]["unscored_same_point"] == posts
        assert ("is no longer asked" in caplog.text) == (posts == 100)
        requests.clear()
        assert words in refused("score", log.location, "--grader", GRADER)
        assert len(requests) <= 2 * 40
    with grading(monkeypatch, by_first_word):
        succeed("score", log.location, "--grader", GRADER)
    assert [score.value for score in scores_in(log.location)] == [0.6] * posts


def test_verdicts_from_before_an_outage_are_not_paid_for_again(tmp_path, monkeypatch):
    corpus = made_up.make_corpus(tmp_path / "many", [*map(made_up.post, range(100))])
    path, calls = run(corpus, metrics="rouge_l").location, count()
    with grading(monkeypatch, by_first_word, fault=lambda r: next(calls) >= 10 and 401) as paid:
        refused("score", path, "--grader", GRADER)
    with grading(monkeypatch, by_first_word) as later:
        succeed("score", path, "--grader", GRADER)
    assert (len(paid), len(later)) == (10, 90)


@pytest.mark.draws_plots
def test_no_file_holds_the_path_that_names_a_grader_or_a_writer(corpus, monkeypatch, tmp_path):
    grader = "openai-api/judge//home/hush/big"
    rows = [{"id": f"p{n:03}", "why": "So.", "model_labelled_by": "/hush/w"} for n in range(99)]
    (block := tmp_path / "block.txt").write_text("{why}")
    task_args = {"name": "mine", "block": str(block), "metrics": "rouge_l"}
    task_args["states"] = str(write_lines(tmp_path / "states.jsonl", rows))
    path = run(corpus, condition="custom", metrics="rouge_l", task_args=task_args).location
    with grading(monkeypatch, by_first_word):
        succeed("score", path, *SCORING, grader)
        written = report(path, "--grader", grader, out=tmp_path / "out")
    assert "openai-api/judge/big (digest " in written.study["methods"]
    assert "w (digest " in written.study["methods"]
    assert "calls to openai-api/judge/big" in written.notices
    assert not [file for file in written.folder.iterdir() if b"hush" in file.read_bytes()]


@pytest.mark.draws_plots
def test_the_report_and_validate_go_past_a_refusal_and_stop_at_a_fault(
    corpus, monkeypatch, tmp_path, caplog
):
    out, secret = tmp_path / "out", failure(403, "sk-SECRET")
    with grading(monkeypatch, by_first_word):
        path = run(corpus).location
    with grading(monkeypatch, by_first_word, fault=lambda request: secret):
        assert "sk-SECRET" in refused("report", path, "--grader", GRADER, "--out", out)
        assert "sk-SECRET" in refused("validate", "--metrics", "rouge_l", "--grader", GRADER)
    with grading(monkeypatch, failing_on_p001(secret)):
        assert "gave no answer for" in report(path, "--grader", GRADER, out=out).notices
    assert "sk-SECRET" in caplog.text
    assert not any(b"sk-SECRET" in file.read_bytes() for file in out.rglob("*") if file.is_file())
    with grading(monkeypatch, lambda r: 403 if "hot dog" in str(r) else by_first_word(r)):
        printed = refused("validate", "--metrics", "rouge_l", "--grader", GRADER)
    assert "gave no answer for 5 of 50" in printed


def test_a_grader_that_refuses_the_schema_is_asked_without(corpus, monkeypatch):
    with grading(
        monkeypatch, by_first_word, fault=lambda r: "response_format" in r and 400
    ) as paid:
        path = run(corpus).location
    assert [score.value for score in scores_in(path)] == [0.6] * 3 and len(paid) == 3


def test_a_grader_can_be_given_the_only_temperature_that_it_takes(corpus, monkeypatch, tmp_path):
    path, typed = run(corpus, metrics="rouge_l").location, f"{{model: {GRADER}, temperature: 1}}"
    with grading(monkeypatch, by_first_word, fault=lambda r: r["temperature"] != 1 and 400):
        assert "Not like that" in refused("score", path, "--grader", GRADER)
        succeed("score", path, "--grader", typed)
        assert "calls to" in report(path, "--grader", typed, out=tmp_path / "out").notices
    assert settings_in(path) == {"temperature=1.0"}


def test_scores_of_a_grader_that_gets_no_temperature_are_signed_alike(
    corpus, monkeypatch, tmp_path
):
    """Inspect itself leaves the temperature out for gpt-5."""

    def write(key):
        return "I will not." if key == "p000" else three_of_five(key)

    with provider(monkeypatch, "openai", by_first_word) as requests:
        grader = get_model("openai/gpt-5", responses_api=False, memoize=False)
        graded = {"task_args": {"metrics": "same_point"}, "model_roles": {"grader": grader}}
        path = made_up.evaluate(corpus, tmp_path / "logs", "baseline", write, **graded).location
    assert len(requests) == 2 and "temperature" not in requests[0]
    assert "temperature" not in scores_in(path)[1].metadata["signature"]
    (row,) = report(path, "--quick", out=tmp_path / "out").study["scores"]
    assert row["posts"] == 3 and row["mean"] == pytest.approx(0.4)


def test_older_scores_are_signed_again_once_it_shows_what_their_grader_takes(corpus, monkeypatch):
    grader = "openai/gpt-5"

    def run(corpus, **settings):
        roles = {"grader": get_model(grader, memoize=False)}
        settings |= {"task_args": {"metrics": "same_point"}, "model_roles": roles}
        return made_up.evaluate(
            corpus, corpus.parent / "logs", "baseline", three_of_five, **settings
        )

    def judge(request):
        prompt = request["input"][0]["content"][0]["text"]
        return 200, response(by_first_word({"messages": [{"content": prompt}]}))

    with provider(monkeypatch, "openai", judge) as sent:
        old = read_eval_log(run(corpus).location)
        for details in (sample.scores["same_point"].metadata for sample in old.samples):
            details["signature"] = details.pop("signature_as_asked")
        write_eval_log(old)
        succeed("cache", "clear")
        new = run(corpus, limit=1).location
        sent.clear()
        succeed("score", old.location, *SCORING, grader)
        assert settings_in(old.location) == settings_in(new) == {"default"}
        succeed("cache", "clear")
        assert succeed("score", old.location, new, *SCORING, grader).count("up to date") == 2
    assert not sent


@pytest.mark.parametrize(
    "spoil",
    [
        lambda answer: json.dumps(json.loads(answer)["replies"]),
        lambda answer: json.dumps({"replies": json.dumps(json.loads(answer)["replies"])}),
        lambda answer: answer.replace("*so*", 'that it is "free" at all'),
        lambda answer: answer.replace('"matches": []', '"matches": [] // nobody said this\n'),
        lambda answer: answer.replace("a point", r"the town\'s point"),
        lambda answer: f"Sure:\n```json\n{answer[:-2]},]}}\n```\nDone [at last].",
        lambda answer: repr(json.loads(answer)),
        lambda answer: re.sub(r'"(\w+)":', r"\1:", answer),
    ],
)
def test_json_that_is_nearly_right_takes_one_call(spoil, corpus, monkeypatch):
    with grading(monkeypatch, lambda request: spoil(by_first_word(request))) as requests:
        for _ in range(2):
            assert results(run(corpus, limit=1))["same_point"]["mean"] == 0.6
    assert len(requests) == 1


@pytest.mark.parametrize("reason", ["it holds", 'it is "free" at all'])
def test_no_answer_that_was_cut_off_is_completed(reason):
    entries = ", ".join(f'{{"reply": {n}, "matches": [{{"reason": "{reason}"}},]}}' for n in (1, 2))
    for whole in (f'{{"replies": [{entries}]}}', f"[{entries}]"):
        assert '"reply": 2' in json.dumps(json_values(whole))
        for end in range(len(whole)):
            assert not any(isinstance(v, list) or "replies" in v for v in json_values(whole[:end]))


def test_an_answer_in_the_reasoning_is_asked_for_with_no_schema(corpus, monkeypatch):
    def judge(request):
        hidden = 200, chat_completion("", reasoning_content=by_first_word(request))
        return hidden if "response_format" in request else by_first_word(request)

    with grading(monkeypatch, judge) as requests:
        assert results(run(corpus, max_samples=1))["same_point"]["mean"] == 0.6
    assert ["response_format" in request for request in requests] == [True, False] * 3


def test_a_missing_sdk_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    states = ("states", "--dataset", "sample", "--out", tmp_path / "states.csv", "--model")
    for command in (("validate", "--grader"), states):
        message = refused(*command, "anthropic/claude")
        assert "Run `pip install anthropic`" in message and "API key" not in message
