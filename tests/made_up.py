"""A corpus of made-up threads, and scripted models whose scores on it can be set."""

import random
import re
from dataclasses import fields

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from tests.support import numbered
from tom_cmv.corpus.manifest import Provenance, Tally
from tom_cmv.corpus.records import Pair, Post
from tom_cmv.corpus.store import Contents, write_corpus

STATES = [("positive", "joy"), ("negative", "anger"), ("neutral", "neutral")]


def reference(post_id, rank):
    """Ten numbers that no other reference has. They are few tokens, which keeps tests quick."""
    return " ".join(str(50 * int(post_id[1:]) + 10 * rank + place) for place in range(10))


def post(number, **changes):
    key = f"p{number:03}"
    sentiment, emotion = STATES[number % 3]
    defaults = {
        "id": key,
        "title": f"CMV: Thread {key} is right",
        "body": f"The body of {key}.",
        "created_utc": 1_706_800_000 + 86_400 * number,
        "references": [reference(key, rank) for rank in range(5)],
        "reference_ids": [f"{key}c{rank}" for rank in range(5)],
        "reference_scores": [9, 8, 7, 6, 5],
        "extra_replies": [reference(key, 0)] if number % 2 else [],
        "sentiment": sentiment,
        "title_emotion": emotion,
        "body_emotion": emotion,
        "emotion_phrases": [f"feeling{key}"],
        "intent": "oos",
        "intent_phrases": [f"aim{key}"],
    }
    return Post(**defaults | changes)


def make_corpus(folder, posts, pairs=(), classifiers=None):
    classifiers = {"emotion": "one@1", "intent": "two@2"} if classifiers is None else classifiers
    tally = Tally(read=len(posts), dropped={})
    provenance = Provenance(source="made up", rules={"version": 1}, posts=tally, comments=tally)
    write_corpus(folder, Contents(posts, pairs, provenance, []), classifiers)
    return folder


def copying(words, seed=0):
    """Each reply has about `words` of one reference's ten, and so a ROUGE-L of a tenth of that."""

    def write(post_id):
        chance = random.Random(f"{seed}{post_id}")
        replies = []
        for rank in range(5):
            kept = reference(post_id, rank).split()[: words + chance.randint(-1, 1)]
            replies.append(" ".join([*kept, *["other"] * (10 - len(kept))]))
        return f"Replies:\n{numbered(replies)}"

    return write


def evaluate(corpus, logs, condition, write, model="model", task_args=None, **settings):
    """`write(post id)` gives the completion."""

    def answer(messages, *_):
        text = write(re.search(r"Thread (p\d+)", messages[-1].text)[1])
        output = ModelOutput.from_content(model, text)
        output.usage = ModelUsage(input_tokens=7, output_tokens=3, total_tokens=10)
        return output

    (log,) = inspect_ai.eval(
        f"tom_cmv/{condition}",
        model=get_model(f"mockllm/{model}", custom_outputs=answer),
        task_args={"dataset": str(corpus), "metrics": "rouge_l", **(task_args or {})},
        **{"log_dir": str(logs), "display": "none", "log_realtime": False, **settings},
    )
    return log


def pair(number, winner_words, loser_words, post_number=None):
    """The winner starts with WON and the loser with LOST, so that a script can know them."""
    thread = vars(post(number if post_number is None else post_number))
    shared = {field.name: thread[field.name] for field in fields(Pair) if field.name in thread}
    sides = {
        "id": f"{thread['id']}_{number:03}",
        "post_id": thread["id"],
        "winner": " ".join([f"WON{number}", *["word"] * (winner_words - 1)]),
        "loser": " ".join([f"LOST{number}", *["word"] * (loser_words - 1)]),
        "winner_id": f"a{number}",
        "loser_id": f"b{number}",
    }
    return Pair(**shared | sides)
