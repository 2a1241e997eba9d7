import time
from contextlib import suppress

import click
import pytest

from tests.corpus.delta_threads import REFUSED, answer, won_thread
from tests.corpus.services import MAY, START, FakeArchive, FakeReddit
from tests.support import Recorder, comment, gather, loopback, texts, thread, write_lines
from tom_cmv.corpus.gather import gather_download
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.sources.archive import Archive
from tom_cmv.corpus.sources.reddit import Reddit
from tom_cmv.corpus.sources.retries import Pace
from tom_cmv.corpus.window import Window

pytestmark = pytest.mark.filterwarnings("ignore:The praw.ini in the current working directory")

QUICK = Pace(interval=0, first_wait=0.001, tries=3, timeout=2)
OVERLOADED = (422, {}, {"data": None, "error": "Timeout. Maybe slow down a bit"})


def threads(count):
    """Three posts a second, so that pages end inside a second."""
    return [thread(f"p{n:03}", created_utc=START + n // 3, num_comments=5) for n in range(count)]


@pytest.fixture
def archive(monkeypatch):
    with loopback(service := FakeArchive(threads(3))) as address:
        monkeypatch.setenv("TOM_CMV_ARCHIVE_URL", address)
        yield service


@pytest.fixture
def reddit(monkeypatch, tmp_path):
    from praw.config import Config

    with loopback(service := FakeReddit(threads(3))) as address:
        settings = (
            f"client_id=a\nclient_secret=b\noauth_url={address}\nreddit_url={address}\ntimeout=2"
        )
        (tmp_path / "praw.ini").write_text(f"[DEFAULT]\n{settings}\n")
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(Config, "CONFIG", None)  # PRAW reads praw.ini once a process
        yield service


def fetch(source="archive", reporter=None, pace=QUICK, ids=None, **window):
    request = Request(source=source, window=Window(**window), ids=ids).checked()
    reporter = reporter or Recorder()
    service = (Archive if source == "archive" else Reddit)(request, reporter)
    service.pace = pace
    return gather_download(service)


def ids(gathered):
    return [kept.id for kept in gathered.threads]


def test_the_archive_pages_and_gives_the_same_text_as_a_file(archive, tmp_path):
    archive.threads = [thread("early", created_utc=START - 1), *threads(130)]
    archive.threads[2]["selftext"] = "[removed]"
    archive.threads[1]["comments"] += [comment("p000", n, score=n) for n in range(20, 260)]
    gathered = fetch(limit=110)
    from_file = gather(
        write_lines(tmp_path / "all", archive.threads), window=Window(START, limit=110)
    )
    assert texts(gathered.threads) == texts(from_file.threads)
    assert ids(gathered) == [f"p{n:03}" for n in range(111) if n != 1]
    assert next(iter(gathered.threads)).reference_scores[0] == 259
    assert all("tom-cmv" in call.headers["User-Agent"] for call in archive.calls)
    assert not any(call.query.get("link_id") == "p001" for call in archive.calls)


@pytest.mark.parametrize(
    "fault",
    [
        OVERLOADED,
        (429, {"X-RateLimit-Reset": "0"}, b""),
        (502, {}, b"<html>Bad gateway</html>"),
        (200, {}, b"<html>Checking your browser</html>"),
        (200, {}, b""),
        (200, {"Content-Length": 999}, b'{"data": [{"id"'),
        (200, {}, {"data": None}),
        (200, {}, {"data": []}),
        (200, {}, {"data": [{"id": "x"}]}),
    ],
)
def test_one_fault_at_any_call_changes_nothing(archive, fault):
    archive.threads = threads(2)
    expected, calls = texts(fetch(limit=9).threads), len(archive.calls)
    for number in range(1, calls + 1):
        archive.calls, archive.faults = [], {number: fault}
        assert texts(fetch(limit=9 + number).threads) == expected
        assert len(archive.calls) == calls + 1


def test_a_time_out_is_tried_again_and_overload_shrinks_the_page(archive):
    archive.faults = {1: lambda: time.sleep(3), 2: OVERLOADED}
    assert len(fetch().threads) == 3
    assert [call.query["limit"] for call in archive.calls[:3]] == ["100", "100", "50"]


@pytest.mark.parametrize("header", ["X-RateLimit-Reset", "Retry-After"])
@pytest.mark.parametrize("source", ["archive", "reddit"])
def test_it_waits_as_long_as_it_is_asked_to(request, monkeypatch, source, header):
    request.getfixturevalue(source).faults = {1: (429, {header: "42"}, b"")}
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    assert len(fetch(source).threads) == 3
    assert max(waits) == 42


def test_it_keeps_the_archives_rate(archive, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0.0)
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    fetch(pace=Pace())
    assert waits[1:] == [0.5] * (len(archive.calls) - 1)


@pytest.mark.parametrize("fault", [(503, {}, b""), (200, {}, {"data": []})])
def test_it_gives_up_rather_than_end_short_and_then_resumes(archive, fault):
    archive.faults = dict.fromkeys(range(5, 99), fault)
    with pytest.raises(click.ClickException, match="run the same command later"):
        fetch()
    assert len(archive.calls) <= 4 + 3 * (2 + QUICK.tries)
    archive.calls, archive.faults = [], {}
    assert len(fetch().threads) == 3
    assert {call.query["link_id"] for call in archive.calls} == {"p001", "p002"}


@pytest.mark.parametrize("source", ["archive", "reddit"])
@pytest.mark.parametrize(
    ("fault", "broken"),
    [((500, {}, b""), [0]), ((200, {}, b"<html>"), [0, 5]), ((403, {}, b""), [2, 3])],
)
def test_a_thread_that_always_fails_is_named_skipped_and_counted(
    request, monkeypatch, source, fault, broken
):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    service = request.getfixturevalue(source)
    service.threads = [thread(f"p{n:03}", created_utc=START + n) for n in range(6)]
    service.broken = {f"p{n:03}": fault for n in broken}
    gathered = fetch(source, reporter := Recorder(), limit=6)
    assert ids(gathered) == [f"p{n:03}" for n in range(6) if n not in broken]
    assert gathered.provenance.posts.dropped["its replies could not be fetched"] == len(broken)
    assert sorted(notice[:15] for notice in reporter.notices) == [
        f"Skipped t3_{post_id}" for post_id in service.broken
    ]


def test_an_outage_of_any_length_loses_no_thread(archive):
    archive.threads = threads(4)
    for length in range(1, 4 * QUICK.tries):
        archive.calls, archive.faults = [], dict.fromkeys(range(5, 5 + length), (503, {}, b""))
        with suppress(click.ClickException):
            assert len(fetch(limit=9 + length).threads) == 4
        archive.faults = {}
        assert len(fetch(limit=9 + length).threads) == 4


def test_an_outage_is_not_hidden_by_threads_that_came_before_it(archive):
    archive.threads = threads(6)
    archive.broken = {f"p{n:03}": (503, {}, b"") for n in range(3, 6)}
    with pytest.raises(click.ClickException, match="run the same command later"):
        fetch(reporter=(reporter := Recorder()))
    assert reporter.notices[-1] == "t3_p003 failed, and no other thread came either."


def test_a_service_that_asks_for_a_long_wait_is_asked_nothing_more(archive):
    archive.faults = {5: (429, {"Retry-After": "3600"}, b"")}
    with pytest.raises(click.ClickException, match="run the same command later"):
        fetch()
    assert len(archive.calls) == 5


def test_a_refusal_is_not_tried_again(archive):
    archive.faults = {1: (400, {}, {"error": "Bad parameter"})}
    with pytest.raises(click.ClickException, match=r"HTTP 400.*Bad parameter"):
        fetch()
    assert len(archive.calls) == 1


def test_a_short_corpus_is_never_silent(archive):
    archive.threads.append(thread("today", created_utc=int(time.time()) - 3600))
    archive.threads[0]["comments"] = []
    assert ids(fetch(reporter=(reporter := Recorder()))) == ["p001", "p002"]
    for phrase in ("have not settled", "no replies for 1 post", "only 3 of the 1,000 posts"):
        assert phrase in " ".join(reporter.notices)


def test_reddit_gives_the_newest_posts_or_those_from_a_date(reddit, tmp_path):
    reddit.threads = [thread(f"p{n:03}", created_utc=START + n) for n in range(130)]
    reddit.threads[-1]["comments"] += [comment("p129", 9, score=99, parent_id="t1_p129c1")]
    newest = fetch("reddit", limit=2)
    assert texts(newest.threads) == texts(
        gather(write_lines(tmp_path / "a", reddit.threads[-2:])).threads
    )
    assert ids(fetch("reddit", after=START + 5, limit=2)) == ["p005", "p006"]
    assert ids(fetch("reddit", before=START + 2)) == ["p000", "p001"]
    assert all("tom-cmv" in call.headers["User-Agent"] for call in reddit.calls)
    with pytest.raises(click.ClickException, match=r"back to 2024-02-01.*--source archive"):
        fetch("reddit", after=START - 99)


@pytest.mark.parametrize(
    "fault", [(500, {}, b""), (200, {}, b"<html>"), (200, {}, {}), (200, {}, []), (200, {}, b"")]
)
def test_reddit_is_asked_again_after_a_fault(reddit, monkeypatch, fault):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    for number in range(1, 5):
        reddit.calls, reddit.faults = [], {number: fault}
        assert ids(fetch("reddit", limit=9 + number)) == ["p000", "p001", "p002"]


def test_reddit_is_asked_again_after_a_time_out(reddit):
    reddit.faults = {1: lambda: time.sleep(3)}
    assert len(fetch("reddit").threads) == 3


@pytest.mark.parametrize("status", [401, 403])
def test_reddit_refusing_names_the_credentials(reddit, monkeypatch, status):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    reddit.faults = dict.fromkeys(range(99), (status, {}, b""))
    with pytest.raises(click.ClickException, match=r"Reddit refused.*praw_client_id"):
        fetch("reddit")


def test_reddit_without_credentials(reddit, tmp_path):
    (tmp_path / "praw.ini").unlink()
    with pytest.raises(click.ClickException, match="praw_client_id"):
        Reddit(Request(), Recorder())


@pytest.mark.parametrize("source", ["archive", "reddit"])
def test_a_rebuild_keeps_the_ranking_and_says_what_has_gone_or_changed(request, tmp_path, source):
    service = request.getfixturevalue(source)
    service.threads[0]["comments"].append(comment("p000", 6))
    original = fetch(source)
    (tmp_path / "ids.txt").write_text("".join(original.id_lines))

    service.threads[1]["comments"][0]["score"] = -5
    same = fetch(source, ids=tmp_path / "ids.txt")
    assert list(same.threads) == list(original.threads)
    assert same.provenance.changes.model_dump() == {"gone": [], "changed": [], "posts_lost": []}

    service.threads[0]["comments"][1]["body"] = "[deleted]"
    service.threads[1]["selftext"] = "Something else."
    del service.threads[2]["comments"][0]
    later = fetch(source, ids=(tmp_path / "ids.txt").rename(tmp_path / "later.txt"))
    assert later.provenance.changes.model_dump() == {
        "gone": ["t1_p000c2", "t1_p002c1"],
        "changed": ["t3_p001"],
        "posts_lost": ["t3_p002"],
    }
    assert next(iter(later.threads)).reference_ids == [f"p000c{n}" for n in (1, 3, 4, 5, 6)]


def test_posts_that_the_archive_never_revisited_are_counted_and_use_up_no_limit(archive):
    archive.threads = threads(5)
    for post in archive.threads[1:3]:
        post |= {"_meta": {"note": "no_2nd_retrieval"}, "num_comments": 0}
    for reply in archive.threads[3]["comments"]:
        reply |= {"score": 2, "retrieved_on": reply["created_utc"] + 15}
    gathered = fetch(limit=3)
    assert ids(gathered) == ["p000", "p004"]
    assert {rule: n for rule, n in gathered.provenance.posts.dropped.items() if n} == {
        "archived before any removal could show": 2,
        "the votes had not settled": 1,
    }
    assert not any(call.query.get("link_id") == "p001" for call in archive.calls)


@pytest.mark.parametrize(
    ("source", "kept"), [("archive", ["april", "seen"]), ("reddit", ["april", "missed"])]
)
def test_since_may_2024_the_archive_alone_marks_them_by_having_no_notes(request, source, kept):
    request.getfixturevalue(source).threads = [
        thread("before", created_utc=MAY - 9),
        thread("april", created_utc=MAY - 1),
        thread("missed", created_utc=MAY),
        thread("seen", created_utc=MAY + 1, _meta={"retrieved_2nd_on": MAY + 130_000}),
    ]
    assert ids(fetch(source, after=MAY - 2, limit=2)) == kept


def test_reddits_threads_of_today_have_not_settled(reddit):
    for item in (reddit.threads[2], *reddit.threads[2]["comments"]):
        item["created_utc"] = int(time.time()) - 3600
    assert ids(fetch("reddit")) == ["p000", "p001"]


def test_a_plain_list_of_ids(archive, tmp_path):
    names = ["t3_p001", *(f"t1_p001c{n}" for n in (5, 4, 3, 2, 1))]
    (tmp_path / "ids.csv").write_text(",\r\n".join(names), encoding="utf-16")
    (kept,) = fetch(ids=tmp_path / "ids.csv").threads
    assert kept.reference_ids == [f"p001c{n}" for n in range(1, 6)]


@pytest.mark.parametrize("source", ["archive", "reddit"])
def test_a_download_gives_a_files_pairs_and_so_does_its_id_list(request, tmp_path, source):
    service = request.getfixturevalue(source)
    refusal = [answer(30, 21, REFUSED, "DeltaBot", "p2")]
    deep = [answer(30, 20, "Think again.", "other", "p3"), answer(31, 30, "∆", post_id="p3")]
    service.threads = [
        won_thread("p1", replies=2),
        won_thread("p2", more=refusal),
        won_thread("p3", more=deep),
    ]
    gathered = fetch(source)
    from_file = gather(write_lines(tmp_path / "all", service.threads))
    assert [pair.post_id for pair in gathered.pairs] == ["p1"]
    assert list(gathered.pairs) == list(from_file.pairs)
    (tmp_path / "ids.txt").write_text("".join(gathered.id_lines))
    assert list(fetch(source, ids=tmp_path / "ids.txt").pairs) == list(from_file.pairs)


def test_reddit_loads_more_for_pairs_alone_and_only_where_the_poster_answered(reddit):
    won = [comment("p1", 9, score=99), answer(30, 9, "∆")]
    reddit.threads = [won_thread(award="No.", more=won), thread("p2", replies=6)]
    reddit.hidden = ("p1c9", "p1c30", "p2c6")
    gathered = fetch("reddit")
    assert [pair.winner_id for pair in gathered.pairs] == ["p1c9"]
    assert [kept.reference_ids[0] for kept in gathered.threads] == ["p1c1", "p2c1"]
    assert sum("morechildren" in call.path for call in reddit.calls) == 1
