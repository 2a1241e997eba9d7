"""Scripted models for changed_view, and pairs whose lengths lean as real ones do."""

import re

import inspect_ai
from inspect_ai.model import get_model

from tests.made_up import pair
from tests.runs import output

# In each band the longer reply wins twice as often. One pair ties, and two pairs share each post.
LENGTHS = [(a, b) for n in (22, 26, 35, 60) for a, b in ((n, 20), (n, 20), (20, n))] + [(20, 20)]
PAIRS = [pair(number, *words, post_number=number // 2) for number, words in enumerate(LENGTHS)]


def replies_in(prompt):
    return re.findall(r"<reply_[ab]>\n(.*?)\n</reply_[ab]>", prompt, re.S)


def knowing(prompt):
    return f"It is clear.\nANSWER: {'A' if replies_in(prompt)[0].startswith('WON') else 'B'}"


def longer(prompt):
    first, second = (len(reply.split()) for reply in replies_in(prompt))
    return f"ANSWER: {'A' if first >= second else 'B'}"


def ask(corpus, choose, model="model", task="tom_cmv/changed_view", settings=None, **task_args):
    def answer(messages, *_):
        said = choose(messages[-1].text)
        return output(said) if isinstance(said, str) else said

    logs = inspect_ai.eval(
        task,
        get_model(f"mockllm/{model}", custom_outputs=answer),
        task_args={"dataset": str(corpus), **task_args},
        **{"display": "none", "log_realtime": False, **(settings or {})},
    )
    return logs[0] if len(logs) == 1 else logs


def erratic(prompt):
    return [knowing(prompt), "ANSWER: A", "No idea.", "ANSWER: B"][sum(prompt.encode()[::7]) % 4]
