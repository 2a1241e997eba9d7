"""Matches the replies that won a post's deltas with replies that did not."""

from collections.abc import Iterator
from typing import NamedTuple

from tom_cmv.corpus import cleaning
from tom_cmv.corpus.deltas import Delta, posters_deltas, unsigned_deltas
from tom_cmv.corpus.give_aways import rule_against_pair
from tom_cmv.corpus.records import Comment, GivenPair, SelectedPair, Submission, pair_id
from tom_cmv.corpus.rules import (
    PairRule,
    chronological,
    is_before,
    is_by_poster,
    is_nobody,
    rule_against_reply,
)


class Match(NamedTuple):
    winner: Comment
    loser: Comment


class Pairing:
    def __init__(self, post: Submission, comments: list[Comment], strip_quotes: bool) -> None:
        self._post, self._comments, self._strip_quotes = post, comments, strip_quotes
        self._by_id = {comment.id: comment for comment in comments}
        self._matches: list[set[str]] = []

    def matches(self, given: list[GivenPair]) -> Iterator[Match | PairRule]:
        """For each given pair and each of the poster's deltas, a match or why there is none."""
        yield from map(self._as_given, sorted(given))
        deltas = list(posters_deltas(self._post, self._comments))
        losers = self._losers(deltas) if deltas else []
        # An earlier delta has fewer replies to choose from, so it chooses first.
        for delta in sorted(deltas, key=lambda delta: chronological(delta.comment)):
            yield self._from_delta(delta, losers)

    def pair(self, match: Match, title: str, body: str) -> SelectedPair | PairRule:
        """`title` and `body` are the post's, cleaned."""
        pair = SelectedPair(
            id=pair_id(self._post.id, match.winner.id, match.loser.id),
            post_id=self._post.id,
            title=title,
            body=body,
            created_utc=self._post.created_utc,
            winner=self._text(match.winner),
            loser=self._text(match.loser),
            winner_id=match.winner.id,
            loser_id=match.loser.id,
        )
        if not (pair.winner and pair.loser):
            return PairRule.NO_TEXT
        if pair.winner == pair.loser:
            return PairRule.SAME_TEXT
        return rule_against_pair(pair, self._post.body) or pair

    def _as_given(self, pair: GivenPair) -> Match | PairRule:
        if not pair.won_at_once:
            return PairRule.DEEP
        if {pair.winner_id, pair.loser_id} in self._matches:
            return PairRule.DUPLICATE
        winner, loser = self._by_id.get(pair.winner_id), self._by_id.get(pair.loser_id)
        if not (winner and loser) or any(
            rule_against_reply(reply, self._post) for reply in (winner, loser)
        ):
            return PairRule.UNUSABLE
        return self._matched(winner, loser)

    def _from_delta(self, delta: Delta, losers: list[Comment]) -> Match | PairRule:
        if not delta.stands:
            return PairRule.REFUSED
        winner = self._by_id.get(delta.comment.parent_id)
        if winner and not winner.top_level:
            return PairRule.DEEP
        if not winner or rule_against_reply(winner, self._post):
            return PairRule.UNUSABLE
        paired = {reply_id for match in self._matches for reply_id in match}
        if winner.id in paired:
            return PairRule.DUPLICATE
        if not (length := self._length(winner)):
            return PairRule.NO_TEXT
        # Ids that do not put a reply before the answer to it say nothing of the order.
        has_order = delta.comment.created_utc is not None or is_before(winner, delta.comment)
        rivals = [
            reply
            for reply in losers
            if reply.id not in paired
            and (is_nobody(reply.author) or reply.author.lower() != winner.author.lower())
            and (is_before(reply, delta.comment) or not has_order)
        ]
        if not rivals:
            return PairRule.NO_LOSER
        nearest = min(rivals, key=lambda r: (abs(self._length(r) - length), chronological(r)))
        return self._matched(winner, nearest)

    def _matched(self, winner: Comment, loser: Comment) -> Match:
        self._matches.append({winner.id, loser.id})
        return Match(winner, loser)

    def _losers(self, deltas: list[Delta]) -> list[Comment]:
        """A refused delta makes no winner, but a reply that drew one did not lose either."""
        awards = [delta.comment for delta in deltas] + unsigned_deltas(self._comments)
        persuasive = {ancestor for award in awards for ancestor in self._ancestors(award)}
        answered = {c.parent_id for c in self._comments if is_by_poster(c, self._post)}
        return [
            reply
            for reply in self._comments
            if reply.id in answered
            and reply.id not in persuasive
            and not rule_against_reply(reply, self._post)
            and self._text(reply)
        ]

    def _ancestors(self, comment: Comment) -> set[str]:
        ids: set[str] = set()
        while (parent := self._by_id.get(comment.parent_id)) and parent.id not in ids:
            ids.add(parent.id)
            comment = parent
        return ids

    def _text(self, reply: Comment) -> str:
        return cleaning.clean_paired_reply(reply.body, self._strip_quotes)

    def _length(self, reply: Comment) -> int:
        return len(self._text(reply).split())
