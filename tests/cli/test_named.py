"""tan2016 and tan2016-train, from a loopback mirror."""

import bz2
import json
import re
import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from hashlib import sha256
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import label_held_out
import tom_cmv
from benchmarks.stand_in_zip import write_zip
from tests.corpus.delta_threads import given_pair
from tests.mirror import PAIR_FILE, ZIP, checksums, fake_files, serving
from tests.support import (
    REDDIT_DATA,
    Recorder,
    loopback,
    needs_real_data,
    refused,
    run,
    succeed,
    write_lines,
)
from tom_cmv.corpus.held_out import held_out_posts
from tom_cmv.corpus.locate import SAMPLE_FOLDER, open_corpus
from tom_cmv.corpus.published import PublishedFile, fetch
from tom_cmv.states.reader import StateReader

PAIRS_HASH = "60bdb97bf71b"
OTHER_WAYS = ("`tom-cmv build`", "`tom-cmv build FILE`", "`-T dataset=sample`")


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    files = fake_files(tmp_path)
    monkeypatch.setenv("TOM_CMV_DATA_CHECKSUMS", checksums(files))
    with serving(files, monkeypatch) as mirror:
        yield mirror


@pytest.fixture
def real_pairs(monkeypatch):
    with serving({PAIR_FILE: (REDDIT_DATA / PAIR_FILE).read_bytes()}, monkeypatch) as mirror:
        yield mirror


def answered_threads(pairs):
    threads = defaultdict(dict)
    for pair in pairs:
        for comment in pair["positive"]["comments"] + pair["negative"]["comments"]:
            answer = {"id": f"a{comment['id']}", "parent_id": f"t1_{comment['id']}", "body": "∆"}
            threads[pair["op_name"]] |= {
                comment["id"]: comment,
                answer["id"]: answer | {"author": pair["op_author"]},
            }
    return {name: list(thread.values()) for name, thread in threads.items()}


def prompts(*options):
    shown = succeed("prompts", *options).splitlines()
    return [json.loads(line) for line in shown if line.startswith("{")]


def test_each_task_fetches_its_own_table_once_and_never_takes_the_sample(mirror):
    pairs = tom_cmv.changed_view("combined")
    assert mirror.asked == [PAIR_FILE]
    posts = tom_cmv.combined(metrics="rouge_l")
    assert sorted(sample.metadata["post_id"] for sample in pairs.dataset) == ["p1", "p2", "p3"]
    assert sorted(sample.id for sample in posts.dataset) == ["p1", "p2"]
    assert all(task.dataset.name.startswith("tan2016-copy-") for task in (pairs, posts))
    assert "2 posts" in succeed("corpus") and "3, on 3 posts" in succeed("corpus", "tan2016")
    assert open_corpus("tan2016-train").posts and mirror.asked == [PAIR_FILE, ZIP]


def test_the_contents_are_frozen(mirror):
    """If this fails, a change of rules has changed a named corpus. Give the new one a new name."""
    test, train = (open_corpus(name) for name in ("tan2016", "tan2016-train"))
    assert [(pair.winner_id, pair.loser_id) for pair in train.pairs] == [
        ("p4c3", "p4c4"),
        ("p5c3", "p5c4"),
    ]
    assert [post.id for post in train.posts] == ["p4", "p5", "p6"]
    assert {post.created_utc for post in train.posts} == {1_706_832_001}  # that of reply 1
    assert train.manifest.pairs.dropped["the delta was not for a top-level reply alone"] == 1
    hashes = [h[:8] for c in (test, train) for h in (c.manifest.text_hash, c.manifest.pairs_hash)]
    assert " ".join(hashes) == "4f41617b d49629d1 856dab74 04ff9548"


def test_placebo_states_stay_within_a_table_in_a_copy_too(mirror):
    def placebos(dataset):
        return {
            s.id: s.metadata["placebo_states"] for s in tom_cmv.placebo(dataset, "rouge_l").dataset
        }

    asked = ("--task", "changed_view", "--conditions", "placebo")
    before = prompts(*asked)
    succeed("build", "tan2016", "--out", "copy")
    assert before == prompts(*asked) == prompts(*asked, "--dataset", Path("copy").absolute())
    assert {key: other["id"] for key, other in placebos(None).items()} == {"p1": "p2", "p2": "p1"}


def test_the_training_set_is_labelled_only_for_a_condition_that_needs_it(mirror, tmp_path):
    def states_hash(condition):
        return tom_cmv.changed_view(condition, "tan2016-train").metadata["corpus"]["states_hash"]

    estimate = ("estimate", "--task", "changed_view", "--dataset", "tan2016-train")
    assert "Labelling the mental states of 2 posts takes" in succeed(*estimate)
    assert "Labelling" not in succeed(*estimate, "--conditions", "baseline")
    bare = states_hash("baseline")
    assert not list(tmp_path.glob("home/cache/states/*/*"))
    assert (
        states_hash("combined") != bare and len(list(tmp_path.glob("home/cache/states/*/*"))) == 2
    )
    assert states_hash("baseline") == bare  # A run that began before the labelling can be resumed.


def test_answers_with_and_without_states_make_one_study_and_one_rating_plan(mirror):
    dataset = ("--dataset", "tan2016-train")
    asked = prompts(*dataset, "--conditions", "baseline,combined")
    answers = [{"id": p["id"], "completion": f"1. {p['condition']} reply"} for p in asked]
    file = write_lines(Path("answers.jsonl"), answers)
    succeed("score", file, *dataset, "--model", "m", "--metrics", "rouge_l")
    shown = succeed("report", "--quick", "--out", "report")
    assert len(json.loads(Path("report/results.json").read_text(encoding="utf-8"))["studies"]) == 1
    assert "differ, so" not in shown
    succeed("ratings", "plan", "--raters", "a,b,c,d", "--out", "study")


def test_what_is_fetched_ahead_needs_no_network_later(mirror):
    assert "Ready: the posts of" in succeed("cache", "fetch", "--metrics", "rouge_l")
    mirror.files.clear()
    assert prompts("--limit", 1) and prompts("--task", "changed_view", "--dataset", "tan2016-train")


def test_only_a_corpus_that_was_named_fails_a_fetch():
    fetch = ("cache", "fetch", "--metrics", "rouge_l")
    assert "Not fetched. Cannot download" in succeed(*fetch)
    assert "Cannot download" in refused(*fetch, "--dataset", "tan2016")


@pytest.mark.parametrize("task", [tom_cmv.baseline, tom_cmv.changed_view])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("no network", "Connection refused"),
        ("missing", "404"),
        ("broken off", "Cannot download"),
        ("a web page", "is not the published"),
        ("other threads", "is not the published"),
    ],
)
def test_a_failed_download_names_its_cause_and_can_be_tried_again(
    mirror, tmp_path, monkeypatch, task, fault, cause
):
    whole = dict(mirror.files)
    with monkeypatch.context() as patch, socket.socket() as unused:
        patch.delenv("TOM_CMV_DATA_CHECKSUMS")
        if fault == "no network":
            unused.bind(("127.0.0.1", 0))
            patch.setenv("TOM_CMV_DATA_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
        elif fault == "broken off":
            patch.setattr(mirror, "before_answer", lambda: {"Content-Length": 10**6})
        elif fault == "missing":
            mirror.files.clear()
        elif fault == "a web page":
            mirror.files |= dict.fromkeys(whole, b"<html>Sign in</html>")
        with pytest.raises(click.ClickException, match=cause) as raised:
            task()
    assert all(way in raised.value.message for way in OTHER_WAYS)
    assert len(raised.value.message.splitlines()) == 3
    assert not list(tmp_path.glob("home/corpora/*/*/"))
    mirror.files |= whole
    assert open_corpus("tan2016-train", "pairs").pairs and open_corpus(None, "pairs").pairs


def test_commands_that_start_together_build_once_after_a_kill(mirror, tmp_path):
    def start():
        arguments = ("corpus", "tan2016-train", "--task", "changed_view")
        program = Path(sys.executable).with_name("tom-cmv")
        return subprocess.Popen([program, *arguments], stdout=subprocess.PIPE, text=True)

    with start() as killed:
        mirror.before_answer = lambda: killed.kill() or {}
        assert killed.wait() != 0
    (home,) = tmp_path.glob("home/corpora/*")
    (home / ".tom-cmv-left" / "corpus").mkdir(parents=True)
    mirror.before_answer = lambda: time.sleep(2) or {}
    first, second = (process.communicate()[0] for process in [start(), start()])
    assert "2, on 2 posts" in first and first == second and mirror.asked == [ZIP, ZIP]
    assert [path.name for path in home.glob("*/")] == ["pairs-without-states"]


def test_a_damaged_table_says_how_to_get_it_again(mirror, tmp_path):
    open_corpus("tan2016-train", "pairs")
    (folder,) = tmp_path.glob("home/corpora/*/*/")
    (folder / "manifest.json").write_text("{")
    assert f"Cannot open {folder}" in refused("corpus", "tan2016-train", "--task", "changed_view")


def test_a_folder_never_passes_for_a_named_corpus():
    succeed("build", "sample", "--no-states", "--out", "tan2016")
    assert "tan2016-local" in succeed("corpus", "tan2016/")
    assert "give tan2016/" in refused("build", "tan2016", "--out", "tan2016")
    succeed("build", "tan2016/", "--no-states", "--out", "copy")


@needs_real_data
def test_the_training_set_never_holds_a_held_out_post(tmp_path, monkeypatch):
    with bz2.open(REDDIT_DATA / PAIR_FILE) as file:
        pairs = [json.loads(line) | {"train": 1} for line in file][:20]
    pairs.append(given_pair(3, 4, "p4") | {"train": 1})
    files = {ZIP: write_zip(tmp_path / "z.zip", pairs, answered_threads(pairs)).read_bytes()}
    monkeypatch.setenv("TOM_CMV_DATA_CHECKSUMS", checksums(files))
    with serving(files, monkeypatch):
        assert [pair.post_id for pair in open_corpus("tan2016-train", "pairs").pairs] == ["p4"]


def test_a_saved_corpus_goes_before_the_standard_set(tmp_path):
    shutil.copytree(SAMPLE_FOLDER, tmp_path / "home" / "corpus")
    assert len(tom_cmv.changed_view().dataset) == 16


def test_the_shipped_states_are_those_of_todays_classifiers():
    posts = held_out_posts().values()
    assert len({post.id for post in posts}) == 542
    assert all(post.classifiers == StateReader().classifiers for post in posts)


def test_the_labelling_script_resumes_and_writes_no_text():
    def label(*lines):
        arguments = [str(write_lines(Path("pairs.jsonl"), lines)), "--out", "states.jsonl"]
        result = CliRunner().invoke(label_held_out.main, arguments, catch_exceptions=False)
        held_out_posts.cache_clear()
        return result.stdout

    label(given_pair(1, 2))
    other = given_pair(1, 2, "p2") | {"op_title": "CMV: Trams are best"}
    assert "2 posts, of which 1 were labelled now" in label(given_pair(1, 2), other)
    line, (post, _) = given_pair(1, 2), held_out_posts(Path("states.jsonl")).values()
    text = line["op_title"], line["op_text"]
    assert post.states(*text) == StateReader().read(*text) and post.intent_phrases
    assert "Buses" not in Path("states.jsonl").read_text(encoding="utf-8")


@needs_real_data
def test_the_real_pairs_come_with_their_states_and_load_no_torch(real_pairs):
    code = (
        "import json, sys, tom_cmv; corpus = tom_cmv.changed_view('combined').metadata['corpus']; "
        "print(json.dumps([corpus, 'torch' in sys.modules]))"
    )
    corpus, has_torch = json.loads(run("python", "-c", code).stdout)
    assert (corpus["name"], corpus["text_hash"][:12], has_torch) == ("tan2016", PAIRS_HASH, False)
    assert corpus["states_hash"][:12] == "01019da17557"
    pairs = open_corpus("tan2016", "pairs").pairs
    assert len(pairs) == 544
    for pair in pairs[::200]:
        assert vars(StateReader().read(pair.title, pair.body)).items() <= vars(pair).items()
    first = prompts("--task", "changed_view", "--conditions", "baseline", "--limit", 100)
    assert len({prompt["post_id"] for prompt in first}) > 85


@needs_real_data
def test_a_pair_file_that_lacks_a_line_is_not_the_standard_set(real_pairs):
    lines = bz2.decompress(real_pairs.files[PAIR_FILE]).splitlines(keepends=True)
    real_pairs.files[PAIR_FILE] = bz2.compress(b"".join(lines[10:]), 1)
    assert "is not the published" in refused("prompts", "--task", "changed_view")


@needs_real_data
def test_the_zips_marks_give_the_pairs_that_the_pair_file_gives(real_pairs, tmp_path, monkeypatch):
    with bz2.open(REDDIT_DATA / PAIR_FILE) as file:
        pairs = [json.loads(line) | {"train": 1} for line in file]
    for pair in pairs:  # The training set would refuse the held-out posts as they are.
        pair |= {"op_name": f"{pair['op_name']}x", "op_title": f"{pair['op_title']} (again)"}
        for comment in pair["positive"]["comments"] + pair["negative"]["comments"]:
            comment["parent_id"] += "x" if comment["parent_id"].startswith("t3_") else ""
    real_pairs.files[ZIP] = write_zip(tmp_path / "z", pairs, answered_threads(pairs)).read_bytes()
    monkeypatch.setenv("TOM_CMV_DATA_CHECKSUMS", checksums({ZIP: real_pairs.files[ZIP]}))
    test, train = (open_corpus(name, "pairs") for name in ("tan2016", "tan2016-train"))
    assert test.manifest.name == "tan2016"
    texts = [{(pair.body, pair.winner, pair.loser) for pair in c.pairs} for c in (test, train)]
    assert texts[0] == texts[1] and len(train.pairs) == 544


def test_following_the_advice_on_a_wrong_checksum_uses_the_users_own_file(tmp_path, monkeypatch):
    content = fake_files(tmp_path)[ZIP]
    (own := tmp_path / "home" / "published" / ZIP).parent.mkdir(parents=True)
    own.write_bytes(content)
    advice = re.search(r"set (TOM_CMV_DATA_CHECKSUMS)=(\w+)", refused("corpus", "tan2016-train"))
    monkeypatch.setenv(*advice.groups())
    assert "3 posts" in succeed("corpus", "tan2016-train") and own.read_bytes() == content


def test_the_pairs_are_described_without_the_zip(mirror):
    del mirror.files[ZIP]
    for _ in range(2):
        assert "3, on 3 posts" in succeed("corpus", "tan2016")
    assert mirror.asked == [ZIP, PAIR_FILE]  # The second time, it describes what is here.


def test_addresses_are_tried_in_turn_against_the_checksums(monkeypatch):
    def respond(call):
        asked.append(call.path)
        is_down = call.path == "/busy" or asked == ["/gone", "/busy", "/busy", "/other", "/plain"]
        if call.path == "/gone" or is_down:
            return 503 if is_down else 404, {}, b""
        return 200, {}, b"the pairs" if call.path == "/plain" else b"a sign-in page"

    monkeypatch.delenv("TOM_CMV_DATA_URL")
    asked, paths = [], ("/gone", "/busy", "/other", "/plain", "/spare")
    with loopback(respond) as address:
        addresses, unpacked = tuple(address + p for p in paths), sha256(b"the pairs").hexdigest()
        fetch(file := PublishedFile("a.bz2", "sha256", "0" * 64, addresses, unpacked), Recorder())
    assert asked == ["/gone", "/busy", "/busy", "/other", "/plain", "/plain"]
    assert bz2.decompress(file.path.read_bytes()) == b"the pairs"
