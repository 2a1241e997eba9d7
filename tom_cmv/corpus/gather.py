"""The first half of a build: from a request to threads and pairs. No classifier is needed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from tom_cmv.corpus.diagnosis import NoPostsError
from tom_cmv.corpus.id_list import IdList, id_lines, read_id_list
from tom_cmv.corpus.journal import Journal
from tom_cmv.corpus.manifest import Provenance, Tally
from tom_cmv.corpus.rebuild import Rebuild
from tom_cmv.corpus.records import SUBREDDIT, Record, SelectedPair, SelectedThread
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.rules import RULES_VERSION, CommentRule, PairRule, PostRule
from tom_cmv.corpus.selection import Count, Selector
from tom_cmv.corpus.sources.archive import Archive
from tom_cmv.corpus.sources.download import Service, download, download_listed
from tom_cmv.corpus.sources.files import read_files
from tom_cmv.corpus.sources.reddit import Reddit
from tom_cmv.corpus.spool import Spool
from tom_cmv.corpus.store import Contents
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.tabular.damage import Damage


@dataclass(frozen=True)
class Gathered:
    threads: Spool[SelectedThread]
    pairs: Spool[SelectedPair]
    provenance: Provenance

    def id_lines(self) -> Iterable[str]:
        return id_lines(self.threads, self.pairs, self.provenance)

    def contents(self) -> Contents:
        return Contents(self.threads, self.pairs, self.provenance, self.id_lines())


def gather_files(request: Request, reporter: Reporter) -> Gathered:
    listed, damage = _id_list(request), Damage()
    needs_scores = not (listed and listed.header)
    records = read_files(request.files, damage, reporter, request.order_is_ranking, needs_scores)
    source = ", ".join(path.resolve().name for path in request.files)
    return select_threads(records, source, request, reporter, listed, damage)


def gather_download(
    request: Request, service: Service, journal: Journal, reporter: Reporter
) -> Gathered:
    if listed := _id_list(request):
        records = download_listed(service, listed, journal, reporter)
    else:
        records = download(service, request.window, journal, reporter)
    return select_threads(records, service.name, request, reporter, listed)


def service_for(request: Request, reporter: Reporter) -> Service:
    return Reddit(reporter) if request.source == "reddit" else Archive(reporter)


def select_threads(
    records: Iterable[Record],
    source: str,
    request: Request,
    reporter: Reporter,
    listed: IdList | None = None,
    damage: Damage | None = None,
) -> Gathered:
    header, rebuild = listed and listed.header, listed and Rebuild(listed)
    if header:
        request = replace(
            request, strip_quotes=header.strip_quotes, order_is_ranking=header.order_is_ranking
        )
    selector = Selector(
        request.window,
        request.strip_quotes,
        needs_scores=not request.order_is_ranking,
        checks_votes=not header,
    )
    threads = selector.select(rebuild.narrow(records) if rebuild else records)
    provenance = Provenance(
        source=source,
        window=header.window if header else request.window.as_dates(),
        rules={
            "version": RULES_VERSION,
            "strip_quotes": request.strip_quotes,
            "order_is_ranking": request.order_is_ranking,
        },
        posts=_tally(selector.posts, PostRule),
        comments=_tally(selector.comments, CommentRule),
        pairs=_tally(selector.pairs, PairRule),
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
    return Gathered(threads, selector.kept_pairs, provenance)


def _id_list(request: Request) -> IdList | None:
    listed = read_id_list(request.ids) if request.ids else None
    if listed and listed.header and request.strip_quotes and not listed.header.strip_quotes:
        raise TomCmvError("The id list's corpus kept its quotations. Drop --strip-quotes.")
    return listed


def _tally(count: Count, rules: type[StrEnum]) -> Tally:
    return Tally(read=count.read, dropped={rule.value: count.dropped[rule] for rule in rules})
