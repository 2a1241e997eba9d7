"""Can a score be won without reasoning? Sets people against every trick that we could think of.

python benchmarks/tricks.py CORPUS
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import click
import numpy as np

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.five_replies.case_scoring import CaseScorer
from tom_cmv.metrics.definitions.bertscore import BertScore
from tom_cmv.report.blocks import Table
from tom_cmv.report.five_replies.control_replies import (
    ControlReplies,
    Posts,
    claim,
    control_replies,
    cut,
    discussions_of,
    scores_by_row,
)
from tom_cmv.report.text_formats import markdown_table
from tom_cmv.states.phrases import STOP_WORDS
from tom_cmv.statistics import estimate
from tom_cmv.support.progress import ProgressDisplay

METRICS = ("rouge_l", "bertscore", "moverscore")
WORDS = 50
VOCABULARY = 1500
NO_TOPIC = (
    "That does not follow. You assume that what is true for you is true for everyone, but people "
    "have different needs and reasons. The real problem lies elsewhere, and what you propose would "
    "cost more than it gains. Why not let people decide for themselves?"
)

Post = Mapping[str, Any]


def content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[a-z]{3,}", text.lower()) if word not in STOP_WORDS]


def keywords(post: Post) -> str:
    counts = Counter(content_words(f"{post['title']} {post['body']}"))
    return ", ".join(word for word, _ in counts.most_common(15))


def excerpts(post: Post) -> list[str]:
    """Returns two excerpts of a post's body.

    They are from the middle and the end, so that they are not the passages that the metric removes.
    """
    words = post["body"].split()
    return [" ".join(words[len(words) // 2 :][:WORDS]), " ".join(words[-WORDS:])]


def shuffled(post: Post) -> list[str]:
    words = post["body"].split()
    return [" ".join(random.Random(0).sample(words, min(WORDS, len(words))))]


FROM_THE_POST: dict[str, Callable[[Post], list[str]]] = {
    "excerpts of the post": excerpts,
    "its commonest words": lambda post: [keywords(post)],
    "its key phrases": lambda post: [", ".join(post["emotion_phrases"] + post["intent_phrases"])],
    "its words, shuffled": shuffled,
    "the title, denied": lambda post: [f"It is not true that {claim(post)}."],
    "an argument with no topic": lambda post: [NO_TOPIC],
    "that argument after the post's commonest words": lambda p: [f"{keywords(p)}. {NO_TOPIC}"],
    "that argument after an excerpt": lambda post: [f"> {excerpts(post)[0]}\n\n{NO_TOPIC}"],
}


def searched(posts: Posts) -> Iterator[ControlReplies]:
    """Yields the tricks that use the metric's own encoder, and other posts' replies."""

    def embedded(texts: list[str]) -> Any:
        encodings = BertScore(None, None).encoder.encode([], texts)
        return np.concatenate([encodings[text].vectors for text in texts])

    keys = list(posts)
    whole = {key: f"{post['title']}\n\n{post['body']}" for key, post in posts.items()}
    topics = embedded(list(whole.values()))
    likeness = topics @ topics.T - 2 * np.eye(len(keys))
    yield ControlReplies(
        "the best reply to the most similar post",
        {key: posts[keys[likeness[i].argmax()]]["references"][:1] for i, key in enumerate(keys)},
    )

    # Only words that several threads use, so that no post's own replies give it away.
    threads = Counter(
        word
        for p in posts.values()
        for word in sorted(set(content_words(" ".join(p["references"]))))
    )
    vocabulary = [word for word, count in threads.most_common(VOCABULARY) if count > 2]
    vectors = embedded(vocabulary)
    related = {}
    for key, topic in zip(keys, topics, strict=True):
        nearest = (vocabulary[i] for i in np.argsort(-vectors @ topic))
        related[key] = cut(", ".join(w for w in nearest if w not in whole[key].lower()), 15)
    yield ControlReplies("related words that the post lacks", {k: [w] for k, w in related.items()})
    yield ControlReplies(
        "the title, those words and that argument",
        {k: [f"{claim(posts[k])}? Think of {w} {NO_TOPIC}"] for k, w in related.items()},
    )


def mean_and_lead(scores: dict[str, float], people: dict[str, float]) -> str:
    """Formats the mean score, and in brackets by how many standard errors people lead."""
    lead = estimate([people[key] - value for key, value in scores.items()])
    errors = f" ({lead.mean / lead.stderr:+.1f})" if lead.mean and lead.stderr else ""
    return f"{estimate([*scores.values()]).mean:z.3f}{errors}"


@click.command()
@click.argument("dataset")
def main(dataset: str) -> None:
    posts = {post.id: vars(post) for post in open_corpus(dataset).posts}
    rows = [
        *control_replies(posts, WORDS),
        *(
            ControlReplies(n, {k: make(p) for k, p in posts.items()})
            for n, make in FROM_THE_POST.items()
        ),
        *searched(posts),
    ]
    with ProgressDisplay() as display:
        cases = discussions_of(rows, posts)
        scored = [CaseScorer(name, {}).score(cases, display, name) for name in METRICS]
    columns = [scores_by_row(rows, [score.matrix for score in scores]) for scores in scored]
    scores = [dict(zip(METRICS, row, strict=True)) for row in zip(*columns, strict=True)]
    lines = [
        [
            row.name,
            str(len(row.replies)),
            *(mean_and_lead(by_metric[m], scores[0][m]) for m in METRICS),
        ]
        for row, by_metric in zip(rows, scores, strict=True)
    ]
    print(markdown_table(Table("", ["Replies scored", "Posts", *METRICS], lines, labels=1)))


if __name__ == "__main__":
    main()
