"""Model-written threads under other names and in other shapes, as scrapers save them."""

import json

import pytest

from tests.corpus.formats import COMMENTS, EXPECTED, POSTS, THREADS, grid, renamed, write_csv
from tests.corpus.formats import TABLES as LAYOUTS
from tests.corpus.services import MAY
from tests.support import Recorder, gather, texts, thread, write_lines

STYLES = {
    "camelCase": lambda words: words[0] + "".join(map(str.title, words[1:])),
    "PascalCase": lambda words: "".join(map(str.title, words)),
    "UPPER-KEBAB": lambda words: "-".join(words).upper(),
    "squashed": "".join,
}
WRITERS = {"csv": lambda path, rows: write_csv(path, grid(rows)), "json": write_lines}


def read(*paths, **options):
    return texts(gather(*paths, **options).threads)


def address(post_id, comment_id=""):
    return f"https://www.reddit.com/r/changemyview/comments/{post_id}/cmv_buses/{comment_id}"


def without(row, *names):
    return {key: value for key, value in row.items() if key not in names}


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("style", STYLES)
def test_columns_and_keys_in_any_case_style(tmp_path, style, write):
    rows = [
        renamed(
            row,
            score="up_votes",
            author="user_name",
            created_utc="created_at",
            link_id="post_id",
            selftext="self_text",
        )
        for row in POSTS + COMMENTS
    ]
    rows = [{STYLES[style](key.split("_")): value for key, value in row.items()} for row in rows]
    assert read(WRITERS[write](tmp_path / "export", rows)) == EXPECTED


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_table_saved_as_json_records(tmp_path, layout):
    for number, rows in enumerate(LAYOUTS[layout]):
        header, *cells = grid(rows)
        records = [dict(zip(header, row, strict=True)) for row in cells]
        (tmp_path / str(number)).write_text(json.dumps(records), "utf-8")
    assert read(tmp_path) == EXPECTED


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("column", ["link", "url", "permalink", "commentUrl"])
def test_ids_are_read_from_permalinks(tmp_path, column, write):
    posts = [without(post, "id") | {"url": address(post["id"])} for post in POSTS]
    comments = [
        without(c, "id", "link_id") | {column: address(c["link_id"][3:], f"{c['id']}/?context=3")}
        for c in COMMENTS
    ]
    paths = WRITERS[write](tmp_path / "a", posts), WRITERS[write](tmp_path / "b", comments)
    gathered = gather(*paths)
    assert texts(gathered.threads) == EXPECTED
    assert next(iter(gathered.threads)).reference_ids[0] == "p1c11"


def test_comments_numbered_by_their_place_in_the_thread(tmp_path):
    posts = [without(post, "id") | {"url": address(post["id"])} for post in POSTS]
    comments = [
        without(renamed(c, body="comment"), "id", "link_id", "parent_id")
        | {"url": address(post["id"]), "comment_id": n if c["parent_id"] == c["link_id"] else "1_1"}
        for post in THREADS
        for n, c in enumerate(post["comments"], 1)
    ]
    paths = write_csv(tmp_path / "a", grid(posts)), write_csv(tmp_path / "b", grid(comments))
    gathered = gather(*paths, reporter=(reporter := Recorder()))
    assert texts(gathered.threads) == EXPECTED and not reporter.notices
    (tmp_path / "ids.txt").write_text("".join(gathered.id_lines()), "utf-8")
    rebuilt = gather(*paths, ids=tmp_path / "ids.txt")
    assert texts(rebuilt.threads) == EXPECTED and not rebuilt.provenance.changes.changed


@pytest.mark.parametrize("key", ["submission_metadata", "post"])
@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_post_beside_its_comments(tmp_path, key, is_wrapped):
    post = without(POSTS[0], "id") | {"permalink": address("p1")}
    export = {key: post, "comments": [without(c, "link_id") for c in THREADS[0]["comments"]]}
    if is_wrapped:
        export = {"settings": {"url": address("p1")}, "data": export}
    (tmp_path / "export").write_text(json.dumps(export, indent=2), "utf-8")
    assert read(tmp_path / "export") == EXPECTED[:1]


def test_a_crossposts_origin_is_not_read_as_a_post(tmp_path):
    post = THREADS[0] | {"crosspost_parent_list": [POSTS[1]]}
    assert gather(write_lines(tmp_path / "threads", [post])).provenance.posts.read == 1


@pytest.mark.parametrize(
    "notes", [{"_meta": str({"note": "no_2nd_retrieval"})}, {"_meta.note": "no_2nd_retrieval"}]
)
def test_the_archives_notes_in_a_table(tmp_path, notes):
    rows = [POSTS[0], POSTS[1] | notes, *COMMENTS]
    assert read(write_csv(tmp_path / "table", grid(rows))) == EXPECTED[:1]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(
    ("notes", "dropped"),
    [
        ({"_meta": {"retrieved_2nd_on": MAY + 130_000}}, {"missed"}),
        ({"_meta.retrieved_2nd_on": MAY + 130_000}, {"missed"}),
        ({}, set()),
    ],
)
def test_a_post_without_notes_was_missed_only_among_the_archives_own(
    tmp_path, write, notes, dropped
):
    posts = [
        thread("missed", created_utc=MAY, retrieved_on=MAY + 15),
        thread("seen", created_utc=MAY, retrieved_on=MAY + 15) | notes,
        thread("older", created_utc=MAY - 99, retrieved_on=MAY - 84),
        thread("late", created_utc=MAY, retrieved_on=MAY + 999_999),
        thread("scraped", created_utc=MAY),
    ]
    rows = [without(p, "comments") for p in posts] + [c for p in posts for c in p["comments"]]
    kept = {post_id for post_id, *_ in read(WRITERS[write](tmp_path / "export", rows))}
    assert {post["id"] for post in posts} - kept == dropped
