"""The Arctic Shift archive of Reddit, which needs no account."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import httpx

from tom_cmv.corpus.records import SUBREDDIT
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.sources.fields import (
    NEVER_REVISITED,
    UNMARKED_SINCE,
    Fields,
    comment_from,
    submission_from,
)
from tom_cmv.corpus.sources.retries import (
    LONGEST_WAIT,
    RequestError,
    TransientError,
    again_if_empty,
    user_agent,
    wait_asked,
    with_retries,
)
from tom_cmv.corpus.sources.service import Service, in_order, kept_fields
from tom_cmv.corpus.sources.values import timestamp
from tom_cmv.corpus.window import Window, iso
from tom_cmv.support.errors import first_line
from tom_cmv.support.progress import Reporter
from tom_cmv.tabular.damage import DamagedRecordError

ADDRESS = "https://arctic-shift.photon-reddit.com"
PAGE = 100
SMALLEST_PAGE = 12
# The archive reads a score once, 36 hours on, and most replies come within a day and a half.
SETTLING_SECONDS = 3 * 86_400

Page = list[Fields]


class Archive(Service):
    """Arctic Shift's HTTP API, which is paged by time, oldest first."""

    name = "Arctic Shift"

    def __init__(self, request: Request, reporter: Reporter) -> None:
        super().__init__(request, reporter)
        self._address = os.environ.get("TOM_CMV_ARCHIVE_URL", ADDRESS).rstrip("/")
        self._client = httpx.Client(headers={"User-Agent": user_agent()}, follow_redirects=True)
        self._next_request = 0.0

    def posts(self, window: Window) -> Iterator[Fields]:
        settled = self.steps.remember("settled", lambda: int(time.time()) - SETTLING_SECONDS)
        before = min(window.before or settled, settled)
        query = {"subreddit": SUBREDDIT, "before": before}

        def page(after: int | None, must_have: bool) -> Page:
            fetch = partial(self._search, "posts", query, after, must_have)
            return self.steps.remember(f"posts after {after}", fetch)

        if (window.after or 0) < before:
            for post in self._paged(page, (window.after or 1) - 1):
                if Window(window.after, before).holds(_created(post)):
                    yield post
        if before == settled:
            self.reporter.notice(
                f"Posts after {iso(settled)} are left out: their scores have not settled."
            )

    def comments(self, post: Fields) -> Page:
        page = partial(self._search, "comments", {"link_id": post["id"]})
        comments = list(self._paged(page, None))
        if not comments and post.get("num_comments"):
            # An outage also gives empty pages. This search must find a post, or else it raises.
            self._search("posts", {"subreddit": SUBREDDIT}, _created(post) - 1, must_have=True)
            comments = list(self._paged(page, None))
        return comments

    def by_ids(self, kind: str, ids: list[str]) -> Page:
        things = "posts" if kind == "t3" else "comments"
        return self._retried(partial(self._get, things, "ids", {"ids": ",".join(ids)}))

    def _paged(
        self, page: Callable[[int | None, bool], Page], after: int | None
    ) -> Iterator[Fields]:
        """Yields the items of successive pages once each, oldest first.

        Pages overlap by a second, and only one with nothing new is the end. The items of a page's
        last second may continue on the next, so they are held back until that second is complete.
        """
        seen: set[str] = set()
        held: Page = []
        while items := page(after, bool(seen)):
            new = {item["id"]: item for item in items if item["id"] not in seen}
            if not new:
                break
            seen |= new.keys()
            last = max(map(_created, items))
            held = in_order([*held, *new.values()])
            yield from (item for item in held if _created(item) < last)
            held = [item for item in held if _created(item) >= last]
            after = last - 1
        yield from held

    def _search(
        self, things: str, query: dict[str, Any], after: int | None, must_have: bool
    ) -> Page:
        limit = PAGE

        def attempt() -> Page:
            nonlocal limit
            bounds = {} if after is None else {"after": after}
            try:
                items = self._get(
                    things, "search", {**query, **bounds, "sort": "asc", "limit": limit}
                )
            except _OverloadError:
                limit = max(SMALLEST_PAGE, limit // 2)
                raise
            if must_have and not items:  # The page should repeat an item that we have seen.
                raise TransientError("a page came back empty")
            if len(items) >= limit and len(set(map(_created, items))) == 1:
                limit = PAGE  # Paging by time cannot pass this second, so try a full page.
                raise TransientError("a whole page shares one second")
            return items

        return self._retried(attempt)

    def _retried(self, attempt: Callable[[], Page]) -> Page:
        return again_if_empty(lambda: with_retries(attempt, self.name, self.pace, self.reporter))

    def _get(self, things: str, action: str, query: dict[str, Any]) -> Page:
        time.sleep(max(0.0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + self.pace.interval
        try:
            address = f"{self._address}/api/{things}/{action}"
            response = self._client.get(address, params=query, timeout=self.pace.timeout)
        except httpx.RequestError as error:
            raise TransientError(first_line(error)) from error

        status = response.status_code
        spent = response.headers.get("x-ratelimit-remaining") == "0"
        wait = wait_asked(response.headers, throttled=spent or status == 429)
        if status == 422:
            raise _OverloadError("it is overloaded", wait)
        if status in (408, 429) or status >= 500:
            raise TransientError(f"HTTP {status}", wait)
        if status != 200:
            raise RequestError(
                f"{self.name} refused the request with HTTP {status} ({response.text[:200]!r})",
                "Check the dates or ids; if they are right, build from its dump files instead.",
            )
        self._next_request = max(self._next_request, time.monotonic() + min(wait, LONGEST_WAIT))
        if things == "posts":
            return list(map(_with_note, _items(response, submission_from)))
        return _items(response, comment_from)


class _OverloadError(TransientError):
    """The archive timed out, and may manage a smaller page."""


def _items(response: httpx.Response, read: Callable[[Fields], object]) -> Page:
    try:
        items = [kept_fields(item) for item in response.json()["data"]]
        for item in items:
            read(item)
            _created(item)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise TransientError("its reply is broken") from error
    return items


def _with_note(post: Fields) -> Fields:
    is_unmarked = not post.get("_meta") and _created(post) >= UNMARKED_SINCE
    return {**post, "_meta": {"note": NEVER_REVISITED}} if is_unmarked else post


def _created(item: Fields) -> int:
    if (created := timestamp(item["created_utc"])) is None:
        raise DamagedRecordError("it has no date")
    return created
