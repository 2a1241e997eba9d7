"""`tom-cmv score` on finished logs."""

import json
import math
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, metric, scorer

import tom_cmv
from tests.runs import evaluate, output, results
from tests.support import command, run, succeed


def score(*arguments):
    return succeed("score", *arguments)


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_scoring_later_gives_what_scoring_at_once_does_and_only_once(log_format, monkeypatch):
    def run(**settings):
        settings |= {"limit": 2, "epochs": 2, "max_tokens": 50, "log_format": log_format}
        return evaluate(outputs=lambda *_: output(stop_reason="unknown"), settings=settings)[0]

    at_once, later = run(), read_eval_log(run(score=False).location)
    later.eval.model = "anthropic/needs-a-key"
    write_eval_log(later)
    assert "scored rouge_l" in score(later.location)
    scored = read_eval_log(later.location)
    assert results(scored) == results(at_once) and results(scored)["replies"]["cut_off"] == 1
    assert [s.scores for s in scored.samples] == [s.scores for s in at_once.samples]
    assert scored.eval.headline_metric.metric == at_once.eval.headline_metric.metric == "mean"
    assert [s.events for s in scored.samples] == [s.events for s in later.samples]

    written = Path(later.location).read_bytes()
    assert "up to date" in score(later.location)
    assert Path(later.location).read_bytes() == written


def test_a_metric_is_added_and_an_unscored_sample_filled_in(tiny_bleurt):
    log = read_eval_log(evaluate(settings={"limit": 2})[0].location)
    whole = results(log)["rouge_l"]
    log.samples[0].scores["rouge_l"] = Score.unscored(reason="scoring_failed")
    write_eval_log(log)

    score(log.location, "--metrics", "bleurt", "--bleurt-checkpoint", tiny_bleurt[0])
    assert "scored rouge_l." in score(log.location)  # the log now knows its checkpoint
    scored = read_eval_log(log.location)
    assert results(scored)["rouge_l"] == whole and math.isfinite(results(scored)["bleurt"]["mean"])
    assert "bleurt_truncated" in results(scored)["replies"]
    assert "tiny-bleurt@" in scored.eval.metadata["metric_signatures"]["bleurt"]


def test_a_log_keeps_its_precision_until_told_otherwise():
    (log,) = evaluate(metrics="moverscore", fast="always", device="cpu")
    fast = log.samples[0].scores["moverscore"]
    assert "up to date" in score(log.location)
    score(log.location, "--exact")
    exact = read_eval_log(log.location).samples[0].scores["moverscore"]
    assert "bfloat16" in fast.metadata["signature"]
    assert "bfloat16" not in exact.metadata["signature"]
    assert 0 < abs(fast.value - exact.value) < 0.002


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metrics", "rouge"], "Unknown metric"),
        (["--metrics", "rouge_lsum,moverscore", "--device", "tpu"], "There is no device 'tpu'"),
        (["--metrics", "rouge_lsum,bleurt", "--bleurt-checkpoint", "./no"], "no model folder"),
        (["nowhere"], "There is nothing at nowhere"),
    ],
)
def test_bad_input_leaves_the_log_as_it_was(arguments, message):
    path = Path(evaluate()[0].location)
    before = path.read_bytes()
    ran = command("score", path, *arguments)
    assert ran.exit_code == 1 and message in ran.output and path.read_bytes() == before


@pytest.mark.parametrize("name", ["run.JSON", "run.json"])
def test_a_renamed_log_is_scored_in_place(tmp_path, name):
    path = Path(evaluate(settings={"log_format": "json"})[0].location)
    (tmp_path / name).write_text(json.dumps(json.loads(path.read_bytes()), sort_keys=True))
    assert "scored rouge_lsum" in score(tmp_path / name, "--metrics", "rouge_lsum")
    assert "rouge_lsum" in json.loads((tmp_path / name).read_bytes())["samples"][0]["scores"]


@pytest.mark.parametrize("name", ["baseline", "changed_view"])
def test_a_users_own_scores_and_figures_are_kept(name):
    @metric
    def mine():
        return lambda scores: 7.0

    @scorer(metrics=[mine()])
    def own():
        async def score(state, target):
            return Score(value=3)

        return score

    options = {"metrics": "rouge_l"} if name == "baseline" else {}
    task = getattr(tom_cmv, name)(dataset="sample", **options)
    model = get_model("mockllm/model", custom_outputs=lambda *_: output())
    task = inspect_ai.task_with(task, scorer=own())
    (log,) = inspect_ai.eval(task, model, limit=2, display="none")
    # In a new process, the user's metric is unknown.
    assert "scored " in run("tom-cmv", "score", log.location, "--metrics", "rouge_l").stderr
    scored = read_eval_log(log.location)
    assert results(scored)["own"] == {"mine": 7} and len(results(scored)) == 3
    assert [sample.scores["own"].value for sample in scored.samples] == [3, 3]
    assert "own" in [reduction.scorer for reduction in scored.reductions]
