import bz2
import gzip
import json
import lzma
import random
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import click
import pytest
import pyzstd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus import formats
from tests.corpus.formats import COMMENTS, EXPECTED, POSTS, THREADS, grid, write_csv
from tests.support import (
    REDDIT_DATA,
    REPLIES,
    Recorder,
    comment,
    gather,
    needs_real_data,
    texts,
    thread,
    write_lines,
)


def read(*paths, **options):
    return texts(gather(*paths, **options).threads)


def refusal(*paths, **options):
    with pytest.raises(click.ClickException) as error:
        gather(*paths, **options)
    return error.value.message


@pytest.mark.parametrize("save", formats.JSON_FORMATS)
def test_every_json_format_gives_the_same_text(tmp_path, save):
    save(tmp_path)
    files, reporter = sorted(tmp_path.iterdir()), Recorder()
    assert (
        read(tmp_path, reporter=reporter)
        == read(*reversed(files))
        == read(*files, *files)
        == EXPECTED
    )
    assert reporter.notices == []


@pytest.mark.parametrize("write", formats.TABLE_WRITERS)
@pytest.mark.parametrize("layout", formats.TABLES)
def test_every_table_gives_the_same_text(tmp_path, layout, write):
    for number, rows in enumerate(formats.TABLES[layout]):
        write(tmp_path / f"{number}.{write.__name__.removeprefix('write_')}", grid(rows))
    gathered = gather(tmp_path)
    assert texts(gathered.threads) == EXPECTED
    assert (gathered.provenance.posts.read, gathered.provenance.comments.read) == (2, 30)


def test_a_workbook_with_a_sheet_for_each(tmp_path):
    formats.write_xlsx(tmp_path / "book.xlsx", [["Notes"]], grid(COMMENTS), grid(POSTS))
    assert read(tmp_path / "book.xlsx") == EXPECTED


def long_window_zstd(data):
    packer = pyzstd.ZstdCompressor({pyzstd.CParameter.windowLog: 31})
    return packer.compress(data) + packer.flush()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": long_window_zstd}


@pytest.mark.parametrize(("suffix", "pack"), PACKERS.items())
def test_compressed_files_are_read_whole_or_refused(tmp_path, suffix, pack):
    path = write_lines(tmp_path / f"threads.{suffix}", THREADS)
    first, second = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(pack(first) + pack(second))
    assert read(path) == EXPECTED
    path.write_bytes(path.read_bytes()[:-40])
    assert "to its end" in refusal(path)


@pytest.mark.parametrize("kind", ["zip", "bztar"])
def test_an_archive_may_hold_other_things(tmp_path, kind):
    (inner := tmp_path / "inner").mkdir()
    formats.write_parquet(inner / "posts.parquet", grid(POSTS))
    (inner / "comments.gz").write_bytes(
        gzip.compress(write_lines(tmp_path / "c", COMMENTS).read_bytes())
    )
    (inner / "README").write_text("Threads for a study.")
    (inner / "plot.png").write_bytes(bytes(range(256)))
    (inner / "._posts").write_bytes(b"\0\5")
    reporter = Recorder()
    packed = tmp_path / shutil.make_archive(str(tmp_path / "all"), kind, inner)
    assert read(packed, reporter=reporter) == EXPECTED
    assert sorted(re.findall(r"/([\w.]+): no threads", " ".join(reporter.notices))) == [
        "README",
        "plot.png",
    ]


@settings(max_examples=25)
@given(st.permutations(POSTS + COMMENTS + COMMENTS[:4] + [{**COMMENTS[0], "score": 2}]))
def test_line_order_and_duplicates_change_nothing(tmp_path_factory, lines):
    gathered = gather(write_lines(tmp_path_factory.mktemp("order") / "dump", lines))
    assert texts(gathered.threads) == EXPECTED
    assert gathered.provenance.comments.dropped["duplicate"] == 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_line_ends(tmp_path, encoding):
    lines = ",\n\n".join(json.dumps(post, ensure_ascii=False) for post in THREADS)
    (tmp_path / "json").write_text(lines, encoding=encoding, newline="\r\n")
    header, *rows = grid(POSTS + COMMENTS)
    saved = [
        ["sep=;"],
        ["Export of threads"],
        [],
        [f" {name.upper()} " for name in header],
        [""] * 3,
        *rows,
        [],
    ]
    write_csv(tmp_path / "table", saved, encoding, delimiter=";")
    assert read(tmp_path / "json") == read(tmp_path / "table") == EXPECTED


def dated(form):
    return lambda seconds: datetime.fromtimestamp(seconds, UTC).strftime(form)


@pytest.mark.parametrize(
    ("spell_score", "spell_date"),
    [
        (float, float),
        (" {} ".format, lambda seconds: seconds * 1000),
        ("{:,}".format, dated("%Y-%m-%dT%H:%M:%SZ")),
        (lambda n: f"{n:,}".replace(",", "."), dated("%d.%m.%Y %H:%M:%S")),
        (lambda n: f"{n},0".replace("-", "−"), dated("%b %d, %Y %I:%M:%S %p")),
        ("{:,.2f}".format, dated("%Y-%m-%d %H:%M:%S UTC")),
        ("{} points".format, lambda seconds: seconds / 86400 + 25569),
    ],
)
def test_scores_and_dates_however_they_are_spelled(tmp_path, spell_score, spell_date):
    rows = [{**p, "created_utc": spell_date(p["created_utc"])} for p in POSTS] + [
        {**c, "score": spell_score(c["score"]), "created_utc": spell_date(c["created_utc"])}
        for c in COMMENTS
    ]
    for path in (write_csv(tmp_path / "table", grid(rows)), write_lines(tmp_path / "json", rows)):
        gathered = gather(path)
        first = next(iter(gathered.threads))
        assert texts(gathered.threads) == EXPECTED and not gathered.provenance.damaged_lines
        assert (first.created_utc, first.reference_scores[0]) == (1_706_800_000, 1234)


@pytest.mark.parametrize(
    ("other", "month"), [("25/02/2024", 2), ("02/25/2024", 1), ("03/02/2024", None)]
)
def test_day_or_month_first_is_told_from_the_table_and_never_guessed(tmp_path, other, month):
    posts = [{**POSTS[0], "created_utc": "01/02/2024"}, {**POSTS[1], "created_utc": other}]
    path = write_csv(tmp_path / "table", grid(posts + COMMENTS))
    if month is None:
        assert "line 2: the date '01/02/2024' could be day or month first" in refusal(path)
    else:
        assert (
            datetime.fromtimestamp(next(iter(gather(path).threads)).created_utc, UTC).month == month
        )


@pytest.mark.parametrize("position", [0, 3])
@pytest.mark.parametrize(
    "line",
    [
        '{"id": "x", "bo',
        "garbage",
        "[1, 2",
        '{"body": "no id"}',
        "7",
        json.dumps(comment("p1", 50, score="many")),
    ],
)
def test_a_damaged_line_is_skipped_counted_and_located(tmp_path, line, position):
    lines = [json.dumps(record) for record in POSTS + COMMENTS]
    lines.insert(position, line)
    (tmp_path / "dump").write_text("\n".join(lines))
    reporter = Recorder()
    gathered = gather(tmp_path / "dump", reporter=reporter)
    assert texts(gathered.threads) == EXPECTED and gathered.provenance.damaged_lines == 1
    assert f"dump, line {position + 1}: " in reporter.notices[0]


@pytest.mark.parametrize(
    "row", ["x,t3_p1,t3_p1", "x,t3_p1,t3_p1,a,b,c,5,1,,too many", 'x,t3_p1,t3_p1,"a"b,c,5,1,']
)
def test_a_damaged_row_is_skipped_counted_and_located(tmp_path, row):
    write_csv(tmp_path / "posts", grid(POSTS))
    ordered = [{key: c[key] for key in [*comment("p", 1), "distinguished"]} for c in COMMENTS]
    header, rest = write_csv(tmp_path / "comments", grid(ordered)).read_text("utf-8").split("\n", 1)
    (tmp_path / "comments").write_text(f"{header}\n{row}\n{rest}", "utf-8")
    reporter = Recorder()
    assert read(tmp_path, reporter=reporter) == EXPECTED
    assert ["comments, line 2: " in notice for notice in reporter.notices] == [True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"Some notes.\nMore notes.", "holds no threads"),
        (bytes(range(256)) * 9, "holds no threads"),
        (b'{"name": "settings"}', "its JSON has no posts or comments"),
        (b'[\n {"title": "a",\n', "not valid JSON at line 2"),
        (json.dumps(THREADS[0]).encode() + b"\n{\n{", "mostly damaged: 2 of 3"),
        (b'{"a":' * 2000 + b"1" + b"}" * 2000, "deeper than the limit of 850"),
        (b"id,body,score\n1,A reply,3", "no post bodies"),
        (json.dumps(COMMENTS).encode(), "30 comments but no post bodies"),
        (json.dumps(POSTS).encode(), "posts but no comments"),
        (json.dumps([POSTS[0], COMMENTS[-1]]).encode(), "None of the comments belongs"),
        (
            json.dumps(thread(replies=4)).encode(),
            "1 of 1 posts have fewer than five usable replies",
        ),
        (json.dumps(thread(selftext="[removed]")).encode(), "deleted or removed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_make_a_corpus_says_why(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    assert message in refusal(tmp_path / "file")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.csv.tar.gz"])
def test_a_table_as_pandas_packs_it(tmp_path, name):
    import pandas as pd

    pd.DataFrame(POSTS + COMMENTS).to_csv(tmp_path / name)
    assert read((tmp_path / name).rename(tmp_path / f"renamed-{name}")) == EXPECTED


def test_the_limits_on_lines_and_layers(tmp_path):
    (long := tmp_path / "a.gz").write_bytes(gzip.compress(b'{"body": "' + b"a" * 64_000_000, 1))
    assert "line 1, is over the limit" in refusal(long)
    assert "layers deep" in refusal(long.rename(tmp_path / "a.gz.gz.gz.gz.gz"))


@pytest.mark.parametrize("suffix", [*PACKERS, "zip", "tar", "xlsx", "parquet"])
def test_text_under_another_formats_suffix_is_refused(tmp_path, suffix):
    assert "is what its suffix says" in refusal(write_lines(tmp_path / f"a.{suffix}", THREADS))


@pytest.mark.parametrize("pack", PACKERS.values())
def test_a_packed_file_that_is_named_as_text_is_told_to_take_its_suffix(tmp_path, pack):
    path = write_lines(tmp_path / "a.jsonl", THREADS)
    path.write_bytes(pack(path.read_bytes()))
    assert "needs the suffix" in refusal(path) and "needs the suffix" in refusal(tmp_path)


def test_binary_files_beside_the_threads_are_passed_over(tmp_path):
    write_lines(tmp_path / "threads.jsonl", THREADS)
    sizes = [20_000] * 30 + [33_000_000]
    for seed, size in enumerate(sizes):
        (tmp_path / f"{seed}.npy").write_bytes(random.Random(seed).randbytes(size))
    assert read(tmp_path, reporter=(reporter := Recorder())) == EXPECTED
    assert sum("Passed over" in notice for notice in reporter.notices) == len(sizes)


@pytest.mark.parametrize(
    "poster",
    ["[OP] u/night_reader", "/u/night_reader • 2y ago", "night_reader (OP)", "OP @night_reader"],
)
def test_a_scraped_page_loses_its_marks_and_the_posters_own_comment(tmp_path, poster):
    page = Path(__file__).with_name("page-scrape.json").read_text("utf-8")
    (file := tmp_path / "page.json").write_text(
        page.replace("[OP] u/night_reader", poster), "utf-8"
    )
    (post,) = gather(file, order_is_ranking=True).threads
    assert post.title == "CMV: Libraries should stay open all night"
    assert post.body.endswith("every town should try it.")
    assert [text.split()[0] for text in post.references] == [
        "Night",
        "Lockers",
        "Most",
        "Early",
        "Cleaning",
    ]


@pytest.mark.parametrize("field", ["id", "author", "score", "created_utc", "_meta", "stickied"])
def test_a_field_nested_as_deep_as_is_allowed_gives_no_traceback(tmp_path, field):
    line = json.dumps(comment("p9", 50) | {field: "@"}).replace('"@"', "[" * 849 + "]" * 849)
    (tmp_path / "dump").write_text("\n".join([*map(json.dumps, THREADS), line]))
    assert read(tmp_path / "dump") == EXPECTED


def test_a_thread_hundreds_of_replies_deep(tmp_path):
    chain = comment("p1", 500)
    for n in range(499, 99, -1):
        chain = comment("p1", n, children=[chain])
    gathered = gather(write_lines(tmp_path / "deep", [thread(more=[chain])]))
    assert gathered.provenance.comments.dropped["not top-level"] == 400


def test_replies_without_scores_need_their_order_to_be_the_ranking(tmp_path):
    unscored = [comment("p1", n, score=None) for n in (5, 3, 6, 1, 2, 4)]
    as_json = write_lines(tmp_path / "json", [thread(replies=0, more=unscored)])
    wide = {"title": "CMV: Buses", "body": "Free."} | {
        f"Reply {n}": c["body"] for n, c in enumerate(unscored, 1)
    }
    for path in (as_json, write_csv(tmp_path / "wide", grid([wide]))):
        assert "carry no scores" in refusal(path)
        (ranked,) = gather(path, order_is_ranking=True).threads
        assert ranked.references == [c["body"] for c in unscored[:5]]
        assert ranked.reference_scores == [None] * 5


def test_numbered_reply_columns_with_scores(tmp_path):
    row = {"id": "p1", "title": "CMV: Buses", "selftext": "Free."}
    for n, text in enumerate(REPLIES, 1):
        row |= {f"comment_{n}": text, f"comment_{n}_score": n}
    assert read(write_csv(tmp_path / "wide", grid([row])))[0][3] == REPLIES[::-1]


def test_collapsed_comments_are_mentioned(tmp_path):
    page = formats.thread_page(THREADS[0])
    page[1]["data"]["children"].append({"kind": "more", "data": {"count": 7, "parent_id": "t3_p1"}})
    reporter = Recorder()
    assert read(write_lines(tmp_path / "page", [page]), reporter=reporter) == EXPECTED[:1]
    assert "leaves 7 comments" in reporter.notices[0]


@needs_real_data
def test_the_real_threads(tmp_path):
    source = REDDIT_DATA / "cmv_2015.jsonlist"
    real = read(source)
    assert len(real) == 51
    for _, title, body, references in real:
        assert not any(mark in body for mark in ("footnote", "EDIT", "Edit:", "_____"))
        assert not any(
            mark in " ".join([title, body, *references]) for mark in ("&gt;", "&amp;", "u/user_")
        )

    posts = [json.loads(line) for line in source.read_text("utf-8").splitlines()]
    keys = (
        "id",
        "title",
        "selftext",
        "author",
        "link_id",
        "parent_id",
        "body",
        "score",
        "created_utc",
        "distinguished",
    )
    items = posts + [c for post in posts for c in post["comments"] if "body" in c]
    assert (
        read(write_csv(tmp_path / "table", grid([{k: i.get(k) for k in keys} for i in items])))
        == real
    )


@needs_real_data
def test_the_other_real_files():
    assert "no post bodies" in refusal(REDDIT_DATA / "comments_only.csv")
    assert "fewer than five usable replies" in refusal(REDDIT_DATA / "thread_listing.json")
    for name, posts in (("pushshift", 10), ("convokit", 6)):
        provenance = gather(REDDIT_DATA / name).provenance
        assert (provenance.posts.read, provenance.damaged_lines) == (posts, 0)
