"""What scoring will take and what a run can show, worked out before it starts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tom_cmv.five_replies.catalogue import GRADED, chosen_metrics
from tom_cmv.five_replies.completion import typical_discussions
from tom_cmv.metrics.catalogue import METRICS, arguments_of, check_options
from tom_cmv.metrics.scoring import expected_seconds
from tom_cmv.pair_choice.balance import rule_lines, what_gain_can_show, what_pairs_can_show
from tom_cmv.prompts.conditions import LIKELY_READING_GAIN, MORE_ITEMS
from tom_cmv.prompts.kind import Item
from tom_cmv.statistics import mde_multiplier
from tom_cmv.support.checkpoints import ROBERTA, Checkpoint
from tom_cmv.support.devices import chosen_device
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import rounded_time
from tom_cmv.support.text import listed
from tom_cmv.support.workload import size_of

FEWEST_POSTS = 5  # With fewer, the smallest gain can be more than a score's whole range.
# The standard deviation, over posts, of a condition's gain on baseline. The first three are from
# the run in docs/reports.md. That of same_point takes each of five replies to be a fair coin toss.
SPREADS = {
    "rouge_l": 0.068,
    "bertscore": 0.30,
    "moverscore": 0.082,
    "same_point": math.sqrt(2 * 0.25 / 5),
}
READING_SPREAD = 0.156  # The same, for the reading gain of one capable model.


class RunEstimate(NamedTuple):
    """What `tom-cmv estimate` says of a run, beside the model's own calls."""

    answer_tokens: int  # Each of the model's answers is taken to be this long.
    what_it_can_show: Sequence[str]
    grader_calls: Sequence[tuple[str, int]] = ()  # Each is a prompt and its answer's tokens.
    scoring_time: str = "under a minute on this machine."
    downloads: str = "nothing for the run, apart from your model."


def estimate_pairs(
    pairs: Sequence[Item], typed_metrics: str | None, options: Mapping[str, Any]
) -> RunEstimate:
    """Estimates what a changed_view run on these pairs can show. It refuses any metrics."""
    if typed_metrics is not None:
        raise TomCmvError("changed_view has a right answer, and no metrics. Leave out --metrics.")
    check_options(options, [])
    weights = [pair["weight"] for pair in pairs]
    can_show = [what_pairs_can_show(weights), what_gain_can_show(weights), *rule_lines(pairs)]
    return RunEstimate(answer_tokens=200, what_it_can_show=can_show)


def estimate_replies(
    posts: Sequence[Item],
    typed_metrics: str | None,
    options: Mapping[str, Any],
    conditions: int,
    epochs: int,
) -> RunEstimate:
    """Estimates a five-replies run's grader calls, scoring time, downloads and power."""
    metrics = chosen_metrics(typed_metrics)
    check_options(options, metrics)
    discussions = typical_discussions(posts)
    graded = [GRADED[name] for name in metrics if name in GRADED]
    calls = [
        (text, metric.answer_tokens)
        for metric in graded
        for discussion in discussions
        for text in metric.prompts(discussion)
    ]
    names = [name for name in metrics if name in METRICS]
    each, once = expected_seconds(names, options, [discussion.case for discussion in discussions])
    workloads = []
    for name in names:
        if workload := METRICS[name].workload(*arguments_of(name, options)):
            workloads.append(workload)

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
        downloads += f" A report with --emotions needs {_with_size(ROBERTA)}."
    return RunEstimate(
        answer_tokens=450,
        what_it_can_show=list(_can_show(len(posts), conditions, metrics)),
        grader_calls=calls,
        scoring_time=f"{time}.",
        downloads=downloads,
    )


def _with_size(checkpoint: Checkpoint) -> str:
    size = size_of(checkpoint)
    about = f"about {size.megabytes:,} MB" if size and size.megabytes else None
    return f"{checkpoint.source} ({about or 'of unknown size, and timed as BERT-base'})"


def _can_show(posts: int, conditions: int, metrics: Sequence[str]) -> Iterator[str]:
    """Yields sentences on the minimum detectable effect of each metric, at 80% power."""
    if posts < FEWEST_POSTS:
        yield f"With under {FEWEST_POSTS} posts, even a large gain may well be missed."
        return
    points = 100 * mde_multiplier(posts - 1, max(1, conditions - 1)) / math.sqrt(posts)
    if gains := [f"{points * SPREADS[m]:.1f} points of {m}" for m in metrics if m in SPREADS]:
        yield (
            f"With {posts:,} posts, the smallest gain that would show four times in five is "
            f"about {listed(gains)}. A point is 0.01. This assumes one epoch, and how much "
            "gains vary between posts; the report gives the figure for your own run."
        )
    if "same_point" in metrics:
        gain = 100 * mde_multiplier(posts - 1) * READING_SPREAD / math.sqrt(posts)
        text = f"A reading gain of {gain:.1f} points of same_point would show as often."
        yield f"{text} {MORE_ITEMS}" if gain > LIKELY_READING_GAIN else text
    if unknown := [name for name in metrics if name not in SPREADS]:
        yield f"We do not know what gain {listed(unknown)} can show. The report will say."
