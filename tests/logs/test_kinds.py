"""What a log says about itself decides how it is read."""

from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from tests.kinds.five_replies.judge.verdicts import judged
from tests.reports import only, report
from tests.runs import evaluate, output
from tests.support import REPLIES, refused, succeed


def test_a_log_of_an_unknown_kind_is_named_and_left_alone(tmp_path):
    known, log = (read_eval_log(evaluate()[0].location) for _ in range(2))
    assert known.eval.metadata.pop("kind") == "five_replies"
    log.eval.metadata["kind"] = "riddles"
    for changed in (known, log):
        write_eval_log(changed)
    before = Path(log.location).read_bytes()

    assert "'riddles'" in refused("score", log.location, "--metrics", "rouge_lsum")
    assert Path(log.location).read_bytes() == before
    written = report(tmp_path / "logs", out=tmp_path / "out")
    assert "'riddles'" in written.notices and len(written.study["logs"]) == 1


def test_the_log_keeps_the_replies_and_later_scores_use_them():
    log = read_eval_log(evaluate()[0].location)
    assert log.samples[0].metadata["parsed_replies"] == REPLIES
    log.samples[0].output = output("1. A parser would now find this.")
    write_eval_log(log)
    succeed("score", log.location, "--metrics", "rouge_lsum")
    scores = read_eval_log(log.location).samples[0].scores
    assert scores["rouge_lsum"].answer == scores["rouge_l"].answer


def test_a_log_with_only_a_graders_scores_is_reported(monkeypatch, tmp_path):
    judged(monkeypatch, lambda reply: f"VERDICT: {'yes' if reply in REPLIES[:2] else 'no'}")
    study = report(tmp_path / "logs", out=tmp_path / "out").study
    assert only(study["scores"], metric="reasoning_correctness")["mean"] == pytest.approx(0.4)
    assert study["judges"][0]["scores"][0]["mean"] == pytest.approx(0.4)


def test_a_condition_that_only_the_logs_know_is_compared_and_can_be_rated(tmp_path):
    for model in ("lab/a", "lab/b"):
        for condition in ("baseline", "coached"):
            log = read_eval_log(evaluate(settings={"limit": 2})[0].location)
            log.eval.model = model
            for sample in log.samples:
                sample.metadata["condition"] = condition
            write_eval_log(log)
    comparisons = report(tmp_path / "logs", out=tmp_path / "out").study["comparisons"]
    assert [c["kind"] for c in comparisons if c["condition"] == "coached"] == [
        "baseline",
        "baseline",
        "models",
    ]
    options = ("--raters", "a,b", "--conditions", "coached", "--out", tmp_path / "plan")
    succeed("ratings", "plan", tmp_path / "logs", *options)
