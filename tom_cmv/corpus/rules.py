"""Which posts, comments and pairs count, and the names under which the others are counted."""

import re
from collections.abc import Sequence
from enum import StrEnum

from tom_cmv.corpus.records import Comment, Message, Submission
from tom_cmv.corpus.withdrawn import is_notice

RULES_VERSION = 4  # Raise it when cleaning or selection changes what a source gives.
SETTLED_AFTER = 86_400  # Most votes come within a day.
# No reply reaches this score within this many seconds. If a file shows one that did, its scores
# were updated after the time at which it says they were read.
_AT_ONCE, _CLEAR_SCORE = 300, 5


class PostRule(StrEnum):
    """Why a post was dropped. The values are the names under which the manifest counts it."""

    DUPLICATE = "duplicate"
    OTHER_SUBREDDIT = "in another subreddit"
    WINDOW = "outside the dates or past the limit"
    MODERATOR = "moderator or meta post"
    REMOVED = "deleted or removed"
    NOT_REVISITED = "archived before any removal could show"
    NOT_FETCHED = "its replies could not be fetched"
    EMPTY = "no title or no body"
    VIEW_LOST = "its view cannot be told from its edits"
    FEW_REPLIES = "fewer than five usable replies"
    UNSETTLED = "the votes had not settled"


class CommentRule(StrEnum):
    """Why a comment was not kept as one of a post's best replies."""

    DUPLICATE = "duplicate"
    OTHER_SUBREDDIT = "in another subreddit"
    NO_POST = "its post is not in the source"
    NESTED = "not top-level"
    REMOVED = "deleted or removed"
    BOT = "by a bot"
    MODERATOR = "by a moderator acting as one"
    POSTER = "by the poster"
    NO_SCORE = "no score"
    LOW_SCORE = "score of 0 or less"
    EMPTY = "no text"
    POST_DROPPED = "its post was dropped"
    LOW_RANK = "ranked below tenth"


class PairRule(StrEnum):
    """Why a delta, or a pair that the source names, gave no pair."""

    DUPLICATE = "duplicate"
    REFUSED = "the delta was refused or withdrawn"
    DEEP = "the delta was not for a top-level reply alone"
    UNUSABLE = "a reply is gone or is not a challenger's"
    NO_LOSER = "no answered reply to set against the winner"
    POST_DROPPED = "its post was dropped"
    NO_TEXT = "a reply cannot be told from its edits"
    SAME_TEXT = "the two replies are the same"
    SPEAKS_OF_DELTA = "speaks of a delta"
    QUOTES_EDIT = "quotes one of the poster's edits"
    STRUCK_OUT = "the post has struck-out text"


_REDDIT_ID = re.compile(r"[0-9a-z]+")
_META = r"(?:meta|mod(?:erator)?s?(?:[ -]?(?:post|announcement))?|announcement)"
_META_FLAIR = re.compile(rf"\b{_META}\b", re.I)
_META_TITLE = re.compile(rf"\[{_META}\]|^\W*(?:{_META}\s*(?:[:)]|- )|meta monday\b)", re.I)
# Sources give every closed account a name like these, so two of them are not one person.
_NOBODY = re.compile(
    r"|[\[(<].*[\])>]|[\W_]*(?:(?:user|account)[\W_]*)?"
    r"(?:deleted|removed|suspended|banned|closed|unknown|unavailable|anonymous|redacted)"
    r"[\W_]*(?:user|account|author)?[\W_]*"
)
# Matching every name that ends in "bot" would drop each Talbot and Abbot.
_BOT_NAME = re.compile(r"(?i:automoderator|deltabot|.*[_-]bot)\d*|.*[a-z\d]B(?:ot|OT)\d*")
_BOT_SIGNATURE = "i am a bot, and this action was performed automatically"
# Some sources do not mark moderators' comments, so their standard notices are matched too.
_MODERATOR_NOTICE = re.compile(
    r"[^\n]{0,60}?\byour (?:comment|submission|post) has been (?:automatically )?removed"
    r"(?: for breaking rule|:)|\W*note:\W*your thread has\W+not\W+been removed",
    re.I,
)


def rule_against_post(post: Submission) -> PostRule | None:
    """Returns the first rule that drops a post, or None.

    It checks only the rules that need neither cleaning nor the post's comments.
    """
    if post.by_moderator or _META_FLAIR.search(post.flair) or _META_TITLE.search(post.title):
        return PostRule.MODERATOR
    if is_gone(post):
        return PostRule.REMOVED
    if post.replies_failed:
        return PostRule.NOT_FETCHED
    return PostRule.NOT_REVISITED if post.provisional else None


def counts_towards_limit(post: Submission) -> bool:
    """Returns whether a post counts towards the number of posts that was asked for.

    The paper's listing showed no removed posts, and a provisional one may have been removed.
    """
    return not (is_gone(post) or post.provisional)


def rule_against_comment(
    comment: Comment, post: Submission, needs_score: bool
) -> CommentRule | None:
    """Returns the first rule that keeps a comment from being a reference, or None."""
    if rule := rule_against_reply(comment, post):
        return rule
    if comment.score is None:
        return CommentRule.NO_SCORE if needs_score else None
    return CommentRule.LOW_SCORE if comment.score <= 0 else None


def rule_against_reply(comment: Comment, post: Submission) -> CommentRule | None:
    """Returns the first rule that drops a reply whatever its score, or None.

    References share these rules with the replies of a pair, for which votes do not count.
    """
    author = comment.author.lower()
    if not comment.top_level:
        return CommentRule.NESTED
    if is_gone(comment):
        return CommentRule.REMOVED
    if _BOT_NAME.fullmatch(comment.author) or _BOT_SIGNATURE in comment.body.lower():
        return CommentRule.BOT
    if comment.by_moderator or author.endswith("-modteam") or _MODERATOR_NOTICE.match(comment.body):
        return CommentRule.MODERATOR
    return CommentRule.POSTER if is_by_poster(comment, post) else None


def is_by_poster(comment: Comment, post: Submission) -> bool:
    """Returns whether a comment is marked as the poster's, or has the post's known author."""
    author = comment.author.lower()
    return comment.by_poster or (author == post.author.lower() and not is_nobody(author))


def is_nobody(author: str) -> bool:
    """Returns whether an author's name is empty or a placeholder such as "[deleted]"."""
    return bool(_NOBODY.fullmatch(author.lower()))


def is_gone(record: Message) -> bool:
    """Returns whether a post or comment was deleted, removed or overwritten."""
    if isinstance(record, Submission) and (
        is_notice(record.title) or record.flair.lower().startswith("removed")
    ):
        return True
    return record.removed or is_notice(record.body)


def chronological(record: Message) -> tuple[float, int, str]:
    """Returns a sort key that orders records by date, with undated ones last.

    Ties go by id, read as the base-36 number that it is.
    """
    created = float("inf") if record.created_utc is None else record.created_utc
    return created, len(record.id), record.id


def is_before(first: Comment, second: Comment) -> bool:
    """Returns whether `first` was written before `second`, or False if the order is unknown."""
    if first.created_utc is not None and second.created_utc is not None:
        return chronological(first) < chronological(second)
    # Reddit's ids count upwards in base 36, so they give the order where there are no dates.
    are_reddits = _REDDIT_ID.fullmatch(first.id) and _REDDIT_ID.fullmatch(second.id)
    return bool(are_reddits) and (len(first.id), first.id) < (len(second.id), second.id)


def rank(comment: Comment) -> tuple[int, bool, int, float, int, str]:
    """Returns a sort key that puts the reply with the highest score first.

    Ties go to a real score over a placeholder, then by listed position, then to the earlier reply.
    """
    return -(comment.score or 0), comment.provisional, comment.position, *chronological(comment)


def seconds_until_read(created_utc: int | None, retrieved_utc: int | None) -> int | None:
    """Returns a record's age when the source read it, or None if the two times do not show it."""
    if created_utc is None or retrieved_utc is None or retrieved_utc < created_utc:
        return None
    return retrieved_utc - created_utc


def are_unsettled(replies: Sequence[Comment]) -> bool:
    """Returns whether no reply has gained a vote, or most were read before their votes were in."""
    if not any((reply.score or 0) > 1 for reply in replies):
        return True
    scores_are_newer = any(
        _was_read_within(_AT_ONCE, reply) and (reply.score or 0) >= _CLEAR_SCORE
        for reply in replies
    )
    early = sum(
        reply.provisional or (_was_read_within(SETTLED_AFTER, reply) and not scores_are_newer)
        for reply in replies
    )
    return early > len(replies) / 2


def _was_read_within(seconds: int, reply: Comment) -> bool:
    age = seconds_until_read(reply.created_utc, reply.retrieved_utc)
    return age is not None and age < seconds
