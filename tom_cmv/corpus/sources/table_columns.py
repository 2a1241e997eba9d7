"""Works out from a table's header which column is which."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tom_cmv.tabular.table_rows import plain_name

# Each of Reddit's fields has these column names. If a table has two, the earlier one is used.
_NAMES = {
    "id": "id name fullname",
    "title": "title",
    "selftext": "selftext",
    "body": "body text content",
    "score": "score ups upvotes points votes",
    "created_utc": "created_utc timestamp created created_at time_created datetime date time utc",
    "author": "author author_name user username speaker",
    "parent_id": "parent_id parent parent_comment_id reply_to",
    "depth": "depth",
    "kind": "kind type data_type",
    "permalink": "permalink link url",
    "link_flair_text": "link_flair_text flair flair_text",
    "subreddit": "subreddit subreddit_name community_name community",
    "distinguished": "distinguished",
    "stickied": "stickied",
    "is_submitter": "is_submitter is_op",
    "removed_by_category": "removed_by_category",
    "retrieved_on": "retrieved_on retrieved_utc",
    "updated_utc": "updated_utc",
    "score_hidden": "score_hidden",
    "_meta": "_meta",
    "note": "_meta.note",
    "retrieved_2nd_on": "_meta.retrieved_2nd_on",
    "was_deleted_later": "_meta.was_deleted_later",
    "was_initially_deleted": "_meta.was_initially_deleted",
}
_FIELDS = {
    plain_name(name): (target, order)
    for target, names in _NAMES.items()
    for order, name in enumerate(names.split())
}
_POST = "post|submission|thread|link|op"
_COMMENT = "comment|reply|response|reference"
# This matches the plain name of a numbered reply's column: "topcomment1", "reply2score", "score2".
_NUMBERED = re.compile(
    rf"""
      (?:top)? (?:{_COMMENT}) (\d+) (\D\w*)?    # the reply's number, then any field's name
    | (?:{_COMMENT})? (score|id) (\d+)          # the field's name, then the reply's number
    """,
    re.X,
)

Places = dict[str, int]  # It maps a field's name to its column.


@dataclass
class Columns:
    """Where a table has each field, grouped by whose field the column's name says it is.

    `either` holds plain names such as "score", and `numbered_replies` those such as "reply_2".
    """

    post: Places = field(default_factory=dict)
    comment: Places = field(default_factory=dict)
    either: Places = field(default_factory=dict)
    numbered_replies: dict[int, Places] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        """Returns whether any group has a column for this field."""
        return any(name in places for places in self.all_places())

    def all_places(self) -> list[Places]:
        """Returns every group's map from field to column."""
        return [self.post, self.comment, self.either, *self.numbered_replies.values()]

    @property
    def count(self) -> int:
        """The number of columns that were matched to a field."""
        return sum(map(len, self.all_places()))

    @property
    def is_header(self) -> bool:
        """Whether two or more columns are known, of which one is a title or a body."""
        return self.count >= 2 and (self.has("body") or self.has("title"))


def columns_of(header: Sequence[object]) -> Columns:
    """Matches the cells of a header to Reddit's fields, and ignores those it does not know."""
    columns = Columns()
    meanings = []
    for index, cell in enumerate(header):
        if meaning := _meaning(plain_name(cell), columns):
            places, name, preference = meaning
            meanings.append((preference, places, name, index))
    # Of two columns for one field, the one with the preferred name comes first and is kept.
    for _, places, name, index in sorted(meanings, key=lambda meaning: meaning[0]):
        places.setdefault(name, index)
    # Only a post has a title or a selftext.
    if "title" in columns.either:
        columns.post.setdefault("title", columns.either.pop("title"))
    for places in (columns.either, columns.post):
        if "selftext" in places:
            columns.post["body"] = places.pop("selftext")
    return columns


def _meaning(name: str, columns: Columns) -> tuple[Places, str, int] | None:
    if name in _FIELDS:
        return columns.either, *_FIELDS[name]
    if match := _NUMBERED.fullmatch(name):
        known = _FIELDS.get(match[2] or match[3] or "body")
        number = int(match[1] or match[4])
        return (columns.numbered_replies.setdefault(number, {}), *known) if known else None
    for words, places in ((_POST, columns.post), (_COMMENT, columns.comment)):
        if re.fullmatch(words, name):
            return places, "body", len(_FIELDS)
        if match := re.fullmatch(rf"(?:{words})(\w+)|(\w+)(?:{words})", name):
            known = _FIELDS.get(match[1] or match[2])
            return (places, *known) if known else None
    return None
