"""A download from either service, a journalled step at a time."""

from collections.abc import Iterator
from functools import partial
from typing import Protocol

from tom_cmv.corpus.id_list import IdList, digest
from tom_cmv.corpus.journal import Journal
from tom_cmv.corpus.records import Record
from tom_cmv.corpus.rules import chronological, counts_towards_limit, rule_against_post
from tom_cmv.corpus.sources.fields import Fields, comment_from, submission_from
from tom_cmv.corpus.sources.retries import RequestError
from tom_cmv.corpus.window import Window
from tom_cmv.support.progress import Reporter

IDS_PER_REQUEST = 100
CONTROLS = 2  # If a thread fails and so do this many others, the service is down.
PAIRS_ONLY = "pairs_only"  # A service adds this key to a comment that may not be a reference.
_FIELDS_KEPT = {
    *("id", "title", "selftext", "body", "author", "score", "created_utc", "link_id", "parent_id"),
    *("link_flair_text", "subreddit", "distinguished", "stickied", "is_submitter", "num_comments"),
    *("removed_by_category", "_meta", "score_hidden", "retrieved_on", "retrieved_utc"),
}


class Service(Protocol):
    name: str

    def posts(self, window: Window, journal: Journal) -> Iterator[Fields]:
        """The window's posts, in the order in which they count towards its limit."""

    def comments(self, post: Fields) -> list[Fields]:
        """The thread at every depth, since a delta anywhere below a reply bears on its pair."""

    def by_ids(self, kind: str, ids: list[str]) -> list[Fields]:
        """`kind` is t3 for posts or t1 for comments. Unknown ids are left out."""


def kept_fields(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if name in _FIELDS_KEPT}


def download(
    service: Service, window: Window, journal: Journal, reporter: Reporter
) -> Iterator[Record]:
    posts = _listing(service, window, journal, reporter)
    with_replies = [p for p in posts if _is_wanted(p) and p.get("num_comments") != 0]
    empty = 0
    for done, fields in enumerate(posts):
        reporter.progress("Fetching replies", done, len(posts))
        post, comments = submission_from(fields), None
        if _is_wanted(fields):
            comments = _thread(service, fields, with_replies, journal, reporter)
            post = post._replace(replies_failed=comments is None)
        yield post
        empty += comments == [] and bool(fields.get("num_comments"))
        for comment in comments or []:
            yield comment_from(comment, post.id)._replace(pairs_only=PAIRS_ONLY in comment)
    reporter.progress("Fetching replies", len(posts), len(posts))
    if empty:
        reporter.notice(
            f"{service.name} gave no replies for {empty:,} post(s) that should have some."
        )


def download_listed(
    service: Service, listed: IdList, journal: Journal, reporter: Reporter
) -> Iterator[Record]:
    done, names = 0, listed.names
    for kind in ("t3", "t1"):
        ids = [name[3:] for name in names if name.startswith(kind)]
        for start in range(0, len(ids), IDS_PER_REQUEST):
            batch = ids[start : start + IDS_PER_REQUEST]
            fetched = journal.remember(
                f"{kind} {start} {digest(*batch)}", partial(service.by_ids, kind, batch)
            )
            yield from (
                submission_from(item) if kind == "t3" else comment_from(item) for item in fetched
            )
            done += len(batch)
            reporter.progress("Fetching by id", done, len(names))


def _is_wanted(post: Fields) -> bool:
    return not rule_against_post(submission_from(post))


def _thread(
    service: Service, post: Fields, posts: list[Fields], journal: Journal, reporter: Reporter
) -> list[Fields] | None:
    """None if it fails both before and after another thread came. In an outage, it raises."""
    fetch = partial(journal.remember, f"thread {post['id']}", partial(service.comments, post))
    try:
        return fetch()
    except RequestError:
        # The last threads are fetched last, so they are the least likely to come from a cache.
        others = [other for other in reversed(posts) if other is not post][:CONTROLS]
        if not any(_gives_replies(service, other) for other in others):
            reporter.notice(f"t3_{post['id']} failed, and no other thread came either.")
            raise
    try:
        return fetch()
    except RequestError as error:
        reporter.notice(f"Skipped t3_{post['id']}, which fails while others work: {error.cause}.")
        return None


def _gives_replies(service: Service, post: Fields) -> bool:
    try:
        return bool(service.comments(post))
    except RequestError:
        return False


def _listing(
    service: Service, window: Window, journal: Journal, reporter: Reporter
) -> list[Fields]:
    posts: list[Fields] = []
    counted = 0
    reporter.progress("Listing posts", 0, window.limit)
    for fields in service.posts(window, journal):
        posts.append(fields)
        counted += counts_towards_limit(submission_from(fields))
        reporter.progress("Listing posts", counted, window.limit)
        if counted == window.limit:
            break
    reporter.progress("Listing posts", counted, counted)
    return posts


def in_order(posts: list[Fields]) -> list[Fields]:
    return sorted(posts, key=lambda fields: chronological(submission_from(fields)))
