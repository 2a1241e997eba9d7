"""A provider on a loopback server. It checks a schema as OpenAI's strict mode does."""

import json
from contextlib import contextmanager
from pathlib import Path

from inspect_ai.model import get_model
from tenacity import wait_exponential

from tests.support import chat_completion, loopback

_LINES = Path(__file__).with_name("provider_errors.jsonl").read_text("utf-8").splitlines()
ERRORS = {case["name"]: (case["status"], case["body"]) for case in map(json.loads, _LINES)}
HALF_AN_ANSWER = ERRORS.pop("OpenRouter, failed half way")


def failure(status, message="Not like that", **details):
    return status, {"error": {"message": message, **details}}


def hurried(name, times=1000):
    """A model whose waits between retries are Inspect's, but so many times shorter."""
    model = get_model(f"openai-api/{name}", memoize=False)
    model.api.retry_wait = lambda: wait_exponential(multiplier=3 / times)
    return model


def is_strict(schema):
    properties = schema.get("properties", {})
    is_closed = schema.get("additionalProperties") is False
    if schema["type"] == "object" and not (is_closed and {*schema["required"]} == {*properties}):
        return False
    inner = [*properties.values(), *([schema["items"]] if schema["type"] == "array" else [])]
    return all(map(is_strict, inner))


@contextmanager
def provider(monkeypatch, name, respond, fault=lambda request: None):
    """Serves `openai-api/NAME/...`, and yields the requests that reached `respond`.

    `respond(request)` gives a text, a status, or a status and a body. `fault` may give one too, and
    sees every request first.
    """
    requests = []

    def reply(request):
        form = request.get("response_format", {}).get("json_schema", {})
        if form.get("strict") and not is_strict(form["schema"]):
            return failure(400, "Invalid schema for response_format")
        if said := fault(request):
            return said
        requests.append(request)
        return respond(request)

    def answer(call):
        said = reply(json.loads(call.body))
        if isinstance(said, str):
            said = 200, chat_completion(said)
        status, body = failure(said) if isinstance(said, int) else said
        return status, {"x-should-retry": "false"}, body

    with loopback(answer) as address:
        monkeypatch.setenv(f"{name.upper()}_BASE_URL", address)
        monkeypatch.setenv(f"{name.upper()}_API_KEY", "none")
        yield requests
