"""Turns records, in any order, into threads and pairs, and counts what each rule dropped."""

import heapq
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tom_cmv.corpus import cleaning
from tom_cmv.corpus.deltas import could_bear_on_a_delta
from tom_cmv.corpus.manifest import Tally
from tom_cmv.corpus.pairing import Pairing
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
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.rules import (
    CommentRule,
    PairRule,
    PostRule,
    are_unsettled,
    chronological,
    counts_towards_limit,
    is_gone,
    rank,
    rule_against_comment,
    rule_against_post,
)
from tom_cmv.corpus.spool import Spool

R = TypeVar("R", Submission, Comment)


class Selector:
    """Applies the rules to a source's records, and tallies its posts, comments and pairs."""

    def __init__(self, request: Request | None = None, checks_votes: bool = True) -> None:
        self._request = request or Request()
        self._checks_votes = checks_votes and not self._request.order_is_ranking
        self.posts, self.comments, self.pairs = (
            Tally(read=0, dropped=dict.fromkeys(map(str, rules), 0))
            for rules in (PostRule, CommentRule, PairRule)
        )
        self.kept_pairs = Spool[SelectedPair]()
        self.subreddits: set[str] = set()
        self.posts_towards_limit = 0
        self._last_post: Submission | None = None
        self._notes_revisits = False

    def select(self, records: Iterable[Record]) -> Spool[SelectedThread]:
        """Returns the threads that qualify, sorted by id, and fills `kept_pairs` on the way."""
        by_post = Spool(self._keyed(records))
        if limit := self._request.window.limit:
            self._find_last_post(by_post, limit)
        threads = Spool[SelectedThread]()
        for group in by_post.groups():
            posts = self._distinct(group, Submission)
            comments = self._distinct(group, Comment)
            candidates = [comment for comment in comments if not comment.pairs_only]
            given = [record for record in group if isinstance(record, GivenPair)]
            if not posts:
                self.comments.drop(CommentRule.NO_POST, len(candidates))
                self._keep_pairs(PairRule.POST_DROPPED for _ in given)
                continue
            post = self._as_archived(posts[0])
            title, body = cleaning.clean_text(post.title), cleaning.clean_body(post.body)
            cleaned = post._replace(title=title, body=body)
            rule = self._rule_against(post, title, body)
            if post.pairs_only:
                self.comments.drop(CommentRule.NO_POST, len(candidates))
            elif thread := self._thread(cleaned, rule, candidates):
                threads.add([(thread.id, thread)])
            pairing = Pairing(post, None if rule else cleaned, comments, self._request.strip_quotes)
            self._keep_pairs(pairing.pairs(given))
        return threads

    def _keyed(self, records: Iterable[Record]) -> Iterator[tuple[str, Record]]:
        for record in records:
            if isinstance(record, GivenPair):
                yield record.post_id, record
                continue
            if not record.pairs_only:
                self._tally_of(record).read += 1
            self.subreddits.add(record.subreddit)
            # Dropping other subreddits this early keeps a dump of all Reddit off the disk.
            if self._is_foreign(record):
                self._drop(record, PostRule.OTHER_SUBREDDIT)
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
            if self._request.window.holds(post.created_utc)
            and counts_towards_limit(post)
            and not self._is_foreign(post)
        )
        first = heapq.nsmallest(limit, counted, key=chronological)
        self.posts_towards_limit = len(first)
        self._last_post = first[-1] if len(first) == limit else None

    def _as_archived(self, post: Submission) -> Submission:
        """Marks a post as provisional if the archive never revisited it.

        A missing note of a second visit shows this only in a source whose other posts have one.
        """
        was_missed = self._notes_revisits and post.revisited is False
        return post._replace(provisional=True) if was_missed else post

    def _thread(
        self, post: Submission, rule: PostRule | None, comments: list[Comment]
    ) -> SelectedThread | None:
        replies = self._ranked_replies(post, comments)
        if rule := rule or self._rule_against_references(replies):
            self.posts.drop(rule)
            self.comments.drop(CommentRule.POST_DROPPED, len(replies))
            return None

        best = replies[:REFERENCES]
        extra = replies[REFERENCES : REFERENCES + EXTRA_REPLIES]
        self.comments.drop(CommentRule.LOW_RANK, len(replies) - len(best) - len(extra))
        return SelectedThread(
            id=post.id,
            title=post.title,
            body=post.body,
            created_utc=post.created_utc,
            references=[reply.body for reply in best],
            reference_ids=[reply.id for reply in best],
            reference_scores=[reply.score for reply in best],
            extra_replies=[reply.body for reply in extra],
            extra_ids=[reply.id for reply in extra],
            extra_scores=[reply.score for reply in extra],
        )

    def _keep_pairs(self, outcomes: Iterable[SelectedPair | PairRule]) -> None:
        for outcome in outcomes:
            self.pairs.read += 1
            if isinstance(outcome, PairRule):
                self.pairs.drop(outcome)
            else:
                self.kept_pairs.add([(outcome.id, outcome)])

    def _rule_against(self, post: Submission, title: str, body: str) -> PostRule | None:
        past_limit = self._last_post and chronological(post) > chronological(self._last_post)
        if past_limit or not self._request.window.holds(post.created_utc):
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
        return PostRule.UNSETTLED if self._checks_votes and are_unsettled(replies) else None

    def _ranked_replies(self, post: Submission, comments: list[Comment]) -> list[Comment]:
        replies = []
        for comment in comments:
            if rule := rule_against_comment(comment, post, not self._request.order_is_ranking):
                self.comments.drop(rule)
            elif text := cleaning.clean_reply(comment.body, self._request.strip_quotes):
                replies.append(comment._replace(body=text))
            else:
                self.comments.drop(CommentRule.EMPTY)
        return sorted(replies, key=rank)

    def _distinct(self, group: list[Record], kind: type[R]) -> list[R]:
        kept: dict[str, R] = {}
        for record in group:
            if not isinstance(record, kind):
                continue
            if self._is_foreign(record):
                self._drop(record, PostRule.OTHER_SUBREDDIT)
            elif twin := kept.get(record.id):
                dropped, preferred = sorted((twin, record), key=_precedence)
                kept[record.id] = preferred
                self._drop(dropped, PostRule.DUPLICATE)
            else:
                kept[record.id] = record
        return list(kept.values())

    def _is_foreign(self, record: Message) -> bool:
        """Returns whether a record is from another subreddit and must be dropped.

        Other subreddits are dropped only if the source also holds r/changemyview.
        """
        return record.subreddit not in ("", SUBREDDIT) and SUBREDDIT in self.subreddits

    def _drop(self, record: Message, rule: PostRule) -> None:
        if not record.pairs_only:  # Its pair is counted in its place.
            self._tally_of(record).drop(rule)

    def _tally_of(self, record: Message) -> Tally:
        return self.posts if isinstance(record, Submission) else self.comments


def _precedence(record: Message) -> tuple[bool, int, bool, bool, float, int, float, str]:
    """Returns a sort key for copies of one record, under which the copy to keep is greatest.

    A copy that is not just for a pair wins, and then the one fetched later. The other keys break
    ties, whatever the order of reading.
    """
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
