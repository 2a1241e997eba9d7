"""Says how long a task's scoring should take."""

from collections.abc import Iterable

from inspect_ai.log import EvalSpec

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.records import Post
from tom_cmv.metrics.base import PostText
from tom_cmv.metrics.catalogue import METRICS
from tom_cmv.metrics.scoring import Case, expected_seconds
from tom_cmv.replies.parsing.lists import REPLIES
from tom_cmv.support.progress import rounded_time

_TYPICAL_REPLY = "words " * 49


def forecast(spec: EvalSpec) -> str:
    named = {scorer.name.rpartition("/")[2]: scorer.options or {} for scorer in spec.scorers or []}
    scorers = {name: options for name, options in named.items() if name in METRICS}
    options = {key: value for options in scorers.values() for key, value in options.items()}
    ids = set(spec.dataset.sample_ids or [])
    corpus = open_corpus(spec.task_args.get("dataset"), "posts")
    posts = (post for post in corpus.posts if post.id in ids)
    each, once = expected_seconds(scorers, options, typical_cases(posts))
    epochs = spec.config.epochs or 1
    extra = f", and {rounded_time(once)} more, once, for new references" if once >= 60 else ""
    return f"Expected scoring time: {rounded_time(each * epochs)} a task{extra}."


def typical_cases(posts: Iterable[Post]) -> list[Case]:
    """Each with five different replies of the length that the prompt asks for."""
    return [
        Case(
            [f"{post.id}.{n} {_TYPICAL_REPLY}" for n in range(REPLIES)],
            post.references,
            PostText(post.title, post.body),
        )
        for post in posts
    ]
