"""The first half of a build: from a request to threads and pairs. No classifier is needed."""

from collections.abc import Iterable
from dataclasses import replace

from tom_cmv.corpus.id_list import IdList, Rebuild, id_lines, read_id_list
from tom_cmv.corpus.manifest import Provenance
from tom_cmv.corpus.records import SUBREDDIT, Record
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.rules import RULES_VERSION, CommentRule, PostRule
from tom_cmv.corpus.selection import Selector
from tom_cmv.corpus.sources.files import read_files
from tom_cmv.corpus.sources.service import Service
from tom_cmv.corpus.store import Contents
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.tabular.damage import Damage


def gather_files(request: Request, reporter: Reporter) -> Contents:
    """Reads the request's files, and selects their threads and pairs."""
    listed = _id_list(request)
    damage = Damage()
    needs_scores = not (listed and listed.header)
    records = read_files(request.files, damage, reporter, request.order_is_ranking, needs_scores)
    source = ", ".join(path.resolve().name for path in request.files)
    return select_threads(records, source, request, reporter, listed, damage)


def gather_download(service: Service) -> Contents:
    """Downloads the request's id list, or else its window, and selects the threads and pairs."""
    listed = _id_list(service.request)
    records = service.records_named(listed.names) if listed else service.records_in_window()
    return select_threads(records, service.name, service.request, service.reporter, listed)


def select_threads(
    records: Iterable[Record],
    source: str,
    request: Request,
    reporter: Reporter,
    listed: IdList | None = None,
    damage: Damage | None = None,
) -> Contents:
    """Selects threads and pairs from records, and returns them with their provenance and id list.

    With `listed`, only the listed records count, and the settings in its header replace the
    request's. It raises NoPostsError if nothing is left.
    """
    header = listed.header if listed else None
    rebuild = Rebuild(listed) if listed else None
    if header:
        request = replace(
            request, strip_quotes=header.strip_quotes, order_is_ranking=header.order_is_ranking
        )
    selector = Selector(request, checks_votes=not header)
    threads = selector.select(rebuild.narrow(records) if rebuild else records)
    provenance = Provenance(
        source=source,
        window=header.window if header else request.window.as_dates(),
        rules={
            "version": RULES_VERSION,
            "strip_quotes": request.strip_quotes,
            "order_is_ranking": request.order_is_ranking,
        },
        posts=selector.posts,
        comments=selector.comments,
        pairs=selector.pairs,
        damaged_lines=damage.count if damage else 0,
        changes=rebuild.changes(thread.id for thread in threads) if rebuild else None,
    )
    if not (threads or selector.kept_pairs):
        raise NoPostsError(provenance)
    if header and rebuild and (names := sorted(rebuild.cleaned_otherwise)):
        reporter.notice(
            f"The id list was made under rules version {header.rules_version}. Version "
            f"{RULES_VERSION} cleans {len(names):,} of its unchanged texts otherwise (such as "
            f"{names[0]}), so the text hash may differ from that of the list's corpus."
        )
    if selector.posts_towards_limit < (request.window.limit or 0):
        reporter.notice(
            f"The source has only {selector.posts_towards_limit:,} of the {request.window.limit:,} "
            "posts asked for."
        )
    if SUBREDDIT not in selector.subreddits and (others := sorted(selector.subreddits - {""})):
        reporter.notice(f"These threads are from r/{others[0]}, not from r/{SUBREDDIT}.")
    pairs = selector.kept_pairs
    return Contents(threads, pairs, provenance, id_lines(threads, pairs, provenance))


def _id_list(request: Request) -> IdList | None:
    listed = read_id_list(request.ids) if request.ids else None
    if listed and listed.header and request.strip_quotes and not listed.header.strip_quotes:
        raise TomCmvError("The id list's corpus kept its quotations. Drop --strip-quotes.")
    return listed


class NoPostsError(TomCmvError):
    """Says why a source made no corpus, and what would help."""

    def __init__(self, provenance: Provenance) -> None:
        super().__init__(f"No corpus was written. {_why(provenance)}")
        self.provenance = provenance


def _why(provenance: Provenance) -> str:
    posts, comments = provenance.posts, provenance.comments
    if not posts.read and (pairs := provenance.pairs) and pairs.read:
        rule = max(pairs.dropped, key=lambda name: pairs.dropped[name])
        return (
            f"No pair is left: {pairs.dropped[rule]:,} of {pairs.read:,} were dropped as: {rule}. "
            "Give more pairs, and check any dates or ids that you gave."
        )
    if not posts.read and not comments.read:
        return "No posts were found in the source. Check the files, dates or ids that you gave."
    if not posts.read:
        return (
            f"The build found {comments.read:,} comments but no post bodies. Add the file that "
            "holds the posts, with their id, title and body."
        )

    rule = max(
        posts.dropped, key=lambda name: 0 if name == PostRule.DUPLICATE else posts.dropped[name]
    )
    share = f"{posts.dropped[rule]:,} of {posts.read:,} posts"
    if rule == PostRule.WINDOW:
        return f"{share} are undated or outside the dates. Widen or drop --after and --before."
    if rule == PostRule.UNSETTLED:
        return (
            f"In {share} the votes are not in yet: the replies' scores are hidden, never above 1, "
            "or were read within a day. Fetch the threads again later, or choose other dates."
        )
    if rule == PostRule.NOT_REVISITED:
        return (
            f"{share} were archived when new and never visited again, so removals are not marked. "
            "Choose other dates with --after and --before."
        )
    if not comments.read and rule == PostRule.FEW_REPLIES:
        return (
            "The build found posts but no comments. Add the file that holds them. Inside a post's "
            'JSON, they must be under "comments", "replies" or "children", each with a "body".'
        )
    if comments.read and comments.dropped[CommentRule.NO_POST] == comments.read:
        return (
            "None of the comments belongs to any of the posts, going by their ids. Give files of "
            "the same threads, in which each comment's link_id is its post's id."
        )
    if rule == PostRule.FEW_REPLIES:
        return (
            f"{share} have fewer than five usable replies: top-level, scored above 0, not deleted, "
            "and not by the poster, a bot or a moderator. Give whole threads, or more of them."
        )
    return f"{share} were dropped as: {rule}. Give threads whose posts still have their text."
