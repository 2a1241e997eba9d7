"""Reads a row as a post, a comment or both, whichever way its table is laid out."""

import re
from typing import Any

from tom_cmv.corpus.id_list import digest
from tom_cmv.corpus.records import Comment, Message, Submission
from tom_cmv.corpus.sources.fields import comment_from, submission_from
from tom_cmv.corpus.sources.table_columns import Columns, Places
from tom_cmv.corpus.sources.values import address_in, bare_id, is_blank, number
from tom_cmv.support.text import well_formed
from tom_cmv.tabular.damage import DamagedRecordError
from tom_cmv.tabular.table_rows import Row

Cells = dict[str, Any]

_POST_KINDS = ("post", "submission", "t3")
_COMMENT_KINDS = ("comment", "reply", "t1")
# A scraped page leaves these at the end of a post's title and body.
_PAGE_TITLE_ENDING = re.compile(r" : r/\w+\s*\Z")
_READ_MORE = re.compile(r"(?<=\s)Read more\s*\Z")
_PLACE = re.compile(r"\d{1,4}(_\d{1,4})*")


class TableLayout:
    """Turns the rows of one table into records, given what its columns mean."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._posts_seen: set[int] = set()
        text_columns = sum("body" in p for p in (columns.post, columns.comment, columns.either))
        self._is_joined = text_columns > 1

    def records(self, row: Row) -> list[Message]:
        """Returns the post, the comments or both that a row holds."""
        columns = self._columns
        post, comment, either = (
            _cells(row, p) for p in (columns.post, columns.comment, columns.either)
        )
        if columns.numbered_replies:
            whole = _post({**either, **post})
            replies = (
                _cells(row, places) for _, places in sorted(columns.numbered_replies.items())
            )
            comments = [
                comment_of(reply, whole.id) for reply in replies if _filled(reply.get("body"))
            ]
            return [whole, *comments]
        if self._is_joined:
            return self._joined(post, comment, either)
        if _is_comment(post, comment, either):
            reply = {**either, **comment}
            return [comment_of(reply, linked_post_id(post, reply))]
        return [_post({**either, **_filled_cells(post)})]

    def _joined(self, post: Cells, comment: Cells, either: Cells) -> list[Message]:
        """Reads a row of a table that has one column for a post's text and one for a comment's.

        A row may fill one or both.
        """
        post_is_unmarked = "body" not in post
        has_post = _filled(post.get("body", either.get("body")))
        has_comment = _filled(comment.get("body", either.get("body")))
        if not has_comment and (is_blank(comment.get("id")) and is_blank(either.get("parent_id"))):
            return self._once(_post({**either, **_filled_cells(post)}))

        # A plain "score" beside "comment_score" is the post's, and otherwise it is the comment's.
        marks_comments = "body" in comment and "id" not in post
        for name, cell in either.items():
            is_posts = name in comment or (name == "id" and marks_comments and has_post)
            if name == "subreddit" or is_posts or (name == "body" and post_is_unmarked):
                post.setdefault(name, cell)
            if not is_posts:
                comment.setdefault(name, cell)
        if has_post and "id" not in post and (linked := linked_post_id(post, comment)):
            post["id"] = linked
        if not has_post:
            return [comment_of(comment, linked_post_id(post, {**either, **comment}))]
        whole = _post(post)
        reply = comment_of(comment, whole.id)
        return [*self._once(whole), reply]

    def _once(self, post: Submission) -> list[Message]:
        """Returns the post in a list the first time that it is seen, and an empty list after that.

        A joined table repeats the post beside each comment, and those must not count as duplicates.
        """
        is_new = hash(post) not in self._posts_seen
        self._posts_seen.add(hash(post))
        return [post] if is_new else []


def _cells(row: Row, places: Places) -> Cells:
    return {name: row[index] if index < len(row) else None for name, index in places.items()}


def _filled(cell: object) -> bool:
    return not is_blank(cell)


def _filled_cells(cells: Cells) -> Cells:
    return {name: cell for name, cell in cells.items() if _filled(cell)}


def is_marked_as_comment(cells: Cells) -> bool:
    """Returns whether a row's kind or its parent id shows that it is a comment."""
    kind = str(cells.get("kind")).strip().lower()
    parent = cells.get("parent_id")  # Some tools give a post its subreddit, t5_, as its parent.
    return kind in _COMMENT_KINDS or (_filled(parent) and not str(parent).startswith("t5_"))


def _is_comment(post: Cells, comment: Cells, either: Cells) -> bool:
    if "body" in post or "body" in comment:
        return "body" in comment
    if str(either.get("kind")).strip().lower() in _POST_KINDS:
        return False
    reply = {**either, **comment}
    if is_marked_as_comment(either) or address_in(reply.get("permalink")).comment_id:
        return True
    if _filled(reply.get("id")) and _filled(post.get("id")):
        return bare_id(reply["id"]) != linked_post_id(post, reply)
    return not _filled(post.get("title"))


def linked_post_id(post: Cells, reply: Cells) -> str | None:
    """Returns the id of the post that a comment's row names, directly or in a permalink."""
    if _filled(post.get("id")):
        link = bare_id(post["id"])
        return (address_in(link).post_id or link) if "/" in link else link
    return address_in(reply.get("permalink"), post.get("permalink")).post_id


def post_of(cells: Cells) -> Submission:
    """Builds a post from a row's cells, without the text that a scraped page adds.

    A blank id is taken from the permalink. Failing that, a table with no ids gets them from the
    text.
    """
    if is_blank(cells.get("id")) and (linked := address_in(cells.get("permalink")).post_id):
        cells["id"] = linked
    elif "id" not in cells:
        cells["id"] = _made_up_id(cells.get("title"), cells.get("body"))
    post = submission_from({**cells, "selftext": cells.get("body")})
    return post._replace(
        title=_PAGE_TITLE_ENDING.sub("", post.title), body=_READ_MORE.sub("", post.body)
    )


def _post(cells: Cells) -> Submission:
    if not _filled(cells.get("title")) and not _filled(cells.get("body")):
        raise DamagedRecordError("it has neither a post nor a comment")
    return post_of(cells)


def comment_of(cells: Cells, post_id: str | None, nested: bool = False) -> Comment:
    """Builds a comment from a row's cells, working out its id and depth if they are not given."""
    if is_blank(cells.get("id")) and (linked := address_in(cells.get("permalink")).comment_id):
        cells["id"] = linked
    elif "id" not in cells:
        cells["id"] = _made_up_id(post_id, cells.get("body"))
    if "parent_id" not in cells:
        nested = nested or bool(number(cells.get("depth")))
        # Some tools use a comment's place in the tree as its id, so that 2_1 answers 2. Such ids
        # repeat in every thread, so the post's id is added to make them unique for an id list.
        place = _PLACE.fullmatch(str(cells["id"]).strip())
        if place and address_in(cells.get("permalink")).post_id:
            cells["id"] = f"{post_id}-{place[0]}"
            if place[1]:
                nested = True
                cells["parent_id"] = cells["id"].rpartition("_")[0]
    return comment_from(cells, post_id, nested)


def _made_up_id(*cells: object) -> str:
    """Returns an id for a row of a table that has none.

    It comes from the text, so sorting the table does not change it.
    """
    texts = [well_formed(str(cell).strip()) for cell in cells]
    return f"text-{digest(*texts)}{digest('', *texts)}"
