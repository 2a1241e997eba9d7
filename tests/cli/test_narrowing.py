"""`tom-cmv build --exclude`, and dates on a corpus."""

from pathlib import Path

import pytest

from tests.corpus.delta_threads import given_pair, won_thread
from tests.support import (
    REDDIT_DATA,
    needs_real_data,
    refused,
    succeed,
    thread,
    write_lines,
)
from tom_cmv.corpus.locate import open_corpus

EXCLUDED = "in an excluded corpus"


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(source, out, *options):
    if isinstance(source, list):
        source = write_lines(Path(f"{out}.jsonl"), source)
    succeed("build", source, "--no-states", "--out", out, *options)
    return open_corpus(Path(out).absolute())


def post_ids(corpus):
    return [post.id for post in corpus.posts], [pair.post_id for pair in corpus.pairs]


@pytest.mark.parametrize("is_corpus", [False, True])
def test_posts_of_either_table_are_left_out_by_id_or_by_text(is_corpus):
    build([thread("p1"), given_pair(1, 2, "p2")], "test")
    build([thread("other", title=thread("p3")["title"])], "more")
    threads = [won_thread(f"p{n}") for n in range(1, 5)]
    threads[0]["selftext"] = "The poster has since rewritten this."
    build(threads, "all")
    excluded = ("--exclude", Path("test").absolute(), "--exclude", Path("more").absolute())
    train = build("all" if is_corpus else threads, "train", *excluded)

    manifest = train.manifest
    assert post_ids(train) == (["p4"], ["p4"])
    assert manifest.posts.dropped[EXCLUDED] == manifest.pairs.dropped[EXCLUDED] == 3
    assert (manifest.posts.kept, manifest.pairs.kept, manifest.comments.kept) == (1, 1, 5)
    again = build(threads, "again", "--ids", "train/ids.txt")
    assert (again.posts, again.pairs) == (train.posts, train.pairs)


def test_a_date_splits_a_corpus_with_no_post_on_both_sides():
    day = 1_706_832_000  # 2 February 2024
    build([won_thread("p1", created_utc=day - 1), won_thread("p2", created_utc=day)], "all")
    early, late = (build("all", flag[2:], flag, "2024-02-02") for flag in ("--before", "--after"))
    assert (post_ids(early), post_ids(late)) == ((["p1"], ["p1"]), (["p2"], ["p2"]))
    assert late.manifest.window.after == late.manifest.window.first_post == "2024-02-02T00:00:00Z"
    assert "or outside the dates" in refused("build", "all", "--after", "2030-01-01")
    assert "Give it alone" in refused("build", "all", "--limit", 1)


def test_a_narrowed_corpus_keeps_its_states():
    post = open_corpus("sample").posts[0]
    build([thread(title=post.title, selftext=post.body)], "one")
    rest = build("sample", "rest", "--exclude", Path("one").absolute())
    assert rest.posts == open_corpus("sample").posts[1:] and rest.manifest.model_written


def test_a_wrong_name_to_exclude_stops_the_build_before_any_download():
    assert "There is no corpus at" in refused("build", "--exclude", "tan2061")


@needs_real_data
def test_the_test_set_is_excluded_with_no_download():
    threads = build(REDDIT_DATA / "cmv_2015.jsonlist", "train", "--exclude", "tan2016")
    test = build(REDDIT_DATA / "heldout_pair_data.jsonlist.bz2", "test")
    references = {key for post in threads.posts for key in post.reference_ids}
    assert references and not references & {pair.winner_id for pair in test.pairs}
    assert threads.manifest.posts.dropped[EXCLUDED] == 51 - len(threads.posts) == 44
