"""Reddit itself, through PRAW, as in the paper."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tom_cmv.corpus.deltas import DELTABOT
from tom_cmv.corpus.records import SUBREDDIT
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.sources.fields import Fields
from tom_cmv.corpus.sources.retries import (
    Pace,
    RequestError,
    TransientError,
    again_if_empty,
    user_agent,
    wait_asked,
    with_retries,
)
from tom_cmv.corpus.sources.service import PAIRS_ONLY, Service, in_order, kept_fields
from tom_cmv.corpus.window import Window, iso
from tom_cmv.support.errors import TomCmvError, failing_as, first_line
from tom_cmv.support.progress import Reporter

PAGE = 100
_CREDENTIALS = (
    "Set praw_client_id and praw_client_secret, or put them in a praw.ini; "
    "--source archive needs none."
)


class Reddit(Service):
    """Reddit's own API, which needs credentials and lists only the newest posts."""

    name = "Reddit"
    # PRAW keeps to Reddit's rate limit and tries each request three times, so we try less.
    pace = Pace(tries=5)

    def __init__(self, request: Request, reporter: Reporter) -> None:
        super().__init__(request, reporter)
        try:
            import praw
        except ImportError as error:
            raise TomCmvError("--source reddit needs PRAW. Run `pip install praw`.") from error
        with failing_as("PRAW cannot start", _CREDENTIALS, Exception):
            self._reddit: Any = praw.Reddit(user_agent=user_agent(), check_for_updates=False)
        self._reddit.read_only = True

    def posts(self, window: Window) -> Iterator[Fields]:
        """Yields the posts newest first, as in the paper, or oldest first with --after."""
        newest_first = (p for p in self._listing(window) if window.holds(int(p["created_utc"])))
        return newest_first if window.after is None else iter(in_order(list(newest_first)))

    def comments(self, post: Fields) -> list[Fields]:
        def fetch() -> list[Fields]:
            submission = self._reddit.submission(id=post["id"])
            submission.comment_sort = "top"  # Set it first, because reading an attribute fetches.
            shown = [_fields(c) for c in submission.comments.list() if "body" in vars(c)]
            # Each "load more" costs a request, so only a thread that may hold a pair is expanded.
            authors = {comment["author"].lower() for comment in shown} - {"[deleted]"}
            if authors.isdisjoint((post["author"].lower(), DELTABOT)):
                return shown
            submission.comments.replace_more(limit=None)
            # References come from the first page alone, where the best replies are.
            shown_ids = {comment["id"] for comment in shown}
            hidden = (c for c in submission.comments.list() if c.id not in shown_ids)
            return shown + [{**_fields(comment), PAIRS_ONLY: True} for comment in hidden]

        return self._retried(fetch, if_missing=[])

    def by_ids(self, kind: str, ids: list[str]) -> list[Fields]:
        names = [f"{kind}_{item}" for item in ids]
        ask = partial(self._retried, lambda: list(map(_fields, self._reddit.info(fullnames=names))))
        return again_if_empty(ask)

    def _listing(self, window: Window) -> Iterator[Fields]:
        seen: set[str] = set()
        last: Fields | None = None
        while True:
            after = f"t3_{last['id']}" if last else None
            page = self.steps.remember(f"posts after {after}", partial(self._page, after))
            if not (new := [post for post in page if post["id"] not in seen]):
                break
            seen.update(post["id"] for post in new)
            yield from new
            last = page[-1]
            if window.after is not None and last["created_utc"] < window.after:
                return
        if last and window.after is not None:
            self.steps.discard()
            raise TomCmvError(
                f"Reddit lists only its newest posts, back to {iso(int(last['created_utc']))}, "
                "which is later than --after. Use --source archive, or a later date."
            )

    def _page(self, after: str | None) -> list[Fields]:
        def fetch() -> list[Fields]:
            query = {"limit": PAGE, **({"after": after} if after else {})}
            return [_fields(post) for post in self._reddit.get(f"/r/{SUBREDDIT}/new", params=query)]

        return again_if_empty(partial(self._retried, fetch))

    def _retried(
        self, fetch: Callable[[], list[Fields]], if_missing: list[Fields] | None = None
    ) -> list[Fields]:
        import prawcore

        def attempt() -> list[Fields]:
            try:
                return fetch()
            except (prawcore.ResponseException, prawcore.OAuthException) as error:
                status = error.response.status_code
                if status == 404 and if_missing is not None:
                    return if_missing
                if status == 429 or status >= 500 or isinstance(error, prawcore.BadJSON):
                    wait = wait_asked(error.response.headers, throttled=status == 429)
                    raise TransientError(first_line(error), wait) from error
                raise _refused(first_line(error)) from error
            except prawcore.RequestException as error:
                raise TransientError(first_line(error.original_exception)) from error
            except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
                if error.args == (401,):  # prawcore raises KeyError(401) if a header is missing.
                    raise _refused("HTTP 401") from error
                raise TransientError("its reply is broken") from error

        return with_retries(attempt, self.name, self.pace, self.reporter)


def _refused(cause: str) -> RequestError:
    return RequestError(f"Reddit refused the request ({cause})", _CREDENTIALS)


def _fields(thing: Any) -> Fields:
    # Use vars(), because asking PRAW for an attribute that it lacks starts another request.
    fields = dict(kept_fields(vars(thing)))
    fields["author"] = str(fields.get("author") or "[deleted]")
    fields["subreddit"] = str(fields.get("subreddit", ""))
    fields["created_utc"] = int(fields["created_utc"])
    fields["retrieved_on"] = int(time.time())
    return fields
