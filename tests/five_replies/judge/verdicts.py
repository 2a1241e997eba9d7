"""A scripted judge of reasoning_correctness."""

import json
from contextlib import contextmanager

from inspect_ai.model import get_model

from tests.calls.provider import provider
from tests.runs import evaluate, output
from tests.support import REPLIES, numbered

JUDGE, GRADER = "reasoning_correctness", "openai-api/judge/model"


@contextmanager
def grader_server(monkeypatch, judge):
    """`judge(reply)` gives the grader's answer, or an HTTP status. Yields the replies asked."""
    asked = []

    def answer(request):
        prompt = request["messages"][0]["content"]
        reply = json.loads(prompt[prompt.index("{") : prompt.rindex("}") + 1])["reply"]
        asked.append(reply)
        return judge(reply)

    with provider(monkeypatch, "judge", answer):
        yield asked


def judged(monkeypatch, judge, replies=REPLIES):
    with grader_server(monkeypatch, judge):
        (log,) = evaluate(
            metrics=JUDGE,
            outputs=lambda *_: output(f"Replies:\n{numbered(replies)}"),
            settings={"model_roles": {"grader": get_model(GRADER, memoize=False)}},
        )
    assert log.status == "success"
    return log, log.samples[0].scores[JUDGE]
