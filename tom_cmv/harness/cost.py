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
    """The estimated calls and tokens of one model in a run."""

    calls: int
    tokens_in: int
    tokens_out: int

    def text(self, price: Price | None) -> str:
        """Describes the calls and tokens in a sentence, with their cost if there is a price."""
        tokens = f"about {_rough(self.tokens_in)} tokens in and {_rough(self.tokens_out)} out"
        text = f"{counted(self.calls, 'call')}, {tokens}"
        return f"{text}, costing {money(self.cost(price))}." if price else f"{text}."

    def cost(self, price: Price) -> float:
        """Computes what the tokens cost, in the currency of the price."""
        return (self.tokens_in * price[0] + self.tokens_out * price[1]) / 1e6


def with_typical_states(corpus: Corpus) -> Corpus:
    """Returns a copy of the corpus in which every row has the states of one sample post.

    That gives prompts of about the right length without running the classifiers.
    """
    sample = open_corpus("sample")
    states = {name: getattr(sample.posts[0], name) for name in STATES}
    return Corpus(
        corpus.manifest.model_copy(update={"classifiers": sample.manifest.classifiers}),
        [replace(post, **states) for post in corpus.posts],
        [replace(pair, **states) for pair in corpus.pairs],
    )


def money(amount: float) -> str:
    """Formats an approximate amount, with no currency, as "about 1.25" or "under 0.01"."""
    return "under 0.01" if 0 < amount < 0.01 else f"about {amount:,.2f}"


def usage_of(calls: Sequence[tuple[str, int]], times: int) -> Usage:
    """Estimates the usage of making each of these calls `times` times.

    Each call is a prompt, and the length of its answer in tokens.
    """
    read = sum(len(prompt.encode()) / BYTES_PER_TOKEN + TOKENS_AROUND_PROMPT for prompt, _ in calls)
    written = sum(answer_tokens for _, answer_tokens in calls)
    return Usage(len(calls) * times, round(read * times), written * times)


def _rough(tokens: int) -> str:
    """Formats a count to three significant figures."""
    rounded = float(f"{tokens:.3g}")
    return f"{rounded:,.0f}"
