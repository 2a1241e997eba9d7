"""Inspect's OpenAI-compatible providers, against a loopback server."""

import json

import inspect_ai
import pytest
from inspect_ai.model import get_model

import tom_cmv
from tests.reports import report
from tests.runs import GOOD, results
from tests.support import REPLIES, SMALL_MODEL, chat_completion, loopback, numbered

THOUGHT = f"Replies:\n{numbered(['A draft that must not be scored.'] * 5)}"


def response(text):
    """As OpenAI's Responses API gives it."""
    thinking = {
        "type": "reasoning",
        "id": "r",
        "summary": [{"type": "summary_text", "text": THOUGHT}],
    }
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    return {
        "id": "1",
        "object": "response",
        "created_at": 0,
        "model": "model",
        "status": "completed",
        "output": [thinking, message | {"content": content}],
        "tools": [],
    }


def run_on(model, text=GOOD, finish_reason="stop", limit=1, **settings):
    requests = []

    def answer(request):
        if request.method == "GET":
            return 200, {}, {"object": "list", "data": [{"id": "model", "object": "model"}]}
        requests.append(json.loads(request.body))
        if request.path.endswith("/responses"):
            return 200, {}, response(text)
        return 200, {}, chat_completion(text, finish_reason, reasoning_content=THOUGHT)

    with loopback(answer) as address:
        (log,) = inspect_ai.eval(
            "tom_cmv/combined",
            model=get_model(model, base_url=f"{address}/v1", api_key="none", memoize=False),
            task_args={"dataset": "sample", "metrics": "rouge_l"},
            **{"limit": limit, "display": "none", "max_retries": 0, **settings},
        )
    assert log.status == "success", log.error
    return log, requests[-1]


@pytest.mark.parametrize("model", ["openai/gpt-4o", "vllm/model", "openai-api/local/model"])
def test_we_send_the_temperature_and_no_limit_and_never_score_thinking(model):
    log, request = run_on(model)
    assert request["temperature"] == 0.5 and not any("tokens" in key for key in request)
    assert log.samples[0].scores["rouge_l"].answer == numbered(REPLIES)
    assert "temperature_dropped" not in results(log)["replies"]
    only_thought, _ = run_on(f"{model}-mini", "", "length")  # vllm/ remembers a name's address
    assert only_thought.samples[0].scores["replies"].value == 0


def test_the_log_and_the_report_say_when_the_temperature_was_dropped(tmp_path):
    log, request = run_on("openai/gpt-5", limit=7)
    assert "temperature" not in request and results(log)["replies"]["temperature_dropped"] == 1
    (listed,) = report(tmp_path / "logs", "--quick", out=tmp_path / "out").study["logs"]
    assert listed["settings"]["temperature"] == "dropped by the provider"


@pytest.mark.parametrize(
    ("model", "settings", "limit"),
    [
        ("together/lab/plain", {}, 2048),
        ("together/lab/DeepSeek-R1-mine", {}, 16_384),
        ("together/lab/DeepSeek-R1-mine", {"max_tokens": 300}, 300),
    ],
)
def test_a_reasoning_model_gets_more_room_than_a_providers_small_default(model, settings, limit):
    assert run_on(model, **settings)[1]["max_tokens"] == limit


def test_scorers_leave_the_gpu_to_a_server_that_is_yet_to_start(caplog):
    def device(**task_args):
        (log,) = inspect_ai.eval(
            "tom_cmv/baseline",
            "vllm/lab/unstarted",
            task_args={"dataset": "sample", "metrics": "moverscore", **task_args},
            **{"limit": 1, "display": "none", "run_samples": False},
        )
        return log.eval.scorers[0].options["device"]

    assert device() == "cpu" and "Scoring on the CPU" in caplog.text
    assert device(device="auto") == "auto"


@pytest.mark.parametrize(("model_device", "scoring_device"), [("auto", "cpu"), ("cpu", None)])
def test_scorers_leave_mps_to_a_local_model(model_device, scoring_device, monkeypatch):
    import torch

    model = get_model(SMALL_MODEL, device=model_device, memoize=False)
    # The metric is loaded before MPS seems to be there, since nothing can be put on it here.
    tom_cmv.score(["a"], ["b"], "moverscore")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    (log,) = inspect_ai.eval(
        "tom_cmv/baseline",
        model,
        task_args={"dataset": "sample", "metrics": "moverscore"},
        **{"limit": 1, "display": "none", "run_samples": False},
    )
    assert log.eval.scorers[0].options.get("device") == scoring_device
