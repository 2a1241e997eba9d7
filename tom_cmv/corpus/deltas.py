"""Finds the deltas in a thread, and what DeltaBot made of each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tom_cmv.corpus.cleaning import passages_of, plain_text
from tom_cmv.corpus.records import Comment, Submission
from tom_cmv.corpus.rules import is_before, is_by_poster, is_gone, is_nobody
from tom_cmv.corpus.withdrawn import is_notice

DELTABOT = "deltabot"
_DELTA = re.compile(r"[∆Δ]|(?<![/#=])!(?i:delta)(?![^\W_])")
_DELTA_OR_ENTITY = re.compile(r"[∆Δ]|![dD]|&(?:amp;)*[#D]")
_QUOTED_LINE = re.compile(r"^[ \t*+-]*>.*", re.M)
# The moderators' award and their removal open alike, and only the award goes on to give a delta.
_AWARD = re.compile(r"\A\W*confirm|\bdelta awarded", re.I)
_REMOVAL = re.compile(r"\A\W*the moderators(?!.*delta awarded)|been removed", re.I | re.S)


class Delta(NamedTuple):
    """A comment in which the poster gave a delta, and whether the award stands."""

    comment: Comment
    stands: bool  # It is False if it was refused or withdrawn, or may have been.


def could_bear_on_a_delta(comment: Comment) -> bool:
    """Returns whether a comment's text may be needed to find or confirm a delta.

    The test is quick, and passes some comments that turn out not to matter.
    """
    body = comment.body
    has_sign = "∆" in body or "Δ" in body or "!" in body or "&" in body
    may_be_a_trace = _is_verdict(comment) or is_nobody(comment.author) or is_notice(body)
    return may_be_a_trace or (has_sign and bool(_DELTA_OR_ENTITY.search(body)))


def posters_deltas(post: Submission, comments: list[Comment]) -> Iterator[Delta]:
    """Yields each delta that the poster gave in answer to a comment, refused ones included."""
    verdicts = defaultdict(list)
    for comment in filter(_is_verdict, comments):
        verdicts[comment.parent_id].append(comment)
    lost_an_answer = _lost_an_answer(comments)
    for comment in comments:
        if comment.top_level or not is_by_poster(comment, post):
            continue
        # DeltaBot's verdict takes priority, since this copy of the text may predate an edit.
        if comment.id in verdicts:
            yield Delta(comment, stands=_is_upheld(verdicts[comment.id]))
        elif _has_delta(comment):
            yield Delta(comment, stands=not (is_gone(comment) or comment.id in lost_an_answer))


def possible_deltas(post: Submission, comments: list[Comment]) -> Iterator[Comment]:
    """Yields comments that may mark a poster's delta whose author, text or award is lost."""
    signed = {comment.id for comment in comments if not is_nobody(comment.author)}
    lost_an_answer = _lost_an_answer(comments)
    for c in comments:
        is_unsigned = c.parent_id not in signed if _is_verdict(c) else c.id not in signed
        is_in_doubt = is_by_poster(c, post) and (is_notice(c.body) or c.id in lost_an_answer)
        if is_in_doubt or (is_unsigned and (_is_verdict(c) or _has_delta(c))):
            yield c


def _lost_an_answer(comments: list[Comment]) -> set[str]:
    """Returns the ids of the comments that have a deleted answer with no known author.

    A deleted comment may lose its author too, so any such answer may have been DeltaBot's.
    """
    return {c.parent_id for c in comments if is_nobody(c.author) and is_gone(c)}


def _is_verdict(comment: Comment) -> bool:
    return comment.author.lower() == DELTABOT


def _is_upheld(verdicts: list[Comment]) -> bool:
    """Returns whether DeltaBot's answers hold an award that is later than every reversal.

    DeltaBot deletes its award if the delta is edited out, or if the moderators remove it.
    """
    reversals = [v for v in verdicts if is_gone(v) or _REMOVAL.search(v.body)]
    awards = [v for v in verdicts if v not in reversals and _AWARD.search(v.body)]
    return any(all(is_before(reversal, award) for reversal in reversals) for award in awards)


def _has_delta(comment: Comment) -> bool:
    if not could_bear_on_a_delta(comment):
        return False
    # An indent may mark the first line as code. The line put before it keeps that indent.
    text = plain_text(f".\n\n{comment.body}")
    # For DeltaBot a quotation ends with its line, where in Markdown it runs on to a blank one.
    return any(map(_DELTA.search, passages_of(_QUOTED_LINE.sub("", text)).said))
