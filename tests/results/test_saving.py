"""A log or a report is replaced whole or not at all, and paid work is kept."""

import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from tests.five_replies.judge.verdicts import GRADER, JUDGE, grader_server, judged
from tests.reports import report
from tests.runs import evaluate, results
from tests.support import REPLIES, refused, succeed


def start(*arguments):
    program = Path(sys.executable).with_name("tom-cmv")
    return subprocess.Popen([program, *map(str, arguments)], stderr=subprocess.PIPE, text=True)


@contextmanager
def full_disk(room):
    """No file can grow past `room` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_while_the_log_is_written_leaves_it_whole(stop, tmp_path, monkeypatch):
    path = Path(evaluate(settings={"limit": 10, "epochs": 5})[0].location)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with start("score", path, "--metrics", "rouge_lsum") as process:
        while not any(entry.is_dir() for entry in scratch.glob("tmp*")):
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(stop)
    assert len(read_eval_log(str(path)).samples) == 50
    succeed("score", path, "--metrics", "rouge_lsum")
    assert list(path.parent.iterdir()) == [path]


def test_a_second_command_waits_and_both_metrics_are_kept(monkeypatch):
    path = evaluate()[0].location
    go_on = threading.Event()
    with grader_server(monkeypatch, lambda _: go_on.wait(120) and "VERDICT: yes") as asked:
        first = start("score", path, "--metrics", "reasoning_correctness", "--grader", GRADER)
        while not asked:
            assert first.poll() is None
            time.sleep(0.01)
        second = start("score", path, "--metrics", "rouge_lsum")
        assert "Waiting for another command" in second.stderr.readline()
        go_on.set()
        assert [(p.communicate(), p.returncode)[1] for p in (first, second)] == [0, 0]
    assert {JUDGE, "rouge_lsum"} <= results(read_eval_log(path)).keys()


def test_another_programs_change_is_not_overwritten(monkeypatch):
    log = read_eval_log(evaluate()[0].location)

    def judge(reply):
        if reply == REPLIES[0]:
            log.eval.metadata["note"] = "mine"
            write_eval_log(log)
        return "VERDICT: yes"

    with grader_server(monkeypatch, judge) as asked:
        assert "Another program changed" in refused(
            "score", log.location, "--metrics", "reasoning_correctness", "--grader", GRADER
        )
        succeed("score", log.location, "--metrics", "reasoning_correctness", "--grader", GRADER)
    kept = read_eval_log(log.location)
    assert kept.eval.metadata["note"] == "mine" and JUDGE in results(kept) and len(asked) == 5


def test_a_second_graders_verdicts_stand_beside_the_firsts(monkeypatch, tmp_path):
    path = evaluate()[0].location
    for grader, verdict in ((GRADER, "yes"), (f"{GRADER}-b", "no"), (GRADER, "no")):
        with grader_server(monkeypatch, lambda _, said=verdict: f"VERDICT: {said}"):
            succeed("score", path, "--metrics", "reasoning_correctness", "--grader", grader)
    figures = results(read_eval_log(path))
    assert (figures[JUDGE]["mean"], figures[f"{JUDGE}1"]["mean"]) == (1, 0)
    judges = report(path, out=tmp_path / "out").study["judges"]
    assert [judge["scores"][0]["mean"] for judge in judges] == [1, 0]


def test_only_the_verdicts_that_could_not_be_read_are_asked_for_again(monkeypatch):
    log, _ = judged(monkeypatch, lambda reply: "" if reply == REPLIES[0] else "VERDICT: yes")
    succeed("cache", "clear")
    for answer in ("", "VERDICT: no"):
        with grader_server(monkeypatch, lambda _, said=answer: said) as asked:
            succeed("score", log.location, "--metrics", "reasoning_correctness", "--grader", GRADER)
        assert asked == REPLIES[:1]
    assert results(read_eval_log(log.location))[JUDGE]["mean"] == pytest.approx(0.8)


def test_a_full_disk_shows_before_the_grader_is_paid(monkeypatch):
    path = Path(evaluate()[0].location)
    before = path.read_bytes()
    with grader_server(monkeypatch, lambda _: "VERDICT: yes") as asked, full_disk(2000):
        message = refused("score", path, "--metrics", "reasoning_correctness", "--grader", GRADER)
    assert f"Cannot write {path} (File too large)" in message and not asked
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


@pytest.mark.draws_plots
def test_a_full_disk_leaves_the_earlier_report(tmp_path):
    path, out = evaluate()[0].location, tmp_path / "out"
    report(path, out=out)
    before = {file: file.read_bytes() for file in out.iterdir()}
    with full_disk(30_000):
        assert f"Cannot write the report to {out} (File" in refused("report", path, "--out", out)
    assert {file: file.read_bytes() for file in out.iterdir()} == before
    report(path, out=out)
