"""`tom-cmv build` and `tom-cmv corpus`, with the real classifiers."""

import hashlib
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest
from datasets import load_dataset

from tests.corpus.services import START, FakeArchive
from tests.support import command, loopback, run, texts, thread, write_lines
from tom_cmv.corpus.locate import SAMPLE_FOLDER, open_corpus
from tom_cmv.states.classifier import ADAPTERS

COLUMNS = (
    "id title body created_utc references reference_ids reference_scores extra_replies sentiment "
    "title_emotion body_emotion emotion_phrases intent intent_phrases"
)
DATA = "data/test-00000-of-00001.parquet"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_a_built_folder_opens_with_load_dataset_and_a_rebuilt_one_with_its_new_rows(tmp_path):
    for post_id in ("p1", "p2"):
        write_lines(
            tmp_path / "threads", [thread(post_id, created_utc=None), thread("few", replies=4)]
        )
        built = command("build", "threads", "--out", "corpus")
        assert "fewer than five usable replies 1" in " ".join(built.stdout.split())
        rows = load_dataset("corpus", cache_dir=str(tmp_path / "cache"))
        assert list(rows) == ["test"] and rows["test"].column_names == COLUMNS.split()
        assert list(rows["test"]["id"]) == [post_id]
        (tmp_path / "corpus" / f"notes on {post_id}").write_text("Mine.")
    assert (tmp_path / "corpus" / "notes on p1").exists()
    assert not any(b"replier" in (data or b"") for data in contents("corpus").values())
    subprocess.run(["git", "init", "-q"], check=True)
    assert "corpus" not in subprocess.check_output(["git", "status", "--short"], text=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "There is no file or folder missing"),
        (["few"], "fewer than five usable replies"),
        (["good", "--emotion-model", "./nowhere"], "There is no model folder"),
        (["good", "--source", "reddit"], "two sources"),
        (["good", "--after", "2030-01-01"], "outside the dates"),
        (["--after", "01/02/2024"], "is not a date"),
        (["--before", "2020-01-01"], "Give an --after that is earlier"),
        (["good", "--ids", "good"], "line 1, is not an id"),
        (["--ids", "good", "--limit", "3"], "already names the posts"),
        (["--order-is-ranking"], "Downloaded replies have scores"),
        (["corpus", "--strip-quotes"], "Give it alone"),
        (["good", "--public"], "--public is for a push"),
    ],
)
def test_a_failed_build_says_why_and_leaves_the_corpus_untouched(
    tmp_path, monkeypatch, arguments, message
):
    monkeypatch.setenv("TOM_CMV_ARCHIVE_URL", "http://127.0.0.1:9")
    write_lines(tmp_path / "few", [thread(replies=4)])
    write_lines(tmp_path / "good", [thread()])
    before = contents(shutil.copytree(SAMPLE_FOLDER, tmp_path / "corpus"))
    failed = command("build", *arguments, "--out", "corpus")
    assert failed.exit_code == 1 and message in failed.stderr.splitlines()[-1]
    assert contents(tmp_path / "corpus") == before


def test_a_folder_that_is_not_a_corpus_is_not_written_over(tmp_path):
    write_lines(tmp_path / "threads", [thread()])
    assert "is not a corpus" in command("build", "threads", "--out", ".").stderr
    assert "Cannot write" in command("build", "threads", "--out", "threads/corpus").stderr


def test_a_corpus_as_the_source_keeps_its_text_and_takes_new_states(tmp_path):
    write_lines(tmp_path / "threads", [thread(selftext="I love buses so much.")])
    command("build", "threads", "--out", "first", "--after", "2024-01-01")
    description = shutil.copytree(ADAPTERS / "emotion", tmp_path / "other") / "classifier.json"
    settings = json.loads(description.read_text())
    description.write_text(json.dumps({**settings, "labels": settings["labels"][::-1]}))
    command("build", "first", "--out", "second", "--emotion-model", tmp_path / "other")

    first, second = (open_corpus(tmp_path / name).manifest for name in ("first", "second"))
    assert (second.text_hash, second.window) == (first.text_hash, first.window)
    assert second.states_hash != first.states_hash
    assert Path("second/ids.txt").read_bytes() == Path("first/ids.txt").read_bytes()


def test_a_corpus_is_rebuilt_from_its_own_id_list_and_a_dump(tmp_path):
    post = thread()
    post["comments"][0]["body"] = "> Fares\n\nNo."
    write_lines(tmp_path / "threads", [post])
    command("build", "threads", "--out", "first", "--strip-quotes")
    write_lines(tmp_path / "threads", [post, thread("p2")])
    rebuilt = command("build", "threads", "--ids", "first/ids.txt", "--out", "second")
    assert "Everything in the id list was found" in rebuilt.stdout
    assert open_corpus(tmp_path / "second").posts == open_corpus(tmp_path / "first").posts


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_bare_build_resumes_after_a_stop_and_becomes_the_default_corpus(
    tmp_path, monkeypatch, stop
):
    archive = FakeArchive([thread(f"p{n}", created_utc=START + n) for n in range(2)])
    with loopback(archive) as address:
        monkeypatch.setenv("TOM_CMV_ARCHIVE_URL", address)
        program = Path(sys.executable).with_name("tom-cmv")
        with subprocess.Popen(
            [program, "build"],
            stderr=subprocess.PIPE,
            text=True,
            # A job that was started in the background inherits a deaf SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            archive.faults = {5: lambda: process.send_signal(stop)}
            assert "Traceback" not in process.communicate(timeout=300)[1]
        assert process.returncode != 0 and not (tmp_path / "home" / "corpus").exists()

        archive.calls, archive.faults = [], {}
        assert "Resuming" in command("build").stderr
    assert {call.query["link_id"] for call in archive.calls} == {"p1"}
    assert not list((tmp_path / "home" / "downloads").iterdir())

    command("build", write_lines(tmp_path / "threads", archive.threads), "--out", "from_file")
    default = open_corpus(None).manifest
    assert default.text_hash == open_corpus(tmp_path / "from_file").manifest.text_hash
    assert (default.window.after, default.window.limit) == ("2024-02-01T00:00:00Z", 1000)
    assert default.text_hash in command("corpus").stdout


def test_the_hashes_are_the_documented_ones():
    corpus = open_corpus("sample")
    lines = (
        json.dumps(text, ensure_ascii=False, separators=(",", ":")) + "\n"
        for text in texts(corpus.posts)
    )
    assert hashlib.sha256("".join(lines).encode()).hexdigest() == corpus.manifest.text_hash


def change_a_column(column):
    def change(folder):
        import pyarrow as pa
        import pyarrow.parquet as pq

        rows = pq.read_table(folder / DATA).to_pylist()
        rows[0][column] = "Changed"
        pq.write_table(pa.Table.from_pylist(rows), folder / DATA)

    return change


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: (folder / DATA).write_bytes(b"PAR1"), "is damaged"),
        (lambda folder: (folder / DATA).unlink(), "is damaged"),
        (lambda folder: (folder / "manifest.json").unlink(), "is damaged"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "is damaged"),
        (
            lambda folder: (folder / "manifest.json").write_text('{"format_version": 99}'),
            "Upgrade tom-cmv",
        ),
        (change_a_column("title"), "does not match its text hash"),
        (change_a_column("sentiment"), "do not match its states hash"),
    ],
)
def test_a_damaged_corpus_is_refused(tmp_path, harm, message):
    harm(shutil.copytree(SAMPLE_FOLDER, tmp_path / "corpus"))
    with pytest.raises(click.ClickException, match=message):
        open_corpus(tmp_path / "corpus")


def test_corpus_describes_the_sample_as_model_written():
    shown = run("tom-cmv", "corpus", "sample").stdout
    manifest = open_corpus("sample").manifest
    for part in (
        "10 posts; model-written",
        manifest.states_hash,
        "Median",
        "body_emotion",
        "Best reply: Price",
    ):
        assert part in shown


def test_corpus_prints_in_an_ascii_locale():
    assert run("tom-cmv", "corpus", "sample", PYTHONIOENCODING="ascii").returncode == 0


def test_a_posts_text_is_not_markup_or_terminal_codes(tmp_path):
    write_lines(tmp_path / "threads", [thread(title="CMV: [/bold] \x1b[2J :smile:")])
    command("build", "threads", "--out", "corpus")
    assert "CMV: [/bold] \ufffd[2J :smile:" in command("corpus", tmp_path / "corpus").stdout
