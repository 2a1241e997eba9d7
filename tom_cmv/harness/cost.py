"""What a run's calls will cost, worked out before it starts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.store import Corpus
from tom_cmv.prompts.conditions import STATES
from tom_cmv.support.text import counted

BYTES_PER_TOKEN = 4.3  # Of English prose, by the tokenizers of today's models.
TOKENS_AROUND_PROMPT = 20  # A chat template adds about so many.

Price = tuple[float, float]  # For a million tokens in, and a million out.


class Usage(NamedTuple):
    calls: int
    tokens_in: int
    tokens_out: int

    def text(self, price: Price | None) -> str:
        tokens = f"about {_rough(self.tokens_in)} tokens in and {_rough(self.tokens_out)} out"
        text = f"{counted(self.calls, 'call')}, {tokens}"
        return f"{text}, costing {money(self.cost(price))}." if price else f"{text}."

    def cost(self, price: Price) -> float:
        return (self.tokens_in * price[0] + self.tokens_out * price[1]) / 1e6


def with_typical_states(corpus: Corpus) -> Corpus:
    """Every post gets the states of one sample post, to give prompts of about the right length."""
    sample = open_corpus("sample")
    states = {name: getattr(sample.posts[0], name) for name in STATES}
    return Corpus(
        corpus.manifest.model_copy(update={"classifiers": sample.manifest.classifiers}),
        [replace(post, **states) for post in corpus.posts],
        [replace(pair, **states) for pair in corpus.pairs],
    )


def money(amount: float) -> str:
    return "under 0.01" if 0 < amount < 0.01 else f"about {amount:,.2f}"


def usage_of(calls: Sequence[tuple[str, int]], times: int) -> Usage:
    """A call is a prompt, and the length of its answer."""
    read = sum(len(prompt.encode()) / BYTES_PER_TOKEN + TOKENS_AROUND_PROMPT for prompt, _ in calls)
    return Usage(len(calls) * times, round(read * times), sum(n for _, n in calls) * times)


def _rough(tokens: int) -> str:
    return f"{float(f'{tokens:.3g}'):,.0f}"
