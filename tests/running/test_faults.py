"""One item's failure never ends a run. A fault that hits them all does, and loses nothing."""

import math
import re
from collections import Counter
from itertools import count

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.model import get_model

from tests import made_up
from tests.kinds.changed_view.scripted import PAIRS, knowing
from tests.reports import report
from tests.running.provider import ERRORS, HALF_AN_ANSWER, failure, provider
from tests.runs import GOOD, results
from tests.support import chat_completion

QUIET = {"display": "none", "log_realtime": False, "max_retries": 0}


@pytest.fixture
def corpus(tmp_path):
    return made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(6))], PAIRS)


def post_in(request):
    return re.search(r"Thread (p\d+)", request["messages"][-1]["content"])[1]


def failing(**failures):
    return lambda request: failures.get(post_in(request), GOOD)


def arguments(corpus, task="baseline"):
    """Each test names its own model, since `eval_retry` remembers a name's address."""
    options = {"metrics": "rouge_l"} if task == "baseline" else {}
    return {
        "tasks": f"tom_cmv/{task}",
        "model": get_model(f"openai-api/lab/{corpus.parent.name}", memoize=False),
        "task_args": {"dataset": str(corpus), **options},
        **QUIET,
    }


def run(corpus, task="baseline", **settings):
    return inspect_ai.eval(**arguments(corpus, task), **settings)[0]


def run_set(corpus, task="baseline", **settings):
    settings |= {"log_dir": str(corpus.parent / "set"), "retry_attempts": 1, "retry_wait": 0.01}
    is_done, (log,) = inspect_ai.eval_set(**arguments(corpus, task), **settings)
    return is_done, read_eval_log(log.location)


def unscored(log, scorer="rouge_l"):
    return [sample.id for sample in log.samples if math.isnan(sample.scores[scorer].value)]


@pytest.mark.parametrize("error", [*ERRORS.values(), failure(413), failure(422), failure(451)])
def test_a_refused_post_is_unscored_counted_and_named(error, corpus, monkeypatch, caplog):
    with provider(monkeypatch, "lab", failing(p002=error)):
        log = run(corpus)
    words = error[1]["error"]["message"][:40]
    assert log.status == "success" and unscored(log) == ["p002"]
    assert results(log)["replies"]["no_answer_provider_refusal"] == 1
    assert words in log.samples[2].scores["replies"].explanation
    assert re.search(f"p002: .*{re.escape(words)}", caplog.text)
    assert not read_eval_log(log.location).invalidated


def test_the_providers_words_reach_no_file_of_the_report(corpus, monkeypatch, tmp_path):
    with provider(monkeypatch, "lab", failing(p002=failure(403, "sk-SECRET"), p003=500)):
        written = report(run(corpus).location, out=tmp_path / "out")
    assert written.study["scores"][0]["posts"] == 4
    assert "1 by the provider's refusal" in written.output
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert files and not any(b"sk-SECRET" in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    "fault",
    [
        401,
        failure(400, "Your credit balance is too low"),
        failure(400, "This account is blocked", type="invalid_request_error"),
        503,
        HALF_AN_ANSWER,
    ],
)
def test_a_fault_of_every_post_stops_the_run_and_a_retry_ends_it(fault, corpus, monkeypatch):
    def from_the_third(request):
        return next(calls) >= 2 and fault

    calls = count()
    with provider(monkeypatch, "lab", failing(), from_the_third) as answered:
        log = run(corpus, max_connections=1)
        assert log.status == "error" and "run this again" in log.error.message
        assert len(answered) == 2 and next(calls) <= 2 + 4

        # Only refused posts are left.
        left = {f"p00{number}" for number in range(6)} - set(map(post_in, answered))
    with provider(monkeypatch, "lab", failing(**dict.fromkeys(left, 403))) as asked:
        (log,) = inspect_ai.eval_retry(log.location, **QUIET)
    assert log.status == "success" and {*unscored(log)} == {*map(post_in, asked)} == left


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (HALF_AN_ANSWER, "provider_fault"),
        (502, "provider_fault"),
        (402, "provider_fault"),
        (429, "provider_fault"),
        ((200, {"error": {"message": "No choices"}}), "provider_fault"),
        ((200, chat_completion("", "error")), "empty_response"),
    ],
)
def test_a_passing_fault_is_no_answer_and_a_retry_asks_again(fault, cause, corpus, monkeypatch):
    with provider(monkeypatch, "lab", failing(p001=fault, p002=403)):
        is_done, log = run_set(corpus)
    assert is_done and unscored(log) == ["p001", "p002"]
    assert results(log)["replies"][f"no_answer_{cause}"] == 1
    with provider(monkeypatch, "lab", failing()) as asked:
        for _ in range(2):
            is_done, log = run_set(corpus)
    assert is_done and unscored(log) == ["p002"] and [*map(post_in, asked)] == ["p001"]


@pytest.mark.parametrize("fault", [400, HALF_AN_ANSWER])
def test_a_failure_that_passes_at_once_costs_no_post(fault, corpus, monkeypatch):
    with provider(monkeypatch, "lab", lambda request: GOOD if asked[1:] else fault) as asked:
        log = run(corpus, max_connections=1)
    assert not unscored(log) and {len(sample.messages) for sample in log.samples} == {2}


def test_a_server_that_breaks_off_every_long_answer_stops_the_run(tmp_path, monkeypatch):
    corpus = made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(40))])
    with provider(monkeypatch, "lab", lambda request: HALF_AN_ANSWER) as asked:
        assert run(corpus, max_connections=2).status == "error" and len(asked) < 50


def test_credit_that_pays_only_for_short_requests_stops_the_run(corpus, monkeypatch):
    with provider(monkeypatch, "lab", lambda request: 402):
        log = run(corpus, max_connections=1)
    assert log.status == "error"
    with provider(monkeypatch, "lab", failing()):
        (log,) = inspect_ai.eval_retry(log.location, **QUIET)
    assert log.status == "success" and len(log.samples) == 6 and not unscored(log)


def test_half_an_answer_that_passed_the_token_limit_is_not_scored(corpus, monkeypatch):
    with provider(monkeypatch, "lab", failing(p001=HALF_AN_ANSWER)):
        assert unscored(run(corpus, token_limit=100)) == ["p001"]


@pytest.mark.parametrize("reason", [None, "eos_token"])
def test_a_servers_own_word_for_a_stop_is_no_fault(reason, corpus, monkeypatch):
    def every_request(request):
        return next(calls) and (200, chat_completion(GOOD, reason))

    calls = count(1)
    with provider(monkeypatch, "lab", failing(), every_request):
        assert not unscored(run(corpus, max_connections=1)) and next(calls) - 1 == 6 + 1


def test_a_pair_is_unscored_if_either_order_fails_and_pays_once(corpus, monkeypatch):
    def respond(request, is_mended=False):
        prompt = request["messages"][0]["content"]
        if "WON0 " in prompt:
            return 403
        if "WON1 " in prompt:
            orders.setdefault("first", prompt)
        is_second = "WON1 " in prompt and prompt != orders["first"]
        return HALF_AN_ANSWER if is_second and not is_mended else knowing(prompt)

    orders = {}
    with provider(monkeypatch, "lab", respond):
        log = run(corpus, "changed_view")
    assert unscored(log, "winner") == [PAIRS[0].id, PAIRS[1].id]
    causes = Counter(sample.scores["winner"].reason for sample in log.samples)
    assert causes["provider_refusal"] == causes["provider_fault"] == 1
    with provider(monkeypatch, "lab", lambda request: respond(request, True)) as asked:
        (log,) = inspect_ai.eval_retry(log.location, **QUIET)
    assert unscored(log, "winner") == [PAIRS[0].id] and len(asked) == 1
    assert results(log)["winner"]["accuracy"] == 1
