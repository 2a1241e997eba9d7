"""What a run will take and what it can show, worked out before it starts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from tom_cmv.choices.balance import cell_of
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.records import Post
from tom_cmv.corpus.store import Corpus
from tom_cmv.harness.exchange.prompts import Prompt
from tom_cmv.metrics.catalogue import METRICS, arguments_of
from tom_cmv.metrics.scoring import expected_seconds
from tom_cmv.replies.catalogue import GRADED
from tom_cmv.replies.scoring_time import typical_cases
from tom_cmv.report.document import listed
from tom_cmv.report.power import SPREADS, smallest_gain, smallest_lead, what_pairs_can_show
from tom_cmv.states.reader import MentalStates
from tom_cmv.support.checkpoints import ROBERTA, Checkpoint
from tom_cmv.support.devices import chosen_device
from tom_cmv.support.progress import rounded_time
from tom_cmv.support.workload import Workload, size_of

BYTES_PER_TOKEN = 4.3  # Of English prose, by the tokenizers of today's models.
TOKENS_AROUND_PROMPT = 20  # A chat template adds about so many.
FEWEST_POSTS = 5  # With fewer, the smallest gain can be more than a score's whole range.
ANSWER_TOKENS = {"five_replies": 450, "changed_view": 200}

Price = tuple[float, float]  # For a million tokens in, and a million out.


class Usage(NamedTuple):
    calls: int
    tokens_in: int
    tokens_out: int

    def described(self, price: Price | None) -> str:
        text = (
            f"{self.calls:,} call{'s' * (self.calls != 1)}, about {_rough(self.tokens_in)} tokens "
            f"in and {_rough(self.tokens_out)} out"
        )
        return f"{text}, costing {money(self.cost(price))}." if price else f"{text}."

    def cost(self, price: Price) -> float:
        return (self.tokens_in * price[0] + self.tokens_out * price[1]) / 1e6


@dataclass(frozen=True)
class PlannedRun:
    prompts: Sequence[Prompt]  # Those of every condition, for one epoch.
    posts: Sequence[Post]  # A run of changed_view has none.
    conditions: int
    epochs: int
    metrics: Sequence[str]
    options: Mapping[str, Any]

    def model_usage(self, answer_tokens: int) -> Usage:
        return _usage([(prompt.text, answer_tokens) for prompt in self.prompts], self.epochs)

    def grader_usage(self, answer_tokens: int | None) -> Usage:
        graded = [GRADED[name] for name in self.metrics if name in GRADED]
        cases = typical_cases(self.posts)
        calls = [
            (prompt, answer_tokens or metric.answer_tokens)
            for metric in graded
            for case in cases
            for prompt in metric.prompts(case)
        ]
        return _usage(calls, self.conditions * self.epochs)

    def scoring_time(self) -> str:
        names = [name for name in self.metrics if name in METRICS]
        each, once = expected_seconds(names, self.options, typical_cases(self.posts))
        text = f"{rounded_time(each * self.conditions * self.epochs + once)} on this machine"
        if once >= 60:
            text += f", of which {rounded_time(once)} is for references that later runs reuse"
        if len(names) < len(self.metrics):
            text += ", apart from the grader's calls"
        device = next((chosen_device(workload.device) for workload in self._workloads()), "cpu")
        if device != "cpu":
            text += (
                f". That is on {device}. If vllm or sglang starts its own server, scoring uses "
                "the CPU: try --device cpu"
            )
        return f"{text}."

    def downloads(self) -> str:
        checkpoints = dict.fromkeys(workload.checkpoint for workload in self._workloads())
        missing = [_with_size(c) for c in checkpoints if not c.is_here]
        text = f"{listed(missing) if missing else 'nothing'} for the run, apart from your model."
        if self.posts and not ROBERTA.is_here:
            text += f" A report without --quick needs {_with_size(ROBERTA)}."
        return text

    def _workloads(self) -> Iterator[Workload]:
        for name in (name for name in self.metrics if name in METRICS):
            if workload := METRICS[name].workload(*arguments_of(name, self.options)):
                yield workload

    def what_it_can_show(self) -> Iterator[str]:
        if not self.posts:
            pairs = {prompt.sample.id: prompt.sample.metadata or {} for prompt in self.prompts}
            lead = smallest_lead([cell_of(pair) for pair in pairs.values()])
            yield what_pairs_can_show(lead, len(pairs), len(pairs))
            return
        posts, tests = len(self.posts), max(1, self.conditions - 1)
        if posts < FEWEST_POSTS:
            yield f"With under {FEWEST_POSTS} posts, even a large gain may well be missed."
            return
        if gains := [
            f"{smallest_gain(SPREADS[name], posts, tests):.1f} points of {name}"
            for name in self.metrics
            if name in SPREADS
        ]:
            yield (
                f"With {posts:,} posts, the smallest gain that would show four times in five is "
                f"about {listed(gains)}. A point is 0.01. This assumes one epoch, and how much "
                "gains vary between posts; the report gives the figure for your own run."
            )
        if unknown := [name for name in self.metrics if name not in SPREADS]:
            yield f"We do not know what gain {listed(unknown)} can show. The report will say."


def with_typical_states(corpus: Corpus) -> Corpus:
    """Every post gets the states of one sample post, to give prompts of about the right length."""
    sample = open_corpus("sample")
    states = {field.name: getattr(sample.posts[0], field.name) for field in fields(MentalStates)}
    return Corpus(
        corpus.manifest.model_copy(update={"classifiers": sample.manifest.classifiers}),
        [replace(post, **states) for post in corpus.posts],
        [replace(pair, **states) for pair in corpus.pairs],
    )


def money(amount: float) -> str:
    return "under 0.01" if 0 < amount < 0.01 else f"about {amount:,.2f}"


def _usage(calls: Sequence[tuple[str, int]], times: int) -> Usage:
    """A call is a prompt, and the length of its answer."""
    read = sum(len(prompt.encode()) / BYTES_PER_TOKEN + TOKENS_AROUND_PROMPT for prompt, _ in calls)
    return Usage(len(calls) * times, round(read * times), sum(n for _, n in calls) * times)


def _rough(tokens: int) -> str:
    return f"{float(f'{tokens:.3g}'):,.0f}"


def _with_size(checkpoint: Checkpoint) -> str:
    size = size_of(checkpoint)
    about = f"about {size.megabytes:,} MB" if size and size.megabytes else None
    return f"{checkpoint.source} ({about or 'of unknown size, and timed as BERT-base'})"
