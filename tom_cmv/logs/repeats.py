"""Chooses, post by post, among runs of one model under one condition."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tom_cmv.logs.records import Completion, Run
from tom_cmv.support.progress import Reporter


class _Claim(NamedTuple):
    """A run's claim to a post. The first field that differs decides, and no score's value does."""

    is_scored: bool
    epochs: int
    metrics: int
    has_text: bool
    posts: int
    recency: int


_REASONS = (
    "has scores for them",
    "has more epochs",
    "has more metrics",
    "is a log",
    "has more posts",
    "is the latest",
)


def answered_posts(run: Run) -> int:
    return len({completion.post_id for completion in run.completions if not completion.failed})


def without_repeats(runs: Sequence[Run], reporter: Reporter) -> list[Run]:
    """The runs, each cut down to the posts for which it is the fullest."""
    if len(runs) == 1:
        return list(runs)
    oldest_first = sorted(runs, key=lambda run: (run.created, run.modified))
    claims = [_claims(run, recency) for recency, run in enumerate(oldest_first)]
    best: dict[str, _Claim] = {}
    for by_post in claims:
        best |= {post: max(claim, best.get(post, claim)) for post, claim in by_post.items()}

    kept = []
    for run, by_post in reversed(list(zip(oldest_first, claims, strict=True))):
        losses = Counter(
            (oldest_first[best[post].recency].path, _reason(best[post], claim))
            for post, claim in by_post.items()
            if claim != best[post]
        )
        if losses:
            _say_what_is_left_out(run, losses, reporter)
        if posts := {key: post for key, post in run.posts.items() if by_post[key] == best[key]}:
            completions = [c for c in run.completions if c.post_id in posts]
            kept.append(replace(run, posts=posts, completions=completions))
    return kept


def _claims(run: Run, recency: int) -> dict[str, _Claim]:
    answers: defaultdict[str, list[Completion]] = defaultdict(list)
    for completion in run.completions:
        if not completion.failed:
            answers[completion.post_id].append(completion)
    claims, posts = {}, len(answers)
    for post in run.posts:
        metrics = {m for c in answers[post] for m in c.scores if c.value(m) is not None}
        claims[post] = _Claim(
            bool(metrics), len(answers[post]), len(metrics), run.has_text, posts, recency
        )
    return claims


def _reason(winner: _Claim, loser: _Claim) -> str:
    return next(why for why, a, b in zip(_REASONS, winner, loser, strict=True) if a != b)


def _say_what_is_left_out(run: Run, losses: Counter[tuple[str, str]], reporter: Reporter) -> None:
    rivals = " and ".join(f"{path}, which {reason}" for path, reason in losses)
    if losses.total() == len(run.posts):
        reporter.notice(f"Passed over {run.path}: it repeats {rivals}.")
    else:
        reporter.notice(
            f"Left out {losses.total():,} of the {len(run.posts):,} posts of {run.path}: they "
            f"repeat {rivals}."
        )
