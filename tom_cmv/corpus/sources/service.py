"""What the services share: a download, saved a step at a time."""

import hashlib
import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property, partial
from typing import TypeVar, cast

from tom_cmv.corpus.id_list import digest
from tom_cmv.corpus.records import Record
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.rules import chronological, counts_towards_limit, rule_against_post
from tom_cmv.corpus.sources.fields import Fields, comment_from, submission_from
from tom_cmv.corpus.sources.retries import Pace, RequestError
from tom_cmv.corpus.window import Window
from tom_cmv.support.errors import failing_as
from tom_cmv.support.paths import data_folder
from tom_cmv.support.progress import Reporter

IDS_PER_REQUEST = 100
CONTROLS = 2  # If a thread fails and so do this many others, the service is down.
PAIRS_ONLY = "pairs_only"  # A service adds this key to a comment that may not be a reference.
_FIELDS_KEPT = {
    *("id", "title", "selftext", "body", "author", "score", "created_utc", "link_id", "parent_id"),
    *("link_flair_text", "subreddit", "distinguished", "stickied", "is_submitter", "num_comments"),
    *("removed_by_category", "_meta", "score_hidden", "retrieved_on", "retrieved_utc"),
}
T = TypeVar("T")


class SavedSteps:
    """The finished steps of a download, so that the same command resumes after a kill."""

    def __init__(self, request: object) -> None:
        name = hashlib.sha256(repr(request).encode()).hexdigest()[:16]
        self._path = data_folder() / "downloads" / f"{name}.sqlite"
        with self._storing():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, isolation_level=None, timeout=60)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS steps (key TEXT PRIMARY KEY, result TEXT)"
            )
            self.is_resumed = bool(self._database.execute("SELECT 1 FROM steps").fetchone())

    def remember(self, key: str, step: Callable[[], T]) -> T:
        """Returns the saved result for `key`, or else runs `step` and saves its result.

        The result must be plain JSON.
        """
        with self._storing():
            query = "SELECT result FROM steps WHERE key = ?"
            if stored := self._database.execute(query, [key]).fetchone():
                return cast(T, json.loads(stored[0]))
        result = step()
        with self._storing():
            row = key, json.dumps(result)
            self._database.execute("INSERT OR REPLACE INTO steps VALUES (?, ?)", row)
        return result

    def discard(self) -> None:
        """Deletes the steps, which hold user names and text that may since be withdrawn."""
        self._database.close()
        self._path.unlink(missing_ok=True)

    def _storing(self) -> AbstractContextManager[None]:
        fix = "Delete that file, free some space, or set TOM_CMV_HOME to another folder."
        return failing_as(f"Cannot keep the download in {self._path}", fix, OSError, sqlite3.Error)


class Service(ABC):
    """A web service that gives posts and comments. Subclasses make the requests."""

    name: str
    pace = Pace()

    def __init__(self, request: Request, reporter: Reporter) -> None:
        self.request, self.reporter = request, reporter

    @cached_property
    def steps(self) -> SavedSteps:
        """The saved steps of the download with this source, window and id list."""
        return SavedSteps((self.request.source, self.request.window, self.request.ids))

    @abstractmethod
    def posts(self, window: Window) -> Iterator[Fields]:
        """Yields the window's posts, in the order in which they count towards its limit."""

    @abstractmethod
    def comments(self, post: Fields) -> list[Fields]:
        """Fetches a post's comments at every depth.

        A delta anywhere below a reply bears on that reply's pair.
        """

    @abstractmethod
    def by_ids(self, kind: str, ids: list[str]) -> list[Fields]:
        """Fetches posts or comments by id, and leaves out unknown ids.

        `kind` is t3 for posts or t1 for comments.
        """

    def records_in_window(self) -> Iterator[Record]:
        """Yields the window's posts up to its limit, each usable one followed by its comments."""
        posts = self._posts_within_limit(self.request.window)
        with_replies = [p for p in posts if _is_wanted(p) and p.get("num_comments") != 0]
        empty = 0
        for done, fields in enumerate(posts):
            self.reporter.progress("Fetching replies", done, len(posts))
            post = submission_from(fields)
            comments = None
            if _is_wanted(fields):
                comments = self._thread(fields, with_replies)
                post = post._replace(replies_failed=comments is None)
            yield post
            if comments == [] and fields.get("num_comments"):
                empty += 1
            for comment in comments or []:
                yield comment_from(comment, post.id)._replace(pairs_only=PAIRS_ONLY in comment)
        self.reporter.progress("Fetching replies", len(posts), len(posts))
        if empty:
            self.reporter.notice(
                f"{self.name} gave no replies for {empty:,} post(s) that should have some."
            )

    def records_named(self, names: list[str]) -> Iterator[Record]:
        """Yields the posts and then the comments that have these t3_ and t1_ ids."""
        done = 0
        for kind, read in (("t3", submission_from), ("t1", comment_from)):
            ids = [name[3:] for name in names if name.startswith(kind)]
            for start in range(0, len(ids), IDS_PER_REQUEST):
                batch = ids[start : start + IDS_PER_REQUEST]
                key = f"{kind} {start} {digest(*batch)}"
                yield from map(read, self.steps.remember(key, partial(self.by_ids, kind, batch)))
                done += len(batch)
                self.reporter.progress("Fetching by id", done, len(names))

    def _thread(self, post: Fields, posts: list[Fields]) -> list[Fields] | None:
        """Fetches a post's comments, or returns None if they fail while other threads work.

        After a failure it tries other threads. If none comes, the service is down and it raises.
        Otherwise it tries this thread once more.
        """
        name = f"t3_{post['id']}"
        fetch = partial(self.steps.remember, f"thread {post['id']}", partial(self.comments, post))
        try:
            return fetch()
        except RequestError:
            # The last threads are fetched last, so they are the least likely to come from a cache.
            others = [other for other in reversed(posts) if other is not post][:CONTROLS]
            if not any(map(self._gives_replies, others)):
                self.reporter.notice(f"{name} failed, and no other thread came either.")
                raise
        try:
            return fetch()
        except RequestError as error:
            self.reporter.notice(f"Skipped {name}, which fails while others work: {error.cause}.")
            return None

    def _gives_replies(self, post: Fields) -> bool:
        try:
            return bool(self.comments(post))
        except RequestError:
            return False

    def _posts_within_limit(self, window: Window) -> list[Fields]:
        posts = []
        counted = 0
        self.reporter.progress("Listing posts", 0, window.limit)
        for fields in self.posts(window):
            posts.append(fields)
            if counts_towards_limit(submission_from(fields)):
                counted += 1
            self.reporter.progress("Listing posts", counted, window.limit)
            if counted == window.limit:
                break
        self.reporter.progress("Listing posts", counted, counted)
        return posts


def kept_fields(fields: Fields) -> Fields:
    """Returns only the fields that a build reads, so that a saved download holds no others."""
    return {name: value for name, value in fields.items() if name in _FIELDS_KEPT}


def in_order(posts: list[Fields]) -> list[Fields]:
    """Sorts raw records from oldest to newest."""
    return sorted(posts, key=lambda fields: chronological(submission_from(fields)))


def _is_wanted(post: Fields) -> bool:
    return not rule_against_post(submission_from(post))
