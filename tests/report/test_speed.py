"""What makes a report quick must not change what it says."""

import json
import random

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from tests.made_up import copying, evaluate, make_corpus, post
from tests.reports import report
from tests.support import refused, run
from tom_cmv.results.files import IN_PARTS_FROM_BYTES, SAMPLES_AT_ONCE
from tom_cmv.support.cache import entries

MODEL_CODE = "{'torch', 'transformers'} & set(sys.modules)"


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path / "corpus", [*map(post, range(3))])


def two_conditions(corpus, logs, **options):
    for condition, words in {"baseline": 2, "combined": 8}.items():
        evaluate(corpus, logs, condition, copying(words), **options)
    return logs


def report_in_a_new_process(*arguments):
    """Its last line names the libraries of models that it imported."""
    command = "from tom_cmv.cli.main import main; main(standalone_mode=False)"
    ran = run("python", "-c", f"import sys; {command}; print({MODEL_CODE})", "report", *arguments)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.mark.draws_plots
def test_quick_loads_no_model_and_names_what_it_leaves_out(corpus, tmp_path):
    logs = two_conditions(corpus, tmp_path / "logs", task_args={"metrics": "rouge_l,bertscore"})
    output = report_in_a_new_process(logs, "--quick", "--out", tmp_path / "quick")
    assert output.endswith("set()\n")
    assert "--quick leaves out" in (tmp_path / "quick" / "report.html").read_text("utf-8")
    [quick] = json.loads((tmp_path / "quick" / "results.json").read_text())["studies"]

    whole = report(logs, out=tmp_path / "whole")
    assert "--quick" not in whole.page and "reply_emotions" not in whole.study
    for table in ("scores", "comparisons", "one_to_one", "completions"):
        assert quick[table] == whole.study[table]
    rouge_rows = [row for row in whole.study["reference_rows"] if row["metric"] == "rouge_l"]
    assert quick["reference_rows"] == rouge_rows

    again = report_in_a_new_process(logs, "--out", tmp_path / "again")
    assert again.endswith("set()\n")
    assert (tmp_path / "again" / "report.html").read_text("utf-8") == whole.page


@pytest.mark.parametrize("epochs_misstated", [0, 1, -1])
def test_a_log_that_is_read_in_parts_loses_no_sample(corpus, tmp_path, epochs_misstated):
    log = read_eval_log(evaluate(corpus, tmp_path / "run", "baseline", copying(2)).location)
    epochs = SAMPLES_AT_ONCE // 3 + 2
    log.eval.config.epochs = epochs + epochs_misstated
    log.samples = [
        sample.model_copy(deep=True, update={"epoch": epoch, "events": [], "uuid": None})
        for epoch in range(1, epochs + 1)
        for sample in log.samples
    ]
    for sample in log.samples:
        sample.scores["rouge_l"].value = sample.epoch / epochs
    write_eval_log(log, str(tmp_path / "small.json"))
    log.samples[0].metadata["ballast"] = random.Random(0).randbytes(IN_PARTS_FROM_BYTES).hex()
    write_eval_log(log, str(tmp_path / "large.eval"))
    whole = report(tmp_path / "small.json", "--quick", out=tmp_path / "out").study
    in_parts = report(tmp_path / "large.eval", "--quick", out=tmp_path / "out").study
    assert in_parts["completions"][0]["completions"] == 3 * epochs
    assert in_parts["scores"][0]["mean"] == pytest.approx((epochs + 1) / 2 / epochs)
    assert all(in_parts[key] == whole[key] for key in ("scores", "one_to_one", "completions"))


@pytest.mark.parametrize("flags", [("--grader", "mockllm/model"), ("--emotions",)])
def test_quick_uses_no_model(tmp_path, flags):
    assert "Leave out either" in refused("report", tmp_path, "--quick", *flags, "--out", tmp_path)


def test_the_replies_emotions_are_labelled_when_asked_for(corpus, tmp_path):
    logs = two_conditions(corpus, tmp_path / "logs")
    emotions = report(logs, "--emotions", out=tmp_path / "out").study["reply_emotions"]
    assert {row["source"] for row in emotions} == {"people", "mockllm/model, under baseline"}


def test_any_piece_of_a_cached_log_may_be_lost(corpus, tmp_path):
    logs = two_conditions(corpus, tmp_path / "logs")
    first = report(logs, "--quick", out=tmp_path / "out").study
    pieces = sorted(entries("runs"), key=lambda entry: entry.size)
    assert len(pieces) > 2
    for piece in (pieces[0], pieces[-1]):
        piece.path.write_bytes(b"damaged")
        assert report(logs, "--quick", out=tmp_path / "out").study == first
        assert piece.path.read_bytes() != b"damaged"
