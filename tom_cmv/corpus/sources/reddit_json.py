"""Posts and comments wherever they stand in JSON: in dumps, thread listings or scrapers' files."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from tom_cmv.corpus.records import Message, Submission
from tom_cmv.corpus.sources.fields import Fields, comment_from
from tom_cmv.corpus.sources.table_columns import columns_of
from tom_cmv.corpus.sources.table_records import (
    Cells,
    TableLayout,
    comment_of,
    is_marked_as_comment,
    linked_post_id,
    post_of,
)
from tom_cmv.corpus.sources.values import address_in
from tom_cmv.tabular.table_rows import plain_name

_HOLDERS = frozenset({"data", "children", "comments", "replies"})
_REDDITS_COMMENT = {"id", "link_id", "parent_id", "author", "body", "score", "created_utc"}


class RedditJson:
    """Finds the records in one file's JSON values, and counts the comments that it leaves out."""

    def __init__(self) -> None:
        self.collapsed = 0  # This counts top-level comments behind "load more" links.

    def records(self, value: object) -> Iterator[Message]:
        """Yields every post and comment in a JSON value, depth first."""
        # Real threads run hundreds of replies deep, which is too deep for recursion.
        pending: list[tuple[Any, str | None, str]] = [(value, None, "")]
        while pending:
            item, post_id, parent_id = pending.pop()
            if isinstance(item, list):
                pending += [(inner, post_id, parent_id) for inner in reversed(item)]
            if not isinstance(item, dict):
                continue
            item = _with_opening(item)
            if records := _records(item, post_id, bool(parent_id)):
                last = records[-1]
                if isinstance(last, Submission):
                    post_id, parent_id = last.id, ""
                else:
                    if parent_id and not last.parent_id:
                        records[-1] = last._replace(parent_id=parent_id)
                    parent_id = last.id
                yield from records
                # Other keys can hold records of other threads, such as a crosspost's origin.
                inside = [item[key] for key in _holders(tuple(item))]
                inside += [
                    inner
                    for key, inner in item.items()
                    if isinstance(inner, dict) and "comments" in inner and not _holders((key,))
                ]
            else:
                if "count" in item and str(item.get("parent_id")).startswith("t3_"):
                    # This is a "load more" link directly under the post.
                    self.collapsed += item["count"] if isinstance(item["count"], int) else 0
                inside = [_with_key(key, inner) for key, inner in item.items()]
                post_id = post_id or _post_beside_comments(item)
            pending += [(inner, post_id, parent_id) for inner in reversed(inside)]


_columns = lru_cache(maxsize=1024)(columns_of)


@lru_cache(maxsize=1024)
def _holders(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if plain_name(key) in _HOLDERS]


def _with_key(key: str, value: object) -> object:
    """Adds the id in a post's key to the post, since in some files only the key has it."""
    post_id = key if key.startswith("t3_") else address_in(key).post_id
    if post_id and isinstance(value, dict) and "title" in _columns(tuple(value)).post:
        return {"name": post_id, **value}
    return value


def _with_opening(item: dict[str, Any]) -> dict[str, Any]:
    """Merges a thread with its opening post, which may be an object in it or the root of a tree."""
    columns = _columns(tuple(item)).post
    if "title" not in columns or "selftext" in item:
        return item
    post, _, either = _cells(item)
    body = (either | post).get("body")
    for index, (key, value) in enumerate(item.items()):
        inner = value[0] if isinstance(value, list) and len(value) == 1 else value
        if isinstance(inner, dict) and (
            index == columns.get("body")
            or str(inner.get("id")).startswith("t3_")
            or (body and body in inner.values())
        ):
            return inner | {name: cell for name, cell in item.items() if name != key}
    return item


def _records(item: Fields, post_id: str | None, nested: bool) -> list[Message]:
    """Reads an object as a post, a comment, both or neither, with its keys as a table's header."""
    is_reddits_comment = item.keys() >= _REDDITS_COMMENT and item["link_id"]
    if is_reddits_comment and "body" not in _columns(tuple(item)).post:
        return [comment_from(item, post_id, nested)]  # Dumps hold millions, and need no renaming.
    post, comment, either = _cells(item)
    reply = {**either, **comment}
    ids = {str(cells["id"]).removeprefix("t3_") for cells in (post, reply) if "id" in cells}
    names_its_post = len(ids) == 2 and "body" not in post
    is_reply = names_its_post or "body" in comment or is_marked_as_comment(reply)
    texts = sum("body" in cells for cells in (post, comment, either))
    if is_reply and texts > 1 and "title" in post:
        return TableLayout(_columns(tuple(item))).records(list(item.values()))
    has_content = texts or _holders(tuple(item))
    if not is_reply and ("selftext" in item or ("title" in post and has_content)):
        return [post_of({**reply, **post})]
    linked = linked_post_id(post, reply)
    is_in_thread = is_reply or linked or post_id or "score" in reply
    if "body" in item or ("body" in reply and is_in_thread):
        return [comment_of(reply, post_id or linked, nested)]
    return []


def _cells(item: Fields) -> tuple[Cells, Cells, Cells]:
    """Returns the fields that are named as a post's, as a comment's, and as neither."""
    columns = _columns(tuple(item))
    values = list(item.values())
    post, comment, either = (
        {name: values[index] for name, index in places.items() if values[index] is not None}
        for places in (columns.post, columns.comment, columns.either)
    )
    for cells, key in ((post, "selftext"), (comment, None), (either, "body")):
        # A key such as "post" or "reply" may hold an object or a flag, and then it is no text.
        if not isinstance(cells.get("body"), str) and key not in item:
            cells.pop("body", None)
    return post, comment, either


def _post_beside_comments(item: Fields) -> str | None:
    """Returns the post's id if the object has one post beside its comments, not around them."""
    if not any(isinstance(item[key], list) for key in _holders(tuple(item))):
        return None
    objects = (value for value in item.values() if isinstance(value, dict))
    records = (record for value in objects for record in _records(value, None, False))
    posts = [record for record in records if isinstance(record, Submission)]
    return posts[0].id if len(posts) == 1 else None
