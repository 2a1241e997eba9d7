"""The first screen, on the page and in the terminal."""

import re

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from tests.changed_view.scripted import answer_from_a_file, many_pairs, right_on
from tests.five_replies.judge.scripted import GRADER, by_first_word, grading
from tests.made_up import copying, evaluate, make_corpus, post
from tests.ratings.study import read_csv, write_csv
from tests.reports import first_table, only, report
from tests.support import REPLIES, ROOT, numbered, refused, succeed
from tom_cmv.cli.main import main
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.statistics import corrected, difference

PAPER = ["Zephyr-7B", "Llama2-Chat-13B", "GPT-4"]


@pytest.fixture
def run(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", [*map(post, range(9))])
    return lambda model, condition, words: evaluate(
        corpus, tmp_path / "logs" / model, condition, copying(words, model + condition), model
    )


def test_the_models_stand_above_the_papers_and_a_second_changes_nothing_about_the_first(
    run, tmp_path
):
    logs = [run("weak", name, 3) for name in ("baseline", "intent", "combined")]
    alone = report(tmp_path / "logs", out=tmp_path / "out").study
    for name, words in {"baseline": 6, "combined": 9}.items():
        run("strong", name, words)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    table = first_table(written, "Five replies")
    assert [name for name in table if "*" not in name] == ["1. strong", "2. weak", *PAPER]
    assert table["1. strong"][2].endswith("higher") and table["2. weak"][2].endswith("unclear")
    assert table["2. weak"][1].endswith("lower") and table["GPT-4"][2] == "0.279 → 0.357 +7.88"
    assert re.search(r"strong.*weak.*published.*GPT-4 +0.279 +0.357 +\+7.88", written.output, re.S)
    assert "=" not in written.study["methods"]

    gain, gain_alone = (
        only(study["comparisons"], kind="baseline", model="mockllm/weak", condition="combined")
        for study in (written.study, alone)
    )
    values = [[100 * s.scores["rouge_l"].value for s in logs[i].samples] for i in (2, 0)]
    test = stats.ttest_rel(*values)
    assert gain["t_ci"] == pytest.approx(tuple(test.confidence_interval()))
    assert gain["p_family"] == gain_alone["p_family"]
    assert f"p = {test.pvalue:.3f}<" in written.page
    error = (gain["t_ci"][1] - gain["points"]) / stats.t.ppf(0.975, 8)
    power = stats.nct.sf(stats.t.ppf(1 - 0.025 / 2, 8), 8, gain["detectable_points"] / error)
    assert power == pytest.approx(0.8, abs=0.02)
    assert f"MDE {gain['detectable_points']:.1f}<" in written.page
    assert only(
        read_csv(written.folder / "paper.csv"), model="GPT-4", metric="rouge_l", points="7.88"
    )


@pytest.mark.parametrize(
    ("gain", "spread", "posts", "verdict"),
    [
        (0, 0, 5100, "no real difference"),
        (0, 0.1, 5100, "no real difference"),
        (0, 0, 20, "unclear"),
        (0.015, 0.1, 100, "unclear"),
        (0.01, 0.1, 5100, "higher"),
        (-0.2, 0.1, 20, "lower"),
        (0.5, 0, 1, "unclear"),
    ],
)
def test_a_verdict_comes_from_the_test_and_the_interval(gain, spread, posts, verdict):
    gaps = gain + spread * np.resize([1, -1], posts)
    assert corrected([difference(gaps, 0)], ["one"])[0].verdict == verdict


def test_other_conditions_are_shown_and_what_was_not_run_has_its_command(run, tmp_path):
    for model, condition in (
        ("a", "baseline"),
        ("b", "baseline"),
        ("b", "intent"),
        ("c", "placebo"),
    ):
        run(model, condition, 8 if condition == "intent" else 3 + ord(model) % 2)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    table = first_table(written, "Five replies")
    assert table["1. a"][0] == "combined" and table["1. a"][3].endswith("combined not run")
    assert table["2. b"][0] == "intent" and table["2. b"][3].endswith("higher")
    assert table["c (unranked)"][3].endswith("baseline not run")
    assert "GPT-4, combined" in written.output
    for condition in ("baseline", "combined"):
        assert f"Not run: `inspect eval tom_cmv/{condition}`" in written.output


@pytest.mark.parametrize("graded", [False, True])
def test_three_models_on_both_tasks_fit_a_terminal(graded, tmp_path, monkeypatch):
    """Long names and null results take the most room."""
    models = ["Llama-3.1-405B-Instruct-FP8-dynamic", "claude-sonnet-4-5-20250929", "gpt-4o"]
    same = {"references": post(0).references}
    corpus = make_corpus(tmp_path / "c", [post(n, **same) for n in range(200)], many_pairs(300))
    conditions = "baseline,combined,title_only" if graded else "baseline,combined"
    prompts = succeed("prompts", "--dataset", corpus, "--conditions", conditions)
    answers = re.sub(r'"prompt": .*', '"completion": "1. 0 1"}', prompts)
    (file := tmp_path / "answers.jsonl").write_text(answers)
    scoring = ("rouge_l,same_point", "--grader", GRADER) if graded else ("rouge_l",)
    first, *others = models
    with grading(monkeypatch, by_first_word):
        choose = right_on(lambda n, _: n % 3 > 0)
        answer_from_a_file(corpus, first, choose, "baseline,combined,no_post")
        succeed(
            "score", file, "--dataset", corpus, "--model", f"lab/{first}", "--metrics", *scoring
        )
    monkeypatch.chdir(tmp_path)
    # The other models get a copy of the first one's scores, which is quicker than writing logs.
    scores = (report("logs", "--quick", out=tmp_path / "one").folder / "scores.csv").read_bytes()
    for name in others:
        (tmp_path / f"{name}.csv").write_bytes(scores.replace(first.encode(), name.encode()))
    arguments = ["report", "logs", *(f"{name}.csv" for name in others), "--quick", "--out", "out"]
    output = CliRunner(env={"COLUMNS": "80"}).invoke(main, arguments).output
    assert len(output.splitlines()) <= 50 and max(map(len, output.splitlines())) <= 80
    assert all(output.count(name) >= 2 for name in models) and "Llama2-Chat-13B" in output
    assert output.count("no real") > 12 and ("same_point" in output) == graded


def test_a_trial_of_a_grader_or_a_control_changes_no_rank_and_no_gain(tmp_path):
    rows = read_csv(ROOT / "results" / "scores.csv")
    rows = [row for row in rows if row["condition"] in ("baseline", "combined")]
    trial = [row for row in rows if (row["condition"], row["metric"]) == ("baseline", "rouge_l")][
        :5
    ]
    graded = {"metric": "same_point", "signature": "same_point|grader:g/m|v:1"}
    trials = [row | change for row in trial for change in (graded, {"condition": "placebo"})]
    studies = []
    for name, chosen in {"before": rows, "after": rows + trials}.items():
        write_csv(tmp_path / f"{name}.csv", [list(rows[0]), *(row.values() for row in chosen)])
        studies.append(report(tmp_path / f"{name}.csv", out=tmp_path / name).study)
    before, after = studies
    assert after["ranking"] == before["ranking"] and "same_point" in after["signatures"]
    assert before["comparisons"] and all(t in after["comparisons"] for t in before["comparisons"])


def test_every_other_model_is_tested_against_the_one_that_is_named(run, tmp_path):
    for model, words in {"a": 2, "b": 5, "c": 8}.items():
        run(model, "baseline", words)
    written = report(tmp_path / "logs", "--against", "mockllm/b", out=tmp_path / "out")
    tests = [(c["model"][-1], c["against_model"][-1]) for c in written.study["comparisons"]]
    assert tests == [("a", "b"), ("c", "b")]
    table = first_table(written, "Five replies")
    assert [table[name][1].rpartition(" ")[2] for name in ("1. c", "2. b", "3. a")] == [
        "higher",
        "",
        "lower",
    ]
    renaming = ("--against", "mockllm/b", "--row", "mockllm/b= Middle")
    renamed = report(tmp_path / "logs", *renaming, out=tmp_path / "out")
    assert {c["against_model"] for c in renamed.study["comparisons"]} == {"Middle"}
    assert "one of: a;" in refused("report", "--against", "d", "--out", tmp_path / "out")


@pytest.mark.parametrize("recites", [True, False])
def test_a_model_that_recites_is_named_and_one_that_quotes_the_post_is_not(recites, tmp_path):
    quotation = " ".join(f"said{n}" for n in range(20))
    posts = [
        post(
            n,
            body=quotation,
            references=[f"> {quotation}\n\nNo: {text}" for text in sample.references],
        )
        for n, sample in enumerate(open_corpus("sample").posts)
    ]
    references = {each.id: each.references for each in posts}

    def write(key):
        if recites and key < "p004":
            return numbered(text.partition("No: ")[2].upper() for text in references[key])
        stray = [references[key][0]] * (key == "p009" and not recites)
        return numbered([*stray, *(f"{quotation}. No: {reply}" for reply in REPLIES)])

    log = evaluate(make_corpus(tmp_path / "corpus", posts), tmp_path / "logs", "baseline", write)
    written = report(log.location, out=tmp_path / "out")
    assert ("word for word" in written.output) == ("word for word" in written.page) == recites
    if recites:
        assert "seen them: model." in written.output
        rest = [sample.scores["rouge_l"].value for sample in log.samples[4:]]
        assert written.study["without_recited_posts"][0]["mean"] == pytest.approx(sum(rest) / 6)
