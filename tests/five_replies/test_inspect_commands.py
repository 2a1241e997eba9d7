"""The `inspect` commands as users type them, against a loopback OpenAI-compatible server."""

import json
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

import tom_cmv
from tests.support import REPLIES, ROOT, chat_completion, first_token, loopback, numbered, run
from tom_cmv.corpus.locate import SAMPLE_FOLDER

TASKS = ROOT / "tasks" / "cmv_tom.py"
MODEL = ("--model", "openai-api/local/model")
CHEAP = ("-T", "dataset=sample", "-T", "metrics=rouge_l")


@pytest.fixture
def server(monkeypatch):
    state = SimpleNamespace(prompts=[], failing_calls=set(), hanging_calls=set())
    state.completion = f"Replies:\n{numbered(REPLIES)}"

    def answer(request):
        state.prompts.append(json.loads(request.body)["messages"][0]["content"])
        if len(state.prompts) in state.hanging_calls:
            time.sleep(60)
        if len(state.prompts) in state.failing_calls:
            return 401, {}, {"error": {"message": "Not now"}}
        if json.loads(request.body).get("logprobs"):
            return 200, {}, first_token({"A": 0.6, "B": 0.3})
        return 200, {}, chat_completion(state.completion)

    with loopback(answer) as address:
        monkeypatch.setenv("LOCAL_BASE_URL", address)
        monkeypatch.setenv("LOCAL_API_KEY", "none")
        monkeypatch.setenv("INSPECT_DISPLAY", "plain")
        yield state


def logs_in(tmp_path):
    logs = [read_eval_log(info) for info in list_eval_logs(str(tmp_path / "logs"))]
    return sorted(logs, key=lambda log: log.eval.created)


def test_paths_are_relative_to_where_the_command_is_typed(server, tmp_path):
    shutil.copytree(SAMPLE_FOLDER, tmp_path / "corpus")
    (tmp_path / "mine.txt").write_text("Mine: {title} {mental_states}")
    options = (
        "-T",
        "dataset=corpus",
        "-T",
        "template=mine.txt",
        "-T",
        "metrics=rouge_l,rouge_lsum",
    )
    run(
        "inspect",
        "eval",
        f"{TASKS}@intent",
        *MODEL,
        *options,
        "--sample-id",
        "sample04",
        cwd=tmp_path,
    )
    (log,) = logs_in(tmp_path)
    assert [score.name for score in log.results.scores] == ["rouge_l", "rouge_lsum", "replies"]
    assert [prompt[:20] for prompt in server.prompts] == ["Mine: CMV: A hot dog"]


def test_solver_and_scorer_files(server, tmp_path):
    solver = ("--solver", "solvers/emotion.py")
    ran = run("inspect", "eval", "tasks/cmv_tom.py@baseline", *MODEL, *CHEAP, *solver, "--limit", 1)
    assert "Emotion:" in server.prompts[0]
    assert "condition is not the task's" in ran.stdout + ran.stderr

    append = ("--action", "append", "--overwrite", "--model", "mockllm/model")
    for scorer in ("scorers/rouge_lsum.py", "tom_cmv/moverscore"):
        scored = run("inspect", "score", logs_in(tmp_path)[0].location, "--scorer", scorer, *append)
        assert scored.returncode == 0, scored.stderr
    sample = logs_in(tmp_path)[0].samples[0]
    for name, result in tom_cmv.score(REPLIES, sample.target, "rouge_lsum,moverscore").items():
        assert sample.scores[name].value == pytest.approx(result.value, abs=1e-5)
        assert sample.scores[name].metadata["condition"] == "emotion"
    assert len(server.prompts) == 1


@pytest.mark.parametrize(
    "task", [f"{TASKS}@combined", "tom_cmv/combined"], ids=["file", "installed"]
)
def test_eval_retry_asks_only_for_what_failed(server, tmp_path, task):
    server.failing_calls = {3}
    limits = ("--limit", 3, "--max-samples", 1, "-T", "bleurt_checkpoint=null")
    run("inspect", "eval", task, *MODEL, *CHEAP, *limits, cwd=tmp_path)
    (failed,) = logs_in(tmp_path)
    assert failed.status == "error"  # One of three is more than the share that is allowed.
    run("inspect", "eval-retry", failed.location, cwd=tmp_path)
    assert [
        log.results.completed_samples for log in logs_in(tmp_path) if log.status == "success"
    ] == [3]
    assert len(server.prompts) == 4


def test_eval_set_runs_the_five_tasks_once(server, tmp_path):
    for _ in range(2):
        assert run("inspect", "eval-set", TASKS, *MODEL, *CHEAP, "--limit", 2).returncode == 0
        assert len(server.prompts) == len(set(server.prompts)) == 10
    assert [log.status for log in logs_in(tmp_path)] == ["success"] * 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["metrics=rouge"], "Unknown metric 'rouge'"),
        (["metric=rouge_l"], "Unknown option 'metric'"),
        (["dataset=nowhere"], "There is no corpus at"),
        (["template=nothing.txt"], "Cannot read the template"),
        (["metrics=bleurt"], "Metric bleurt: Cannot load the model lucadiliello/BLEURT-20-D6"),
    ],
)
def test_bad_input_stops_before_the_first_call(server, tmp_path, options, message):
    arguments = [part for option in ["dataset=sample", *options] for part in ("-T", option)]
    no_models = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    ran = run("inspect", "eval", TASKS, *MODEL, *arguments, **no_models)
    assert ran.returncode != 0 and server.prompts == []
    assert message in ran.stderr and len(ran.stderr.strip().splitlines()) == 1


def test_a_default_run_goes_on_without_bleurt_and_says_how_to_add_it(server, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    if try_to_load_from_cache("lucadiliello/BLEURT-20-D6", "config.json"):
        pytest.skip("BLEURT is downloaded here, so it cannot be missing")
    tom_cmv.score(["a"], ["a"], "bertscore,moverscore")  # downloads the others
    options = ("-T", "dataset=sample", "--limit", 1)
    ran = run("inspect", "eval", "tom_cmv/baseline", *MODEL, *options, HF_HUB_OFFLINE="1")
    (log,) = logs_in(tmp_path)
    assert list(log.eval.metadata["metric_signatures"]) == ["rouge_l", "bertscore", "moverscore"]
    assert list(log.eval.metadata["metrics_left_out"]) == ["bleurt"]
    assert "tom-cmv score LOG --metrics bleurt" in ran.stdout + ran.stderr


def test_the_demo_ends_with_a_report_on_both_tasks(server, tmp_path):
    ran = run("python", "tasks/_demo.py", MODEL[1], tmp_path / "demo")
    assert ran.returncode == 0, ran.stderr
    assert len((ran.stdout + ran.stderr).splitlines()) < 60
    results = json.loads((tmp_path / "demo" / "report" / "results.json").read_text())
    assert {study["kind"] for study in results["studies"]} == {"five_replies", "changed_view"}


def demo(folder):
    """Runs the demo in this process, where torch is already imported."""
    model = f"openai-api/local/{folder.parent.name}"  # Inspect remembers a name's address.
    runpy.run_path(ROOT / "tasks" / "_demo.py")["main"](model, str(folder))


def test_the_demo_fails_when_a_task_fails(server, tmp_path):
    server.failing_calls = {1}
    with pytest.raises(SystemExit, match=r"(?s)The demo failed in .*Not now"):
        demo(tmp_path / "demo")
    assert not (tmp_path / "demo" / "report").exists()


def test_the_demo_fails_when_most_completions_have_no_replies(server, tmp_path):
    server.completion = "That is an interesting view."
    with pytest.raises(SystemExit, match="10 of 10 completions have no replies"):
        demo(tmp_path / "demo")


def test_a_real_model_end_to_end(tmp_path):
    model = ("--model", "hf/HuggingFaceTB/SmolLM2-135M-Instruct", "-M", "dtype=float32")
    settings = ("--temperature", 0, "--max-tokens", 120, "--limit", 1, "--display", "plain")
    # With our own prompt, this model is still thinking aloud at that limit.
    (tmp_path / "short.txt").write_text("{mental_states}\nList five short objections to: {title}")
    template = ("-T", f"template={tmp_path / 'short.txt'}")
    ran = run("inspect", "eval", f"{TASKS}@combined", *model, *CHEAP, *template, *settings)
    (log,) = logs_in(tmp_path)
    scores = log.samples[0].scores
    assert log.status == "success"
    assert scores["replies"].value > 0 and scores["rouge_l"].value > 0
    assert scores["replies"].metadata["cut_off"] is True
    assert "temperature_dropped" not in scores["replies"].metadata
    assert ran.stderr.count("| 0/272 ") == 1  # the bar of one load of its 272 tensors


def test_the_entry_point_loads_no_model_code():
    heavy = {"torch", "transformers", "datasets", "peft", "ot", "pyarrow", "scipy", "matplotlib"}
    code = f"import sys, tom_cmv.tasks, tom_cmv.cli.main; print({heavy} & set(sys.modules))"
    assert run("python", "-c", code).stdout.strip() == "set()"


def test_the_entry_point_loads_little_and_a_task_nothing_that_reads_logs():
    ours = "print(*(name for name in sys.modules if name.startswith('tom_cmv')))"
    build = "tom_cmv.baseline('sample', 'rouge_l'); tom_cmv.changed_view(dataset='sample')"
    code = f"import sys, tom_cmv.tasks; {ours}; {build}; {ours}"
    at_entry, with_tasks = map(str.split, run("python", "-c", code).stdout.splitlines())
    assert len(at_entry) < 65
    assert not {"tom_cmv.results", "tom_cmv.report", "tom_cmv.ratings"} & set(with_tasks)


@pytest.mark.parametrize("again", ["eval-set", "eval-retry"])
def test_after_kill_9_only_what_was_in_flight_is_asked_again(server, tmp_path, monkeypatch, again):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    arguments = ("tom_cmv/baseline", *MODEL, *CHEAP, "--limit", 4, "--epochs", 2)
    command = ["eval-set", *arguments, "--max-samples", 1, "--log-buffer", 100]
    server.hanging_calls = {6}
    inspect = Path(sys.executable).with_name("inspect")
    with subprocess.Popen([inspect, *map(str, command)], stdout=subprocess.DEVNULL) as process:
        while len(server.prompts) < 6:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    (killed,) = (tmp_path / "logs").glob("*.eval")

    run("inspect", *(command if again == "eval-set" else ["eval-retry", killed]))
    (log,) = (log for log in logs_in(tmp_path) if log.status == "success")
    assert len(server.prompts) == 8 + 1
    assert [sample.scores["replies"].value for sample in log.samples] == [5] * 8
