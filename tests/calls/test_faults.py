"""One item's failure never ends a run, and a fault that hits them all does. Settings are the
defaults unless a test names one."""

import asyncio
import math
import re
import threading
import time
from collections import Counter
from copy import deepcopy

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.solver import solver

import tom_cmv
from tests import made_up
from tests.calls.provider import ERRORS, HALF_AN_ANSWER, failure, hurried, provider
from tests.changed_view.scripted import PAIRS, knowing, many_pairs
from tests.reports import report
from tests.runs import GOOD, results
from tests.support import chat_completion, succeed

QUIET = {"display": "none", "log_realtime": False}
NO_CREDIT = failure(429, "This account has no credit left.", code="insufficient_quota")
FILTERED = "content_filter: PROHIBITED_CONTENT"
NO_MESSAGE = chat_completion("") | {"choices": [{"index": 0, "finish_reason": FILTERED}]}


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path / "inspect"))
    return made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(10))], PAIRS)


@pytest.fixture
def large(tmp_path):
    return made_up.make_corpus(
        tmp_path / "large", [*map(made_up.post, range(120))], many_pairs(120)
    )


def post_in(request):
    return re.search(r"Thread (p\d+)", request["messages"][-1]["content"])[1]


def failing(**failures):
    return lambda request: failures.get(post_in(request), GOOD)


def arguments(corpus, task="baseline", times=1000):
    """Each test names its own model, since `eval_retry` remembers a name's address."""
    options = {"metrics": "rouge_l"} if task == "baseline" else {}
    return {
        "tasks": f"tom_cmv/{task}",
        "model": hurried(f"lab/{corpus.parent.name}", times),
        "task_args": {"dataset": str(corpus), **options},
        **QUIET,
    }


def run(corpus, task="baseline", **settings):
    return inspect_ai.eval(**arguments(corpus, task) | settings)[0]


def unscored(log, scorer="rouge_l"):
    return [s.id for s in log.samples if s.error or math.isnan(s.scores[scorer].value)]


@pytest.mark.parametrize(
    "error", [*ERRORS.values(), *map(failure, (402, 422, 429, 451, 500)), HALF_AN_ANSWER]
)
def test_one_post_of_ten_that_keeps_failing_is_unscored(error, corpus, monkeypatch):
    with provider(monkeypatch, "lab", failing(p002=error)):
        log = run(corpus)
    assert log.status == "success" and unscored(log) == ["p002"]
    assert log.results.scores[0].scored_samples == 9


@pytest.mark.draws_plots
@pytest.mark.parametrize("error", [failure(403, "sk-SECRET"), failure(500, "sk-SECRET")])
def test_a_retry_asks_only_for_it_and_no_report_has_the_providers_words(
    error, corpus, monkeypatch, tmp_path
):
    with provider(monkeypatch, "lab", failing(p002=error)) as asked:
        log = run(corpus)
        assert "sk-SECRET" in log.samples[2].error.message
        written = report(log.location, "--quick", out=tmp_path / "out")
        assert written.study["scores"][0]["posts"] == 9 and "1 by an error" in written.page
        assert not any(b"sk-SECRET" in path.read_bytes() for path in written.folder.iterdir())
    with provider(monkeypatch, "lab", failing()) as asked:
        (log,) = inspect_ai.eval_retry(log.location, **QUIET)
    assert [*map(post_in, asked)] == ["p002"] and not unscored(log)


@pytest.mark.parametrize(
    "fault", [failure(401, "Wrong key"), failure(400, "Low balance"), failure(503), NO_CREDIT]
)
@pytest.mark.parametrize(
    ("task", "limit"), [("baseline", 1), ("baseline", None), ("changed_view", None)]
)
def test_a_fault_of_every_call_stops_the_task_with_the_providers_words(
    fault, task, limit, large, monkeypatch
):
    with provider(monkeypatch, "lab", lambda request: fault) as asked:
        log = run(large, task, limit=limit)
    assert log.status == "error" and fault[1]["error"]["message"] in log.error.message
    assert len(set(map(post_in, asked))) <= (60 if fault[0] == 400 else 30)


def test_a_run_that_starts_with_many_refusals_goes_on(large, monkeypatch):
    """A retry does, since it first asks for the samples that had an error."""
    with provider(monkeypatch, "lab", lambda request: GOOD if asked[15:] else 403) as asked:
        log = run(large, max_samples=1)
    assert log.status == "success" and len(unscored(log)) == 15
    assert "Samples with an error: 15." in succeed("score", log.location)


def test_an_outage_does_not_wait_for_the_share_of_errors(large, monkeypatch):
    with provider(monkeypatch, "lab", lambda request: 503) as asked:
        log = run(large, fail_on_error=False)
    assert len(unscored(log)) == 120 and len(set(map(post_in, asked))) <= 30


def test_eval_set_tries_again_after_the_guard_has_stopped_a_task(large, monkeypatch, tmp_path):
    def respond(request):
        return GOOD if len(list(tmp_path.glob("set/*.eval"))) > 1 else 401

    with provider(monkeypatch, "lab", respond):
        task = tom_cmv.baseline(str(large), "rouge_l")
        settings = arguments(large) | {"tasks": task, "task_args": {}, "limit": 60}
        is_done, _ = inspect_ai.eval_set(**settings, log_dir=str(tmp_path / "set"), retry_wait=0.01)
    assert is_done


def test_a_limit_of_calls_a_minute_only_slows_a_run(large, monkeypatch):
    """Here a minute takes a second."""
    answered, lock = [], threading.Lock()

    def respond(request):
        with lock:
            if sum(at > time.monotonic() - 1 for at in answered) >= 8:
                return 429
            answered.append(time.monotonic())
        return GOOD

    with provider(monkeypatch, "lab", respond):
        (log,) = inspect_ai.eval(**arguments(large, times=60), limit=50)
    assert log.status == "success" and not unscored(log) and len(answered) == 50


@pytest.mark.parametrize(
    ("settings", "status", "calls"),
    [
        ({"max_retries": 1}, "success", 2),
        ({"max_retries": 0, "retry_on_error": 2}, "success", 3),
        ({"max_retries": 0, "fail_on_error": True}, "error", 1),
    ],
)
def test_inspects_options_mean_what_it_says(settings, status, calls, corpus, monkeypatch):
    with provider(monkeypatch, "lab", failing(p002=429)) as asked:
        assert run(corpus, **settings).status == status
    assert Counter(map(post_in, asked))["p002"] == calls


def test_retry_on_error_gets_past_a_first_failure_of_every_post(corpus, monkeypatch):
    def respond(request):
        return GOOD if Counter(map(post_in, asked))[post_in(request)] > 1 else 400

    with provider(monkeypatch, "lab", respond) as asked:
        assert not unscored(run(corpus, retry_on_error=1))


@pytest.mark.parametrize("cache", [None, True])
@pytest.mark.parametrize("fault", [HALF_AN_ANSWER, (200, chat_completion("", None))])
def test_a_broken_answer_is_asked_for_once_more(fault, cache, corpus, monkeypatch):
    with provider(monkeypatch, "lab", lambda request: GOOD if asked[1:] else fault) as asked:
        for _ in range(2):
            log = run(corpus, limit=1, cache=cache)
            assert log.samples[0].output.completion == GOOD and len(log.samples[0].messages) == 2
    assert len(asked) == (2 if cache else 3)


def test_the_cache_never_replays_an_answer_that_broke_off_twice(corpus, monkeypatch):
    with provider(monkeypatch, "lab", lambda r: GOOD if asked[2:] else HALF_AN_ANSWER) as asked:
        first, second = (run(corpus, limit=1, cache=True) for _ in range(2))
    assert "finish reason 'error'" in first.error.message
    assert not unscored(second) and len(asked) == 3


@pytest.mark.parametrize("reason", [None, "eos_token", "end_turn"])
def test_a_servers_own_word_for_a_stop_is_scored_and_cached(reason, corpus, monkeypatch):
    with provider(monkeypatch, "lab", lambda r: (200, chat_completion(GOOD, reason))) as asked:
        assert not [key for _ in range(2) for key in unscored(run(corpus, cache=True))]
    assert len(asked) == 10


@pytest.mark.parametrize("body", [NO_MESSAGE, chat_completion(GOOD, FILTERED)])
@pytest.mark.parametrize(("task", "scorer"), [("baseline", "rouge_l"), ("changed_view", "winner")])
def test_a_filtered_answer_is_unscored_with_the_providers_word(
    body, task, scorer, corpus, monkeypatch
):
    with provider(monkeypatch, "lab", failing(p006=(200, body))) as asked:
        log = run(corpus, task)
    (stopped,) = (sample for sample in log.samples if sample.id in unscored(log, scorer))
    assert not stopped.error and FILTERED in stopped.scores[scorer].explanation
    assert len(asked) == (10 if task == "baseline" else 2 * len(PAIRS))


def test_half_an_answer_that_passed_the_token_limit_is_not_scored(corpus, monkeypatch):
    with provider(monkeypatch, "lab", failing(p001=HALF_AN_ANSWER)):
        assert unscored(run(corpus, token_limit=100)) == ["p001"]


def test_a_pairs_orders_go_out_together_and_either_can_leave_it_unscored(corpus, monkeypatch):
    both = threading.Barrier(2, timeout=60)

    def respond(request):
        prompt = request["messages"][0]["content"]
        if "WON0 " in prompt:
            both.wait()
        return HALF_AN_ANSWER if "<reply_b>\nWON1 " in prompt else knowing(prompt)

    with provider(monkeypatch, "lab", respond):
        log = run(corpus, "changed_view")
    assert unscored(log, "winner") == [PAIRS[1].id]
    assert results(read_eval_log(log.location))["winner"]["accuracy"] == 1


def test_each_call_of_the_solver_asks_the_model(corpus, monkeypatch):
    task, answers = tom_cmv.baseline(str(corpus), "rouge_l"), []
    ours = task.solver

    @solver
    def best_of_five():
        async def solve(state, generate):
            tries = [await ours(deepcopy(state), generate) for _ in range(5)]
            answers.extend(one.output.completion for one in tries)
            return tries[0]

        return solve

    with provider(monkeypatch, "lab", lambda request: f"1. Try {len(asked)}.") as asked:
        run(corpus, tasks=inspect_ai.task_with(task, solver=best_of_five()), task_args={}, limit=1)
    assert len(set(answers)) == 5


def test_a_broken_answer_is_found_among_calls_that_run_side_by_side(corpus, monkeypatch):
    task, answers = tom_cmv.baseline(str(corpus), "rouge_l"), []
    ours, first = task.solver, iter([HALF_AN_ANSWER])

    @solver
    def best_of_three():
        async def solve(state, generate):
            tries = await asyncio.gather(*(ours(deepcopy(state), generate) for _ in range(3)))
            answers.extend(one.output.completion for one in tries)
            return tries[0]

        return solve

    with provider(monkeypatch, "lab", lambda request: next(first, GOOD)):
        run(corpus, tasks=inspect_ai.task_with(task, solver=best_of_three()), task_args={}, limit=1)
    assert answers == [GOOD] * 3
