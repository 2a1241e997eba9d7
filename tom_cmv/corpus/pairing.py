"""Matches the replies that won a post's deltas with replies that did not."""

import re
from collections.abc import Iterator
from functools import partial

from tom_cmv.corpus.cleaning import clean_paired_reply, clean_text, passages_of, without_boilerplate
from tom_cmv.corpus.deltas import Delta, possible_deltas, posters_deltas
from tom_cmv.corpus.edits import opens_with_edit
from tom_cmv.corpus.records import Comment, GivenPair, SelectedPair, Submission, pair_id
from tom_cmv.corpus.rules import (
    PairRule,
    chronological,
    is_before,
    is_by_poster,
    is_nobody,
    rule_against_reply,
)

_SPEAKS_OF_DELTA = re.compile(r"[∆Δ]|(?<![a-z])(?i:delta)")
_STRUCK_OUT = re.compile(r"(?<!~)~~(?!~).+?~~", re.S)
_IN_QUOTATION_MARKS = re.compile(r'["“]([^"“”]+)["”]')
_SHORTEST_QUOTATION = 3  # words
_TELLING_RUN = 6  # This many words in a row show where a quotation comes from.


class Pairing:
    """Makes the pairs of one post from its comments."""

    def __init__(
        self,
        post: Submission,
        cleaned: Submission | None,
        comments: list[Comment],
        strip_quotes: bool,
    ) -> None:
        """Takes the post as it was posted and as cleaned, and its comments at every depth.

        `cleaned` is None if the post was dropped, and then its pairs are only counted.
        """
        self._post = post
        self._cleaned = cleaned
        self._comments = comments
        self._text = partial(clean_paired_reply, strip_quotes=strip_quotes)
        self._by_id = {comment.id: comment for comment in comments}
        self._matches: list[set[str]] = []

    def pairs(self, given: list[GivenPair]) -> Iterator[SelectedPair | PairRule]:
        """Yields a pair, or the rule that drops it, for each given pair and each poster's delta."""
        yield from map(self._as_given, sorted(given))
        deltas = list(posters_deltas(self._post, self._comments))
        losers = self._losers(deltas) if deltas else []
        # An earlier delta has fewer replies to choose from, so it chooses first.
        for delta in sorted(deltas, key=lambda delta: chronological(delta.comment)):
            yield self._from_delta(delta, losers)

    def _as_given(self, pair: GivenPair) -> SelectedPair | PairRule:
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

    def _from_delta(self, delta: Delta, losers: list[Comment]) -> SelectedPair | PairRule:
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
        # Without dates, the ids show the order only if they put the winner before its own delta.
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

    def _matched(self, winner: Comment, loser: Comment) -> SelectedPair | PairRule:
        self._matches.append({winner.id, loser.id})
        if not self._cleaned:
            return PairRule.POST_DROPPED
        pair = SelectedPair(
            id=pair_id(self._post.id, winner.id, loser.id),
            post_id=self._post.id,
            title=self._cleaned.title,
            body=self._cleaned.body,
            created_utc=self._post.created_utc,
            winner=self._text(winner.body),
            loser=self._text(loser.body),
            winner_id=winner.id,
            loser_id=loser.id,
        )
        if not (pair.winner and pair.loser):
            return PairRule.NO_TEXT
        if pair.winner == pair.loser:
            return PairRule.SAME_TEXT
        return _give_away(pair, self._post.body) or pair

    def _losers(self, deltas: list[Delta]) -> list[Comment]:
        """Returns the usable replies that the poster answered and that led to no delta.

        A refused delta makes no winner, but a reply that drew one did not lose either.
        """
        awards = [*(d.comment for d in deltas), *possible_deltas(self._post, self._comments)]
        persuasive = {ancestor for award in awards for ancestor in self._ancestors(award)}
        answered = {c.parent_id for c in self._comments if is_by_poster(c, self._post)}
        return [
            reply
            for reply in self._comments
            if reply.id in answered
            and reply.id not in persuasive
            and not rule_against_reply(reply, self._post)
            and self._text(reply.body)
        ]

    def _ancestors(self, comment: Comment) -> set[str]:
        ids: set[str] = set()
        while (parent := self._by_id.get(comment.parent_id)) and parent.id not in ids:
            ids.add(parent.id)
            comment = parent
        return ids

    def _length(self, reply: Comment) -> int:
        return len(self._text(reply.body).split())


def _give_away(pair: SelectedPair, body_as_posted: str) -> PairRule | None:
    """Returns the first rule under which a pair's text may show which reply won, or None."""
    if any(map(_SPEAKS_OF_DELTA.search, (pair.title, pair.body, pair.winner, pair.loser))):
        return PairRule.SPEAKS_OF_DELTA
    with_edits = _spaced(without_boilerplate(clean_text(body_as_posted)))
    view = _spaced(f"{pair.title}\n\n{pair.body}")
    if any(_quotes_an_edit(reply, with_edits, view) for reply in (pair.winner, pair.loser)):
        return PairRule.QUOTES_EDIT
    return PairRule.STRUCK_OUT if _STRUCK_OUT.search(pair.body) else None


def _quotes_an_edit(reply: str, with_edits: str, view: str) -> bool:
    said, quoted = passages_of(reply)
    # A quoted label is enough, because an archive may hold the post as it was before the edit.
    if any(map(opens_with_edit, quoted)):
        return True
    for quotation in quoted + _IN_QUOTATION_MARKS.findall("\n".join(said)):
        words = _words(quotation)
        if len(words) < _SHORTEST_QUOTATION:
            continue
        for start in range(max(1, len(words) - _TELLING_RUN + 1)):
            run = f" {' '.join(words[start : start + _TELLING_RUN])} "
            if run in with_edits and run not in view:
                return True
    return False


def _spaced(markdown: str) -> str:
    """Returns the words that a reader sees, and so can quote, with a space on each side of each."""
    said, quoted = passages_of(markdown)
    return f" {' '.join(_words(' '.join(said + quoted)))} "


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
