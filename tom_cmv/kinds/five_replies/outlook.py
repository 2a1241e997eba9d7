"""What scoring will take and what a run can show, worked out before it starts."""

import math
from collections.abc import Iterable, Iterator, Sequence

from inspect_ai.log import EvalSpec

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.kinds.five_replies.catalogue import GRADED, chosen_metrics
from tom_cmv.kinds.five_replies.completion import Discussion
from tom_cmv.kinds.five_replies.parsing.lists import REPLIES
from tom_cmv.metrics.catalogue import METRICS, arguments_of, check_options
from tom_cmv.metrics.scoring import expected_seconds
from tom_cmv.report.estimator import errors_to_show
from tom_cmv.running.kind import LIKELY_READING_GAIN, MORE_ITEMS, Item, Outlook, Wanted
from tom_cmv.support.checkpoints import ROBERTA, Checkpoint
from tom_cmv.support.devices import chosen_device
from tom_cmv.support.progress import rounded_time
from tom_cmv.support.text import listed
from tom_cmv.support.workload import size_of

FEWEST_POSTS = 5  # With fewer, the smallest gain can be more than a score's whole range.
# The standard deviation, over posts, of a condition's gain on baseline. The first three are from
# the run in docs/results.md. That of same_point is what five replies give if each is a coin's toss.
SPREADS = {
    "rouge_l": 0.068,
    "bertscore": 0.30,
    "moverscore": 0.082,
    "same_point": math.sqrt(2 * 0.25 / 5),
}
READING_SPREAD = 0.156  # The same, for the reading gain of one capable model.
_TYPICAL_REPLY = "words " * 49


def forecast(spec: EvalSpec) -> str:
    named = {scorer.name.rpartition("/")[2]: scorer.options or {} for scorer in spec.scorers or []}
    scorers = {name: options for name, options in named.items() if name in METRICS}
    options = {key: value for options in scorers.values() for key, value in options.items()}
    ids = set(spec.dataset.sample_ids or [])
    posts = open_corpus(spec.task_args.get("dataset"), "posts").posts
    cases = [
        discussion.case for discussion in _typical(vars(post) for post in posts if post.id in ids)
    ]
    each, once = expected_seconds(scorers, options, cases)
    extra = f", and {rounded_time(once)} more, once, for new references" if once >= 60 else ""
    return f"Expected scoring time: {rounded_time(each * (spec.config.epochs or 1))} a task{extra}."


def outlook(posts: Sequence[Item], conditions: int, epochs: int, wanted: Wanted) -> Outlook:
    check_options(wanted.options, metrics := chosen_metrics(wanted.metrics))
    discussions, graded = _typical(posts), [GRADED[name] for name in metrics if name in GRADED]
    calls = [(text, m.answer_tokens) for m in graded for t in discussions for text in m.prompts(t)]
    names = [name for name in metrics if name in METRICS]
    each, once = expected_seconds(
        names, wanted.options, [discussion.case for discussion in discussions]
    )
    workloads = [w for n in names if (w := METRICS[n].workload(*arguments_of(n, wanted.options)))]

    time = f"{rounded_time(each * conditions * epochs + once)} on this machine"
    if once >= 60:
        time += f", of which {rounded_time(once)} is for references that later runs reuse"
    if graded:
        time += ", apart from the grader's calls"
    if workloads and (device := chosen_device(workloads[0].device)) != "cpu":
        time += (
            f". That is on {device}. If vllm or sglang starts its own server, scoring uses the "
            "CPU: try --device cpu"
        )
    missing = dict.fromkeys(_with_size(w.checkpoint) for w in workloads if not w.checkpoint.is_here)
    downloads = f"{listed(missing or ['nothing'])} for the run, apart from your model."
    if not ROBERTA.is_here:
        downloads += f" A report without --quick needs {_with_size(ROBERTA)}."
    return Outlook(calls, f"{time}.", downloads, [*_can_show(len(posts), conditions, metrics)])


def _typical(posts: Iterable[Item]) -> list[Discussion]:
    """Each with five different replies of the length that the prompt asks for."""
    return [
        Discussion.of(post, [f"{post['id']}.{n} {_TYPICAL_REPLY}" for n in range(REPLIES)])
        for post in posts
    ]


def _with_size(checkpoint: Checkpoint) -> str:
    size = size_of(checkpoint)
    about = f"about {size.megabytes:,} MB" if size and size.megabytes else None
    return f"{checkpoint.source} ({about or 'of unknown size, and timed as BERT-base'})"


def _can_show(posts: int, conditions: int, metrics: Sequence[str]) -> Iterator[str]:
    if posts < FEWEST_POSTS:
        yield f"With under {FEWEST_POSTS} posts, even a large gain may well be missed."
        return
    points = 100 * errors_to_show(posts - 1, max(1, conditions - 1)) / math.sqrt(posts)
    if gains := [f"{points * SPREADS[m]:.1f} points of {m}" for m in metrics if m in SPREADS]:
        yield (
            f"With {posts:,} posts, the smallest gain that would show four times in five is "
            f"about {listed(gains)}. A point is 0.01. This assumes one epoch, and how much "
            "gains vary between posts; the report gives the figure for your own run."
        )
    if "same_point" in metrics:
        gain = 100 * errors_to_show(posts - 1) * READING_SPREAD / math.sqrt(posts)
        text = f"A reading gain of {gain:.1f} points of same_point would show as often."
        yield f"{text} {MORE_ITEMS}" if gain > LIKELY_READING_GAIN else text
    if unknown := [name for name in metrics if name not in SPREADS]:
        yield f"We do not know what gain {listed(unknown)} can show. The report will say."
