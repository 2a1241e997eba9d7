"""A kind that the source does not know passes through every command."""

import json
from pathlib import Path

import inspect_ai
import pytest
from click.testing import CliRunner
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import solver

from tests.reports import only
from tests.runs import output
from tests.support import write_lines
from tom_cmv.cli.main import main
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.logs.scorer_list import finished, list_scorer, set_score
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.messages import prompts_for, with_prompt
from tom_cmv.prompts.samples import questions_of
from tom_cmv.report.plain import PlainAnalysis
from tom_cmv.running.generation import generate_once
from tom_cmv.running.kind import Kind, Step


class Mood(Kind):
    name, version, title, unit = "mood", 1, "Name the mood.", "riddle"
    table, content, target = "posts", ("title", "body"), "sentiment"
    template, id_prefix = Path("mood.txt"), "mood-"
    metrics, solvers, chance = ("is_right",), ("ask_for_mood",), 1 / 3

    def read_answer(self, sample):
        return {"no_answer": "", "outputs": [sample.output.completion], "brief": "1"}

    def steps(self, log, wanted):
        def run(reporter, stage):
            for sample in finished(log):
                set_score(sample, "is_right", judged(sample.output.completion, sample.target))
            list_scorer(log.eval, "is_right", {})

        return [] if log.samples[0].scores else [Step("is_right", run)]

    def analysis(self):
        return PlainAnalysis


MOOD = Mood()


def judged(completion, target):
    return Score(value=float(completion == target), metadata={"signature": "is_right|v:1"})


@scorer(metrics=[mean()])
def is_right():
    async def score(state, target):
        return judged(state.output.completion, target.text)

    return score


def mood_task(condition):
    questions = questions_of(MOOD, open_corpus("sample"), ConditionRequest(condition), None)

    @solver
    def ask_for_mood():
        async def solve(state, generate):
            (prompt,) = prompts_for(MOOD, condition, questions.template, state.metadata)
            state.messages = with_prompt(state.messages, state.input_text, prompt)
            return await generate_once(state, generate)

        return solve

    return questions.task("sample", solver=ask_for_mood(), scorer=is_right())


def copy_the_hint(prompt):
    return prompt.partition("Sentiment: ")[2].partition(".")[0] or "no idea"


def succeed(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments)], obj=[MOOD], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_run_prompts_score_estimate_and_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Mood, "template", tmp_path / "mood.txt")
    MOOD.template.write_text("What is the mood of {title}?\n\n{mental_states}\n\nSay it.")
    model = get_model("mockllm/a", custom_outputs=lambda m, *_: output(copy_the_hint(m[-1].text)))
    inspect_ai.eval([mood_task("baseline"), mood_task("sentiment")], model, display="none")

    asked = ("--task", "mood", "--dataset", "sample", "--conditions", "baseline,sentiment")
    assert "10 riddles × 2 conditions × 1 epoch\nModel: 20 calls" in succeed("estimate", *asked)
    prompts = map(json.loads, succeed("prompts", *asked).splitlines())
    answers = [{"id": p["id"], "completion": copy_the_hint(p["prompt"])} for p in prompts]
    succeed("score", write_lines(Path("b.jsonl"), answers), "--dataset", "sample", "--model", "x/b")

    for source, out in (("logs", "first"), ("first/scores.csv", "second")):
        assert "Name the mood." in succeed("report", source, "--out", out)
        (study,) = json.loads(Path(out, "results.json").read_bytes())["studies"]
        assert [row["mean"] for row in study["scores"]] == [0, 1, 0, 1]
        gain = only(study["comparisons"], kind="baseline", model="x/b")
        assert gain["points"] == pytest.approx(100) and gain["p_family"] < 0.05
