"""Conditions, solvers and scorers of the user's own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import inspect_ai
import pytest
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import generate, prompt_template, system_message, user_message

import tom_cmv
from tests import made_up
from tests.changed_view.scripted import PAIRS, ask, knowing
from tests.ratings.study import write_csv
from tests.reports import only, report
from tests.runs import GOOD, output
from tests.support import ROOT, chat_completion, loopback, refused, succeed, write_lines

ROWS = [[f"p{n:03}", f"losing {{title}} n°{n}"] for n in range(7)]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "block.txt").write_text('They fear {Main Fear}, and are {sentiment}. {"a": 1}')
    write_csv(tmp_path / "states.csv", [["id", "main_fear"], *ROWS])
    made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(4))], PAIRS)
    paths = {"dataset": "corpus", "block": "block.txt", "states": "states.csv"}
    return {"name": "fearful"} | {key: str(tmp_path / name) for key, name in paths.items()}


def flags(files):
    return [part for key, value in files.items() for part in (f"--{key}", value)]


def run_custom(files, words=5):
    folder = Path(files["dataset"]).parent / "logs"
    return made_up.evaluate(
        files["dataset"], folder, "custom", made_up.copying(words), task_args=files
    )


def test_a_block_is_filled_alike_in_both_tasks_and_from_every_form_of_table(files, tmp_path):
    block = 'They fear losing {title} n°0, and are positive. {"a": 1}'
    log = run_custom(files)
    assert f"\n\n{block}\n\n" in log.samples[0].messages[0].text
    assert log.eval.metadata["condition_definition"]["block"].startswith("They fear {Main Fear}")
    on_pairs = ask(files["dataset"], knowing, **files)
    assert f"\n\n{block}\n\n" in on_pairs.samples[0].messages[0].text

    prompts = succeed("prompts", *flags(files))
    rows = [
        ["My states"],
        [],
        [" ID", "Main Fear", "notes"],
        *([f"t3_{k} ", v, ""] for k, v in ROWS[::-1]),
    ]
    write_csv(tmp_path / "excel.csv", rows, "cp1252", delimiter=";")
    write_lines(tmp_path / "lines.jsonl", [{"id": key, "mainFear": fear} for key, fear in ROWS])
    for name in ("excel.csv", "lines.jsonl"):
        assert succeed("prompts", *flags(files | {"states": tmp_path / name})) == prompts

    answers = [{"id": json.loads(line)["id"], "completion": GOOD} for line in prompts.splitlines()]
    path = write_lines(tmp_path / "answers.jsonl", answers)
    assert "--name, --block and --states" in refused(
        "score", path, "--dataset", files["dataset"], "--model", "m"
    )
    succeed("score", path, *flags(files), "--model", "m", "--metrics", "rouge_l")
    scores = report(tmp_path / "logs", out=tmp_path / "out").study["scores"]
    assert [row["condition"] for row in scores] == ["fearful"] * 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "Combined"}, "is taken"),
        ({"name": None}, "both a name and a block"),
        ({"block": "{fear}"}, "unknown field {fear}. The known ones are sentiment, title_emotion"),
        ({"block": "Be kind."}, "uses no column"),
        (
            {"states": "id,main_fear\np000,x\np001,\n"},
            "lacks 3 of the corpus's posts: p001, p002, p003",
        ),
        ({"states": "id,main_fear\np000,x\np000,y\n"}, "p000 a second time"),
        ({"states": "post,main_fear\np000,x\n"}, "needs an id column"),
    ],
)
def test_bad_files_are_refused_when_the_task_is_built(files, change, message):
    for key in change.keys() & {"block", "states"}:
        Path(files[key]).write_text(change[key], "utf-8")
    with pytest.raises(click.ClickException) as refusal:
        tom_cmv.custom(**files | {"name": change.get("name", "fearful")}, metrics="rouge_l")
    assert message in refusal.value.message


def test_two_conditions_under_one_name_are_never_pooled(files, tmp_path):
    made_up.evaluate(files["dataset"], tmp_path / "logs", "baseline", made_up.copying(2))
    run_custom(files)
    write_csv(tmp_path / "states.csv", [["id", "main_fear"], *ROWS[1:], ["p000", "nothing"]])
    run_custom(files, 8)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    assert "2 different conditions are named fearful" in written.notices
    assert [c["condition"][:9] for c in written.study["comparisons"]] == ["fearful #"] * 2


def test_changed_solvers_get_rows_of_their_own_and_any_number_is_a_score(files, tmp_path):
    @scorer(metrics=[accuracy()])
    def has_fares():
        async def score(state, target):
            return Score(value="C" if state.sample_id < "p003" else "I")

        return score

    def task(solver=None, **changes):
        built = tom_cmv.baseline(files["dataset"], "rouge_l")
        metadata = {**built.metadata, **changes}
        solvers = solver and [built.solver if step == "ours" else step for step in solver]
        built = inspect_ai.task_with(built, metadata=metadata, scorer=[*built.scorer, has_fares()])
        return inspect_ai.task_with(built, solver=solvers) if solvers else built

    model = get_model("mockllm/model", custom_outputs=lambda *_: output())
    for built, settings in [
        (task(), {}),
        (task([system_message("Be brief."), "ours"]), {}),
        (task([generate()], condition="Bare"), {}),
        (task([system_message("Be kind."), "ours"]), {"metadata": {"condition": "kind"}}),
    ]:
        inspect_ai.eval(built, model, display="none", **settings)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    gains = [c for c in written.study["comparisons"] if c["metric"] == "has_fares"]
    assert [c["condition"] for c in gains] == ["Bare", "baseline (changed solver)", "kind"]
    assert only(written.study["scores"], condition="baseline", metric="has_fares")["mean"] == 0.75
    assert "Name it with task_with" in written.notices and "Passed over" not in written.notices
    options = ("--raters", "a,b", "--conditions", "Bare", "--out", tmp_path / "plan")
    succeed("ratings", "plan", tmp_path / "logs", *options)


def test_what_earlier_solvers_add_reaches_the_model_on_both_tasks(files):
    asked = []
    model = get_model(
        "mockllm/model",
        custom_outputs=lambda sent, *_: asked.append(sent) or output(f"{len(asked)}"),
    )
    steps = [prompt_template("Before. {prompt} After."), user_message("And this.")]
    pairs = tom_cmv.changed_view(dataset=files["dataset"])
    ours = pairs.solver
    for task in (tom_cmv.baseline(files["dataset"], "rouge_l"), pairs):
        task = inspect_ai.task_with(task, solver=[*steps, task.solver])
        inspect_ai.eval(task, model, limit=1, display="none")
    assert [(m.text[:19], m.text[-6:], n.text) for m, n, *_ in asked] == [
        ("Before. On Reddit's", "After.", "And this.")
    ] * 3
    (log,) = inspect_ai.eval(
        inspect_ai.task_with(pairs, solver=[ours, generate()]), model, display="none"
    )
    assert "last of your solvers" in log.error.message


def test_a_users_score_on_pairs_is_not_taken_for_an_accuracy(files, tmp_path):
    @scorer(metrics=[accuracy()])
    def words():
        async def score(state, target):
            return Score.unscored() if state.sample_id == PAIRS[0].id else Score(value={"n": 2})

        return score

    task = inspect_ai.task_with(
        tom_cmv.changed_view(dataset=files["dataset"]), scorer=words(), metrics={"n": [accuracy()]}
    )
    inspect_ai.eval(
        task, get_model("mockllm/m", custom_outputs=lambda *_: output("A")), display="none"
    )
    study = report(tmp_path / "logs", out=tmp_path / "out").study
    assert [(row["metric"], row["mean"], row["pairs"]) for row in study["scores"]] == [
        ("words.n", 2, 12)
    ]
    assert not study["baselines"] and not study["against_chance"]


def test_one_condition_on_a_rebuilt_corpus_is_still_one(files, tmp_path):
    shared = report(run_custom(files).location, out=tmp_path / "theirs").folder / "scores.csv"
    rebuilt = made_up.make_corpus(tmp_path / "rebuilt", [*map(made_up.post, range(3))])
    arguments = files | {"dataset": str(rebuilt)}
    log = made_up.evaluate(rebuilt, tmp_path / "ours", "custom", made_up.copying(8), "b", arguments)
    (comparison,) = report(shared, log.location, out=tmp_path / "out").study["comparisons"]
    assert (comparison["condition"], comparison["posts"]) == ("fearful", 3)


@pytest.mark.parametrize(
    ("number", "column", "name"),
    [(0, "condition", "feeling"), (1, "condition", "coached"), (2, "metric", "questions")],
)
def test_the_manuals_recipes_run_as_printed(number, column, name, tmp_path):
    page = (ROOT / "docs" / "experiments.md").read_text("utf-8")
    language, code = re.findall(r"```(sh|python)\n(.*?)```", page, re.S)[number]
    assert len(code.splitlines()) < 20
    (tmp_path / "recipe").write_text(code)
    states = json.dumps(
        dict.fromkeys(["believes", "wants", "feels", "would_change", "summary"], "So.")
    )

    def answer(request):
        return 200, {}, chat_completion(states if b"one JSON object" in request.body else GOOD)

    with loopback(answer) as address:
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "INSPECT_EVAL_MODEL": "openai-api/local/model",
            "INSPECT_DISPLAY": "none",
            "LOCAL_BASE_URL": address,
            "LOCAL_API_KEY": "none",
        }
        program = ["bash", "-e"] if language == "sh" else [sys.executable]
        subprocess.run([*program, "recipe"], cwd=tmp_path, env=environment, check=True)
    comparisons = report(tmp_path / "logs", out=tmp_path / "out").study["comparisons"]
    assert only(comparisons, kind="baseline", **{column: name})["posts"] == 10
