"""What a log says about itself decides how it is read."""

import click
import inspect_ai
import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import get_model

import tom_cmv
from tests.changed_view.scripted import ask
from tests.five_replies.judge.verdicts import judged
from tests.reports import only, report
from tests.runs import GOOD, evaluate, output
from tests.support import REPLIES, ROOT, succeed


@pytest.mark.parametrize("task", ["baseline", "changed_view"])
def test_no_key_of_metadata_spoils_a_run_and_each_separates_rows(task, tmp_path):
    def run(**metadata):
        options = {"metrics": "rouge_l"} if task == "baseline" else {}
        settings = {"limit": 2, "metadata": metadata}
        return ask("sample", lambda _: GOOD, task=f"tom_cmv/{task}", settings=settings, **options)

    keys = [key for key in run().eval.metadata if key != "condition"]
    for value in ("tan2016", 99.5):
        spoiled = run(**dict.fromkeys([*keys, "condition_definition"], value)).location
        succeed("score", spoiled, "--metrics", "rouge_lsum")
    (study,) = report(tmp_path / "logs", "--quick", out=tmp_path / "out").studies
    assert len({row["model"] for row in study["scores"]}) == 3
    alone = report(spoiled, "--quick", out=tmp_path / "out").study
    assert alone["corpus"] == study["corpus"] and alone["corpus"]["rules"]


def test_an_older_log_whose_corpus_was_replaced_by_metadata_opens(tmp_path):
    log = read_eval_log(str(ROOT / "tests/stored/results-2/logs/baseline.eval"))
    log.eval.metadata["corpus"] = "tan2016"
    write_eval_log(log, str(tmp_path / "old.eval"))
    assert report(tmp_path / "old.eval", out=tmp_path / "out").study["corpus"]["name"] == "sample"


@pytest.mark.parametrize("task", ["baseline", "changed_view"])
def test_eval_set_tells_labelled_checkpoints_apart(task, tmp_path):
    options = {"dataset": "sample", "label": "tuned"}
    options |= {"metrics": "rouge_l"} if task == "baseline" else {}
    for step in (100, "1e3"):
        inspect_ai.eval_set(
            f"tom_cmv/{task}",
            str(tmp_path / "logs"),
            model=get_model("mockllm/model", custom_outputs=lambda *_: output()),
            task_args=options | {"step": step},
            **{"limit": 3, "log_dir_allow_dirty": True, "display": "none"},
        )
    curves = report(tmp_path / "logs", "--quick", out=tmp_path / "out").study["curves"]
    assert [point["model"] for point in curves] == ["tuned (step=100)", "tuned (step=1000)"]
    with pytest.raises(click.ClickException, match="not a number"):
        getattr(tom_cmv, task)(**options, step="last")


def test_a_setting_that_changes_no_answer_splits_no_row(tmp_path):
    evaluate("tom_cmv/baseline")
    evaluate("tom_cmv/combined", settings={"max_transient_retries": 2, "max_retries": 9})
    study = report(tmp_path / "logs", "--quick", out=tmp_path / "out").study
    assert only(study["comparisons"], kind="baseline")["model"] == "mockllm/model"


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
