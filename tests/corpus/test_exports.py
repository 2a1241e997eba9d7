"""Model-written threads under other names and in other shapes, as scrapers save them."""

import json
from functools import partial

import pytest

from tests.corpus.formats import (
    COMMENTS,
    EXPECTED,
    POSTS,
    THREADS,
    grid,
    nested,
    renamed,
    write_csv,
    write_parquet,
)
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
    (tmp_path / "ids.txt").write_text("".join(gathered.id_lines), "utf-8")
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


def posts_and_pairs(*paths):
    gathered = gather(*paths)
    return texts(gathered.threads), [(pair.winner, pair.loser) for pair in gathered.pairs]


@pytest.mark.parametrize(("write", "suffix"), [(write_csv, "csv"), (write_parquet, "parquet")])
def test_ids_that_pandas_wrote_as_floats(tmp_path, write, suffix):
    def as_float(name):
        return None if name.startswith("t3_") else 8800.0 + int(name.partition("c")[2])

    comments = [
        {**c, "id": as_float(c["id"]), "link_id": 44.0, "parent_id": as_float(c["parent_id"])}
        for c in THREADS[0]["comments"]
    ]
    write(tmp_path / f"posts.{suffix}", grid([POSTS[0] | {"id": 44}]))
    write(tmp_path / f"comments.{suffix}", grid(comments))
    gathered = gather(tmp_path)
    assert texts(gathered.threads) == [("44", *EXPECTED[0][1:])]
    assert [(pair.winner_id, pair.loser_id) for pair in gathered.pairs] == [("8801", "8802")]


def keyed_by_address(post, replies):
    opening = {"author": post["author"], "body": post["selftext"]}
    return {address(post["id"]): {"title": post["title"], "op": opening, "comments": replies}}


def keyed_by_id(post, replies):
    return {f"t3_{post['id']}": without(post, "id", "comments") | {"replies": replies}}


def tree(post, replies, prefix="t3_"):
    root = {"id": prefix + post["id"], "speaker": post["author"], "text": post["selftext"]}
    about = {"title": post["title"], "op_text": post["selftext"]}
    return [about | {"tree": [root | {"children": replies}]}]


@pytest.mark.parametrize("shape", [keyed_by_address, keyed_by_id, tree, partial(tree, prefix="")])
def test_a_post_whose_id_or_text_is_a_level_away(tmp_path, shape):
    replies = nested(THREADS[0], lambda c, under: {**c, "children": under})
    (tmp_path / "export.json").write_text(json.dumps(shape(THREADS[0], replies)))
    plain = write_lines(tmp_path / "plain", THREADS[:1])
    assert posts_and_pairs(tmp_path / "export.json") == posts_and_pairs(plain)
