"""What is public stays, unless the changelog gives the step. What users stored always opens."""

import inspect
import json
import shutil

import click
import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.util import registry_create

import tom_cmv
from tests.ratings.study import read_csv
from tests.reports import only, report
from tests.support import ROOT, command, refused, succeed
from tom_cmv.cli.main import main
from tom_cmv.metrics.catalogue import check_options

METRIC_FLAGS = "--bleurt-checkpoint --bertscore-f1-model --bertscore-f1-layer"
COMMANDS = {
    "": "--version",
    "build": "--out --source --after --before --limit --ids --strip-quotes --order-is-ranking "
    "--no-states --emotion-model --intent-model --push-to-hub --public --exclude",
    "cache": "",
    "cache clear": "",
    "cache fetch": f"--metrics --dataset --task {METRIC_FLAGS}",
    "corpus": "--task",
    "estimate": "--task --dataset --template --conditions --limit --name --block --states "
    f"--metrics --epochs --price --grader-price --output-tokens --grader-output-tokens "
    f"--answer --device {METRIC_FLAGS}",
    "prompts": "--out --dataset --template --conditions --limit --format --model --no-temperature "
    "--task --name --block --states",
    "ratings": "",
    "ratings collect": "",
    "ratings plan": "--raters --out --posts --conditions --scale --humans --seed --task --dataset",
    "report": "--out --full --quick --ratings --grader --against --no-quotes --row --by --labels "
    "--emotions",
    "states": "--model --dataset --task --out",
    "validate": f"--metrics --grader {METRIC_FLAGS}",
    "score": "--metrics --grader --device --fast --exact --model --dataset --template --log-dir "
    "--name --block --states " + METRIC_FLAGS,
}
CONDITIONS = "baseline sentiment emotion intent combined placebo keywords self_inferred title_only"
FUNCTIONS = {
    "score": "replies references metrics options",
    "parse_replies": "completion",
    "evaluate_path": "",
    "lm_eval_path": "",
    "parse_choice": "completion",
    "load_corpus": "name table",
    "load_prompts": "name task condition answer template states",
    "load_results": "logs_or_score_files",
    **dict.fromkeys(CONDITIONS.split(), "dataset metrics template options"),
    **dict.fromkeys(["described", "summary"], "states dataset metrics template options"),
    "custom": "name block states dataset metrics template options",
    "no_post": "dataset template label step answer",
    "changed_view": "condition dataset template name block states label step answer",
}
SCORERS = "rouge_l rouge_lsum bleurt bertscore bertscore_f1 moverscore"
METRIC_OPTIONS = "bleurt_checkpoint bertscore_f1_model bertscore_f1_layer device fast"


def commands(group=main, name=""):
    yield name, group
    for key, member in getattr(group, "commands", {}).items():
        yield from commands(member, f"{name} {key}".strip())


def test_the_commands_and_their_flags():
    offered = {
        name: {
            f
            for p in member.params
            if isinstance(p, click.Option)
            for f in p.opts + p.secondary_opts
        }
        for name, member in commands()
    }
    assert offered == {name: set(flags.split()) for name, flags in COMMANDS.items()}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_commands_help_has_an_example(name):
    assert f"tom-cmv {name}" in succeed(*name.split(), "--help").partition("Example")[2]


def test_the_functions_and_their_arguments():
    offered = {
        n: " ".join(inspect.signature(getattr(tom_cmv, n)).parameters) for n in tom_cmv.__all__
    }
    assert offered == FUNCTIONS
    check_options(dict.fromkeys(METRIC_OPTIONS.split(), "set"), SCORERS.split())


def test_the_inspect_names_and_files():
    for name in CONDITIONS.split():
        task = registry_create("task", f"tom_cmv/{name}", dataset="sample", metrics="rouge_l")
        assert task.metadata["condition"] == name
        assert callable(registry_create("solver", f"tom_cmv/{name}", template=None))
        assert f"@solver\ndef {name}(template" in (ROOT / "solvers" / f"{name}.py").read_text()
    for name in [*SCORERS.split(), "reasoning_correctness", "same_point"]:
        assert f"\ndef {name}(" in (ROOT / "scorers" / f"{name}.py").read_text()
    for name in ("rouge_l", "replies", "reasoning_correctness", "same_point"):
        assert callable(registry_create("scorer", f"tom_cmv/{name}"))


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests" / "stored" / "format-1", tmp_path / "stored")


def test_a_stored_corpus_and_completions_of_its_prompts(stored, tmp_path):
    assert "32ce253edb7fa095313863f7f4be7053a25efac7" in succeed("corpus", stored / "corpus")
    options = ("--dataset", stored / "corpus", "--metrics", "rouge_l")
    succeed("score", stored / "completions.jsonl", *options)
    (path,) = tmp_path.glob("logs/*.eval")
    assert read_eval_log(str(path)).samples[0].scores["replies"].value == 2


def test_a_stored_log_and_rating_plan(stored):
    succeed("ratings", "collect", stored / "ratings")
    assert [r["rating"] for r in read_csv(stored / "ratings" / "collected.csv")].count("1") == 3
    assert "scored rouge_lsum" in succeed(
        "score", stored / "combined.eval", "--metrics", "rouge_lsum"
    )
    study = report(
        stored / "combined.eval", "--ratings", stored / "ratings", out=stored / "r"
    ).study
    assert only(study["scores"], metric="rouge_l")["mean"] == pytest.approx(0.111116, abs=1e-6)
    assert study["ratings"]["agreement"][0]["kappa"] == pytest.approx(6 / 11)


def test_a_stored_log_of_pairs_and_a_stored_file_of_scores(tmp_path):
    for name in ("changed_view.eval", "scores.csv"):
        studies = report(
            ROOT / "tests" / "stored" / "results-1" / name, out=tmp_path / name
        ).studies
        means = {row["metric"]: row["mean"] for study in studies for row in study["scores"]}
        assert means["accuracy"] == 0.5 and means.get("rouge_l", 0.111116) == pytest.approx(
            0.111116, abs=1e-6
        )
    assert means.keys() == {"rouge_l", "accuracy"}


@pytest.mark.parametrize(("name", "rule_rows"), [("logs", 2 * 3), ("scores.csv", 1)])
def test_stored_logs_and_scores_with_a_control(tmp_path, name, rule_rows):
    study = report(ROOT / "tests" / "stored" / "results-2" / name, out=tmp_path / "out").study
    assert len(study["baselines"]) == rule_rows and study["scores"][0]["model"] == "Stored"
    gain = only(study["comparisons"], kind="reading")
    assert gain["points"] == 0 and gain["against_condition"] == "no_post"


@pytest.mark.parametrize("name", ["logs", "scores.csv"])
def test_stored_runs_with_weights_and_epochs_give_their_stored_figures(tmp_path, name):
    stored = shutil.copytree(ROOT / "tests" / "stored" / "results-3", tmp_path / "stored")
    earlier = json.loads((stored / "results.json").read_bytes())["studies"]
    for old, new in zip(earlier, report(stored / name, out=stored).studies, strict=True):
        for table, figure in (("scores", "mean"), ("comparisons", "points")):
            assert [r[figure] for r in new[table]] == pytest.approx([r[figure] for r in old[table]])


def test_a_stored_rating_plan_with_weights(tmp_path):
    study = report("--ratings", ROOT / "tests" / "stored" / "ratings-3", out=tmp_path / "o").study
    assert only(study["scores"], model="people", metric="balanced_accuracy")["mean"] == 1


def test_a_stored_log_with_a_retired_metric_is_shown_and_scored_further(tmp_path):
    log = shutil.copy(ROOT / "tests" / "stored" / "results-1" / "beyond_post.eval", tmp_path)
    assert "scored rouge_lsum" in succeed("score", log, "--metrics", "rouge_lsum")
    assert "reads 0 of its answers differently" in succeed("score", log)
    assert "up to date" in succeed("score", log)
    written = report(log, "--quick", out=tmp_path / "out")
    stored = read_eval_log(log).results.scores[1].metrics["mean"].value
    assert only(written.study["scores"], metric="beyond_post")["mean"] == pytest.approx(stored)
    assert "does not agree with people" in written.page
    assert "was removed" in refused("score", log, "--metrics", "beyond_post")


def test_a_file_from_a_newer_version_says_to_upgrade(stored):
    for path in (stored / "corpus" / "manifest.json", stored / "ratings" / "plan.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": 99}))
    log = read_eval_log(str(stored / "combined.eval"))
    log.samples[0].metadata["format_version"] = 99
    write_eval_log(log)
    assert "Upgrade tom-cmv" in refused("corpus", stored / "corpus")
    assert "Upgrade tom-cmv" in refused("ratings", "collect", stored / "ratings")
    assert "Upgrade tom-cmv" in command("score", stored / "combined.eval").stderr


def test_an_unforeseen_file_error_is_one_line():
    assert len(refused("score", "x" * 5000).splitlines()) == 1
