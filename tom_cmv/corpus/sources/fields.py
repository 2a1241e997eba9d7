"""Reads the two records from Reddit's field names. Every reader ends here."""

import re
from collections.abc import Mapping
from typing import Any

from tom_cmv.corpus.records import Comment, Submission
from tom_cmv.corpus.rules import SETTLED_AFTER, seconds_until_read
from tom_cmv.corpus.sources.values import bare_id, flag, is_blank, number, timestamp, whole_number
from tom_cmv.tabular.damage import DamagedRecordError

Fields = Mapping[str, Any]

_VISITS = ("updated_utc", "retrieved_on", "retrieved_utc")  # The later visit comes first.
# From 1 May 2024, Arctic Shift marks a post that it never revisited only by leaving out `_meta`.
UNMARKED_SINCE = 1_714_521_600
NEVER_REVISITED = "no_2nd_retrieval"
# A scraped page puts marks around a user's name, as in "[OP] u/name" or "name OP • 2y ago".
_MARK = re.compile(
    r"""
      (?<!\S) (?: [\[(] \w+ [\])] | OP(?!\S) )    # a tag before or after the name
    | \[ \w+ \] \Z                               # one that is joined to its end
    | • .*                                       # the date
    """,
    re.X,
)
_NAME_PREFIX = re.compile(r"\A(?:/?u/|@)")
# This matches "OP" as a word of its own, as in "name OP", "[OP] name" or "name (OP)".
_POSTERS_MARK = re.compile(
    r"""
    (?<![^\s\[(])    # at the start, or after a space or an opening bracket
    OP
    (?![^\s\])])     # at the end, or before a space or a closing bracket
    """,
    re.X,
)


def submission_from(fields: Fields) -> Submission:
    """Builds a post from fields that have Reddit's names, or raises DamagedRecordError."""
    shared = _shared(fields)
    return Submission(
        title=_text(fields, "title"),
        body=_text(fields, "selftext"),
        flair=_text(fields, "link_flair_text").strip(),
        by_moderator=_is_distinguished(fields),
        revisited=_revisited(fields, shared["created_utc"], shared["retrieved_utc"]),
        **shared,
    )


def comment_from(fields: Fields, post_id: str | None = None, nested: bool = False) -> Comment:
    """Builds a comment from fields that have Reddit's names, or raises DamagedRecordError.

    `post_id` and `nested` say where the comment stood in its file, in case its fields do not.
    """
    parent = _text(fields, "parent_id").strip()
    if post_id is None:
        link = fields.get("link_id")
        if is_blank(link) and parent.startswith("t3_"):
            link = parent
        post_id = bare_id(link, "post id")
    parent_id = "" if is_blank(parent) else bare_id(fields["parent_id"], "parent id")
    answers_post = parent.startswith("t3_") or (
        parent_id in ("", post_id) and not parent.startswith("t1_")
    )
    score = whole_number(fields.get("score", fields.get("ups")))
    shared = _shared(fields)
    # Reddit gives 1 in place of a hidden score. Some dumps keep the flag beside the real one.
    shared["provisional"] |= flag(fields.get("score_hidden")) and score in (0, 1)
    is_marked_as_poster = bool(_POSTERS_MARK.search(str(fields.get("author"))))
    return Comment(
        post_id=post_id,
        top_level=answers_post and not nested,
        parent_id="" if answers_post else parent_id,
        body=_text(fields, "body"),
        score=score,
        by_poster=flag(fields.get("is_submitter")) or is_marked_as_poster,
        # Only moderators can pin a comment, and some sources keep no other sign of them.
        by_moderator=_is_distinguished(fields) or flag(fields.get("stickied")),
        **shared,
    )


def _shared(fields: Fields) -> dict[str, Any]:
    notes = _archive_notes(fields)
    # A post that a filter held back stays marked as removed after a moderator lets it through.
    removed = flag(fields.get("removed_by_category")) and not flag(
        notes.get("was_initially_deleted")
    )
    retrieved = None
    for visit in (notes.get("retrieved_2nd_on"), *map(fields.get, _VISITS)):
        if visit and (seconds := number(visit)):
            retrieved = int(seconds) or None
            break
    created = timestamp(fields.get("created_utc"))
    was_read_late = (seconds_until_read(created, retrieved) or 0) >= SETTLED_AFTER
    subreddit = _name(fields, "subreddit", "r/").lower()
    return {
        "id": bare_id(fields.get("id", fields.get("name"))),
        "author": _user_name(_name(fields, "author", "")),
        "created_utc": created,
        "removed": removed or flag(notes.get("was_deleted_later")),
        "retrieved_utc": retrieved,
        "subreddit": "" if subreddit.startswith("t5_") else subreddit,
        "provisional": notes.get("note") == NEVER_REVISITED and not was_read_late,
    }


def _revisited(fields: Fields, created: int | None, retrieved: int | None) -> bool | None:
    notes = _archive_notes(fields)
    if (notes and notes is not fields) or number(notes.get("retrieved_2nd_on")):
        return True
    age = seconds_until_read(created, retrieved)
    was_read_new = age is not None and age < SETTLED_AFTER
    return False if was_read_new and (created or 0) >= UNMARKED_SINCE else None


def _archive_notes(fields: Fields) -> Fields:
    """Returns the notes that Arctic Shift made on its second visit to a record.

    A table has them all in its `_meta` cell, or each in a column of its own.
    """
    notes = fields.get("_meta")
    if notes is None:
        return fields
    if isinstance(notes, str):  # The cell holds a dict, as JSON or as Python prints it.
        return dict(re.findall(r"""["'](\w+)["']: ?["']?(\w+)""", notes))
    return notes if isinstance(notes, Mapping) else fields


def _text(fields: Fields, name: str) -> str:
    value = fields.get(name)
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise DamagedRecordError(f"its {name} is not text")
    return "" if is_blank(value) else str(value)


def _name(fields: Fields, key: str, prefix: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str) and isinstance(value, Mapping):  # The second test is slow.
        value = value.get("name", value.get("id"))
    return "" if is_blank(value) else str(value).strip().removeprefix("/").removeprefix(prefix)


def _user_name(shown: str) -> str:
    """Returns a user's name without its marks. One such as "[deleted]" is kept as it is."""
    if shown.isalnum():  # Dumps hold millions that need no search.
        return shown
    shown = _NAME_PREFIX.sub("", shown)
    return _NAME_PREFIX.sub("", _MARK.sub("", shown).strip()) or shown


def _is_distinguished(fields: Fields) -> bool:
    return str(fields.get("distinguished")).strip().lower() in ("moderator", "admin")
