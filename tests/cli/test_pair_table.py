"""The table of pairs, through `tom-cmv build`, `tom-cmv corpus` and `load_dataset`."""

import hashlib
import json
import shutil
from bisect import bisect
from pathlib import Path

import pytest
from datasets import load_dataset

from tests.corpus.delta_threads import given_pair, won_thread
from tests.support import ROOT, refused, succeed, thread, write_lines
from tom_cmv.corpus.locate import SAMPLE_FOLDER, open_corpus

STATES = "sentiment title_emotion body_emotion emotion_phrases intent intent_phrases".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(*lines, out="corpus", options=("--no-states",)):
    shown = succeed("build", write_lines(Path("lines"), lines), "--out", out, *options)
    return open_corpus(Path(out).resolve()), " ".join(shown.split())


def column(name, *config):
    return list(load_dataset("corpus", *config, split="test", cache_dir="cache")[name])


def test_a_rebuilt_folder_gives_its_new_rows_in_both_tables():
    for post_id in ("p1", "p2"):
        build(won_thread(post_id))
        assert (column("id"), column("winner_id", "pairs")) == ([post_id], [f"{post_id}c1"])
    build(won_thread("p2", replies=6))  # No hash in the manifest covers the sixth reply.
    assert len(column("extra_replies")[0]) == 1
    build(thread("p3"))
    assert column("id") == ["p3"] and not list(Path("corpus").glob("pairs/*"))
    with pytest.raises(ValueError, match="'pairs' not found"):
        column("id", "pairs")


def test_a_corpus_with_no_posts_has_its_pairs_as_its_default_table():
    build(thread())
    assert column("id") == ["p1"]
    corpus, shown = build(given_pair(1, 2))
    assert not corpus.posts and "Wrote 1 pairs" in shown and "tom_cmv/changed_view" in shown
    assert column("loser_id", "pairs") == ["p1c2"]
    assert column("loser_id") == ["p1c2"]
    summary = " ".join(succeed("corpus", Path("corpus").resolve()).split())
    for part in ("Pairs 1, on 1 posts", corpus.manifest.pairs_hash, "Winner: Reply 1", "a loser"):
        assert part in summary


def test_pairs_have_the_documented_hash_and_leave_the_text_hash_alone():
    (with_pairs, _), (without, _) = build(won_thread()), build(thread())
    assert with_pairs.manifest.text_hash == without.manifest.text_hash
    assert without.manifest.pairs_hash is None
    (pair,) = with_pairs.pairs
    line = [pair.id, pair.title, pair.body, [pair.winner, pair.loser]]
    text = json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n"
    assert hashlib.sha256(text.encode()).hexdigest() == with_pairs.manifest.pairs_hash


def test_states_are_skipped_and_then_added_once_a_post():
    bare, shown = build(won_thread(), given_pair(1, 2, "p2"), given_pair(1, 3, "p2"))
    assert "To add them: tom-cmv build corpus/ --out corpus" in shown
    assert not bare.manifest.has_states
    assert not any(getattr(row, name) for row in bare.posts + bare.pairs for name in STATES)

    assert "2/2" in succeed("build", "corpus", "--out", "corpus")
    full = open_corpus(Path("corpus").resolve())
    assert full.manifest.has_states and full.manifest.pairs_hash == bare.manifest.pairs_hash
    assert all(pair.sentiment for pair in full.pairs)
    assert all(getattr(full.posts[0], name) == getattr(full.pairs[0], name) for name in STATES)

    succeed("build", "corpus", "--out", "corpus", "--no-states")
    assert open_corpus(Path("corpus").resolve()).pairs == full.pairs
    assert "runs no classifier" in refused("build", "lines", "--no-states", "--intent-model", "m")


@pytest.mark.parametrize(
    "lines",
    [
        [won_thread(), won_thread("p2", replies=2)],
        [given_pair(1, 2), given_pair(1, 3)],
        [thread(), given_pair(8, 9)],
    ],
)
@pytest.mark.parametrize("ranking", [(), ("--order-is-ranking",)])
def test_an_id_list_gives_both_tables_again(lines, ranking):
    first, _ = build(*lines, out="first", options=("--no-states", *ranking))
    options = ("--no-states", "--ids", "first/ids.txt")
    second, shown = build(*lines, won_thread("p9"), given_pair(4, 5), options=options)
    assert first.pairs and (second.posts, second.pairs) == (first.posts, first.pairs)
    assert "Everything in the id list was found" in shown


def test_an_id_list_names_the_replies_of_pairs_that_have_gone_or_changed():
    posts = [won_thread(f"p{n}", replies=2) for n in (1, 2)]
    build(*posts, out="first")
    posts[0]["comments"][1]["body"] = "[deleted]"
    posts[1]["comments"][0]["body"] = "Something else."
    later, _ = build(*posts, options=("--no-states", "--ids", "first/ids.txt"))
    changes = later.manifest.changes
    assert (changes.gone, changes.changed) == (["t1_p1c2"], ["t1_p2c1"])
    assert [pair.post_id for pair in later.pairs] == ["p2"]


def test_changed_pairs_are_refused(tmp_path):
    build(won_thread())
    shutil.copytree(SAMPLE_FOLDER / "pairs", "corpus/pairs", dirs_exist_ok=True)
    assert "does not match its text hash" in refused("corpus", tmp_path / "corpus")


def test_stored_corpora_and_id_lists_of_both_formats_open():
    stored = ROOT / "tests" / "stored"
    first, second = (open_corpus(stored / f"format-{n}" / "corpus") for n in (1, 2))
    assert (len(first.posts), first.pairs, first.manifest.has_states) == (10, [], True)
    assert [(pair.winner_id, pair.loser_id) for pair in second.pairs] == [("p1c1", "p1c2")]
    source, ids = stored / "format-2" / "threads.jsonl", stored / "format-2" / "corpus" / "ids.txt"
    succeed("build", source, "--ids", ids, "--no-states", "--out", "again")
    assert open_corpus(Path("again").resolve()).pairs == second.pairs


def test_the_sample_has_both_outcomes_in_every_band_of_length():
    lengths = [(len(p.winner.split()), len(p.loser.split())) for p in open_corpus("sample").pairs]
    cells = {(bisect([1.25, 1.5, 2], max(two) / min(two)), two[0] > two[1]) for two in lengths}
    assert len(cells) == 8
