"""Scripted models for changed_view, and pairs whose lengths lean as real ones do."""

import json
import random
import re

import inspect_ai
from inspect_ai.model import get_model

from tests.made_up import pair
from tests.runs import output
from tests.support import succeed, write_lines

# The longer reply wins twice as often. One pair ties, and two pairs share each post.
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


def many_pairs(count):
    chance = random.Random(0)
    return [pair(number, chance.randint(20, 60), chance.randint(20, 60)) for number in range(count)]


def number_in(prompt):
    return int(re.search(r"WON(\d+)", prompt)[1])


def right_on(is_right):
    """A model that picks the winner where `is_right(pair's number, has the post)`."""

    def choose(prompt):
        winner_is_first = replies_in(prompt)[0].startswith("WON")
        verdict = is_right(number_in(prompt), "The body of" in prompt)
        return "I cannot say." if verdict is None else f"ANSWER: {'BA'[verdict == winner_is_first]}"

    return choose


def answer_from_a_file(corpus, model, choose, conditions="baseline", limit=10**6):
    """This is far quicker than a run."""
    asked = ("--task", "changed_view", "--conditions", conditions, "--limit", limit)
    prompts = map(json.loads, succeed("prompts", "--dataset", corpus, *asked).splitlines())
    answers = [{"id": p["id"], "completion": choose(p["prompt"])} for p in prompts]
    file = write_lines(corpus.parent / f"{model}.jsonl", answers)
    succeed("score", file, "--dataset", corpus, "--model", f"lab/{model}")
