"""Runs a task on the sample corpus with a scripted model, and reads its log."""

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from tests.support import REPLIES, numbered

CONDITIONS = ["baseline", "sentiment", "emotion", "intent", "combined"]


GOOD = f"1. They dislike fares.\n2. Cost matters.\n\nReplies:\n{numbered(REPLIES)}"


def output(text=GOOD, stop_reason="stop", tokens=50):
    made = ModelOutput.from_content("mockllm/model", text, stop_reason=stop_reason)
    made.usage = ModelUsage(input_tokens=1, output_tokens=tokens, total_tokens=tokens + 1)
    return made


def evaluate(task="tom_cmv/combined", outputs=None, settings=None, **task_args):
    model = get_model("mockllm/model", custom_outputs=outputs or (lambda *_: output()))
    logs = inspect_ai.eval(
        task,
        model=model,
        task_args={"dataset": "sample", "metrics": "rouge_l", **task_args},
        **{"limit": 1, "display": "none", **(settings or {})},
    )
    assert [log.status for log in logs] == ["success"] * len(logs)
    return logs


def prompt(log):
    return log.samples[0].messages[0].text


def results(log):
    return {s.name: {k: m.value for k, m in s.metrics.items()} for s in log.results.scores}
