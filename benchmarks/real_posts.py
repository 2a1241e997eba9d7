"""Work to time: real posts, with real text as the replies."""

import random

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.metrics.scoring import Case


def real_cases(dataset: str, posts: int, rounds: int) -> list[list[Case]]:
    """Returns the cases of each round: the same posts, with new replies.

    Each reply is 50 words from any post's human replies.
    """
    chance, every_post = random.Random(0), open_corpus(dataset).posts
    texts = [text.split() for post in every_post for text in post.references]
    # The posts at evenly spaced ranks of length, so that a few stand for all.
    ranked = sorted(every_post, key=lambda post: len(" ".join(post.references)))
    chosen = [ranked[int((n + 0.5) * len(ranked) / posts)] for n in range(posts)]

    def reply() -> str:
        words = chance.choice([text for text in texts if len(text) > 70])
        return " ".join(words[chance.randrange(len(words) - 50) :][:50])

    return [
        [Case([reply() for _ in range(5)], p.references) for p in chosen] for _ in range(rounds)
    ]
