"""Turns records, in any order, into threads and pairs, and counts what each rule dropped."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from tom_cmv.corpus import cleaning
from tom_cmv.corpus.deltas import could_bear_on_a_delta
from tom_cmv.corpus.pairing import Match, Pairing
from tom_cmv.corpus.records import (
    EXTRA_REPLIES,
    REFERENCES,
    SUBREDDIT,
    Comment,
    GivenPair,
    Message,
    Record,
    SelectedPair,
    SelectedThread,
    Submission,
)
from tom_cmv.corpus.rules import (
    CommentRule,
    PairRule,
    PostRule,
    chronological,
    counts_towards_limit,
    is_gone,
    rank,
    rule_against_comment,
    rule_against_post,
)
from tom_cmv.corpus.spool import Spool
from tom_cmv.corpus.votes import are_unsettled
from tom_cmv.corpus.window import Window

R = TypeVar("R", Submission, Comment)


@dataclass
class Count:
    read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)


class Selector:
    def __init__(
        self,
        window: Window | None = None,
        strip_quotes: bool = False,
        needs_scores: bool = True,
        checks_votes: bool = True,
    ) -> None:
        self.checks_votes = checks_votes and needs_scores
        self.window = window or Window()
        self.strip_quotes, self.needs_scores = strip_quotes, needs_scores
        self.posts, self.comments, self.pairs = Count(), Count(), Count()
        self.kept_pairs = Spool[SelectedPair]()
        self.subreddits: set[str] = set()
        self.posts_towards_limit = 0
        self._last_post: Submission | None = None
        self._notes_revisits = False

    def select(self, records: Iterable[Record]) -> Spool[SelectedThread]:
        """The threads that qualify, sorted by id. It fills `kept_pairs` on the way."""
        by_post = Spool(self._keyed(records))
        if self.window.limit:
            self._find_last_post(by_post, self.window.limit)
        threads = Spool[SelectedThread]()
        for group in by_post.groups():
            posts, comments = self._distinct(group, Submission), self._distinct(group, Comment)
            post = self._as_archived(posts[0]) if posts else None
            if thread := self._thread(post, [c for c in comments if not c.pairs_only]):
                threads.add([(thread.id, thread)])
            given = [record for record in group if isinstance(record, GivenPair)]
            if paired := self._pairs(post, comments, given):
                self.kept_pairs.add((pair.id, pair) for pair in paired)
        return threads

    def _keyed(self, records: Iterable[Record]) -> Iterator[tuple[str, Record]]:
        for record in records:
            if isinstance(record, GivenPair):
                yield record.post_id, record
                continue
            self._count_of(record).read += 1
            self.subreddits.add(record.subreddit)
            # Dropping other subreddits this early keeps a dump of all Reddit off the disk.
            if self._is_foreign(record):
                self._count_of(record).dropped[PostRule.OTHER_SUBREDDIT] += 1
            elif isinstance(record, Submission):
                self._notes_revisits |= bool(record.revisited)
                yield record.id, record
            elif record.top_level or could_bear_on_a_delta(record):
                yield record.post_id, record
            else:  # Only its author and its place matter, so its text need not be stored.
                yield record.post_id, record._replace(body="")

    def _find_last_post(self, by_post: Spool[Record], limit: int) -> None:
        copies_by_post = (
            [r for r in group if isinstance(r, Submission)] for group in by_post.groups()
        )
        posts = (
            self._as_archived(max(copies, key=_precedence)) for copies in copies_by_post if copies
        )
        counted = (
            post
            for post in posts
            if self.window.holds(post.created_utc)
            and counts_towards_limit(post)
            and not self._is_foreign(post)
        )
        first = heapq.nsmallest(limit, counted, key=chronological)
        self.posts_towards_limit = len(first)
        self._last_post = first[-1] if len(first) == limit else None

    def _as_archived(self, post: Submission) -> Submission:
        """A missing note of a second visit tells only in a source whose other posts have one."""
        was_missed = self._notes_revisits and post.revisited is False
        return post._replace(provisional=True) if was_missed else post

    def _thread(self, post: Submission | None, comments: list[Comment]) -> SelectedThread | None:
        if post is None or post.pairs_only:
            self.comments.dropped[CommentRule.NO_POST] += len(comments)
            return None

        replies = self._ranked_replies(post, comments)
        title, body = cleaning.clean_text(post.title), cleaning.clean_body(post.body)
        if rule := self._rule_against(post, title, body) or self._rule_against_references(replies):
            self.posts.dropped[rule] += 1
            self.comments.dropped[CommentRule.POST_DROPPED] += len(replies)
            return None

        best, extra = replies[:REFERENCES], replies[REFERENCES : REFERENCES + EXTRA_REPLIES]
        self.comments.dropped[CommentRule.LOW_RANK] += len(replies) - len(best) - len(extra)
        return SelectedThread(
            id=post.id,
            title=title,
            body=body,
            created_utc=post.created_utc,
            references=[reply.body for reply in best],
            reference_ids=[reply.id for reply in best],
            reference_scores=[reply.score for reply in best],
            extra_replies=[reply.body for reply in extra],
            extra_ids=[reply.id for reply in extra],
            extra_scores=[reply.score for reply in extra],
        )

    def _pairs(
        self, post: Submission | None, comments: list[Comment], given: list[GivenPair]
    ) -> list[SelectedPair]:
        outcomes: list[SelectedPair | PairRule] = [PairRule.POST_DROPPED] * len(given)
        if post:
            pairing = Pairing(post, comments, self.strip_quotes)
            outcomes = [
                self._pair(pairing, post, match) if isinstance(match, Match) else match
                for match in pairing.matches(given)
            ]
        self.pairs.read += len(outcomes)
        self.pairs.dropped.update(rule for rule in outcomes if isinstance(rule, PairRule))
        return [pair for pair in outcomes if isinstance(pair, SelectedPair)]

    def _pair(self, pairing: Pairing, post: Submission, match: Match) -> SelectedPair | PairRule:
        title, body = cleaning.clean_text(post.title), cleaning.clean_body(post.body)
        if self._rule_against(post, title, body):
            return PairRule.POST_DROPPED
        return pairing.pair(match, title, body)

    def _rule_against(self, post: Submission, title: str, body: str) -> PostRule | None:
        past_limit = self._last_post and chronological(post) > chronological(self._last_post)
        if past_limit or not self.window.holds(post.created_utc):
            return PostRule.WINDOW
        # A removal notice may stand above the moderators' footer, which hides it until cleaning.
        if rule := rule_against_post(post) or rule_against_post(post._replace(body=body)):
            return rule
        if not (title and body):
            had_body = cleaning.without_boilerplate(cleaning.clean_text(post.body))
            return PostRule.VIEW_LOST if title and had_body else PostRule.EMPTY
        return None

    def _rule_against_references(self, replies: list[Comment]) -> PostRule | None:
        if len(replies) < REFERENCES:
            return PostRule.FEW_REPLIES
        return PostRule.UNSETTLED if self.checks_votes and are_unsettled(replies) else None

    def _ranked_replies(self, post: Submission, comments: list[Comment]) -> list[Comment]:
        replies = []
        for comment in comments:
            if rule := rule_against_comment(comment, post, self.needs_scores):
                self.comments.dropped[rule] += 1
            elif text := cleaning.clean_reply(comment.body, self.strip_quotes):
                replies.append(comment._replace(body=text))
            else:
                self.comments.dropped[CommentRule.EMPTY] += 1
        return sorted(replies, key=rank)

    def _distinct(self, group: list[Record], kind: type[R]) -> list[R]:
        kept: dict[str, R] = {}
        for record in group:
            if not isinstance(record, kind):
                continue
            if self._is_foreign(record):
                self._count_of(record).dropped[PostRule.OTHER_SUBREDDIT] += 1
            elif twin := kept.get(record.id):
                dropped, kept[record.id] = sorted((twin, record), key=_precedence)
                self._count_of(dropped).dropped[PostRule.DUPLICATE] += 1
            else:
                kept[record.id] = record
        return list(kept.values())

    def _is_foreign(self, record: Message) -> bool:
        """Other subreddits are dropped only if the source also holds r/changemyview."""
        return record.subreddit not in ("", SUBREDDIT) and SUBREDDIT in self.subreddits

    def _count_of(self, record: Message) -> Count:
        if record.pairs_only:  # Its pair is counted in its place.
            return Count()
        return self.posts if isinstance(record, Submission) else self.comments


def _precedence(record: Message) -> tuple[bool, int, bool, bool, float, int, float, str]:
    """The copy fetched later wins. The other keys break ties, whatever the order of reading."""
    score, position = (record.score, record.position) if isinstance(record, Comment) else (None, 0)
    return (
        not record.pairs_only,
        record.retrieved_utc or 0,
        is_gone(record),
        not record.provisional,
        float("-inf") if score is None else score,
        -position,
        -chronological(record)[0],
        repr(record),
    )
