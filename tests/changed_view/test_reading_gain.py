"""How much of a score comes from the post."""

import json

import pytest

from tests.changed_view.scripted import answer_from_a_file, ask, knowing, many_pairs, right_on
from tests.made_up import make_corpus, post
from tests.ratings.study import read_csv
from tests.reports import first_table, only, report
from tests.support import refused, succeed

MODELS = {
    "reader": lambda number, has_post: number % 2 == 0 or has_post,
    "blind": lambda number, has_post: True,
    "decliner": lambda number, has_post: True if has_post or number % 2 else None,
}


@pytest.fixture
def large(tmp_path):
    return make_corpus(tmp_path / "large", [], many_pairs(80), classifiers={})


def test_only_a_model_that_needs_the_post_gains_from_it(large, tmp_path):
    for name, is_right in MODELS.items():
        answer_from_a_file(large, name, right_on(is_right), "baseline,no_post")
    written = report(tmp_path / "logs", out=tmp_path / "out")
    rows = read_csv(written.folder / "comparisons.csv")
    gains = {row["model"]: row for row in rows if row["kind"] == "reading"}
    assert {model: row["is_claimed"] for model, row in gains.items()} == {
        "lab/reader": "True",
        "lab/blind": "False",
        "lab/decliner": "False",
    }
    assert float(gains["lab/reader"]["points"]) == pytest.approx(50, abs=8)
    assert float(gains["lab/blind"]["points"]) == 0
    assert (gains["lab/decliner"]["no_answer"], gains["lab/decliner"]["against_no_answer"]) == (
        "0.0",
        "0.5",
    )
    table = first_table(written, "Which reply")
    assert table["1. reader"][4].endswith("higher") and table["1. decliner"][4].startswith("+0.0")
    assert "Missing answers decide the reading gain: decliner." in written.study["cautions"]
    between = only(rows, kind="reading_models", model="lab/blind", against_model="lab/reader")
    assert float(between["points"]) < 0 and float(between["p_family"]) < 0.001
    assert not [row for row in rows if row["kind"] == "baseline"]
    shared = report(written.folder / "scores.csv", out=tmp_path / "again").study
    for table in ("comparisons", "baselines", "against_chance"):
        assert shared[table] == written.study[table]


@pytest.mark.parametrize(
    ("task", "condition", "shown"),
    [
        ("five_replies", "title_only", "CMV"),
        ("changed_view", "title_only", "CMV"),
        ("changed_view", "no_post", "title is not shown"),
    ],
)
def test_a_control_withholds_the_post_in_the_users_template(
    corpus, tmp_path, task, condition, shown
):
    replies = "{reply_a} {reply_b}" if task == "changed_view" else ""
    (template := tmp_path / "mine.txt").write_text(f"Mine: {{title}} {{body}} {replies}")
    asked = ("--dataset", corpus, "--task", task, "--conditions", condition, "--template", template)
    prompts = [json.loads(line)["prompt"] for line in succeed("prompts", *asked).splitlines()]
    assert prompts and all(shown in p and "Answer all the same" in p for p in prompts)
    assert not any("The body of p" in p for p in prompts)
    assert any("Thread p" in p for p in prompts) == (condition == "title_only")


def test_a_control_that_could_show_nothing_is_refused(corpus, tmp_path):
    assert "Use title_only" in refused("prompts", "--dataset", corpus, "--conditions", "no_post")
    (template := tmp_path / "mine.txt").write_text("{title}")
    asked = ("--dataset", corpus, "--conditions", "title_only", "--template", template)
    assert "same as baseline" in refused("prompts", *asked)


def test_one_command_runs_both_arms_and_without_it_the_report_gives_it(corpus, tmp_path):
    seen = []
    both = ["tom_cmv/changed_view", "tom_cmv/no_post"]
    logs = ask(corpus, lambda prompt: seen.append(prompt) or knowing(prompt), task=both)
    assert sum("Thread p" in prompt for prompt in seen) == len(seen) / 2
    alone = report(logs[0].location, out=tmp_path / "out")
    assert "Not run: `inspect eval tom_cmv/no_post`" in alone.output
    assert only(
        report(tmp_path / "logs", out=tmp_path / "out").study["comparisons"], kind="reading"
    )


def test_the_rules_are_shown_on_each_models_own_pairs(large, tmp_path):
    answer_from_a_file(large, "all", knowing)
    answer_from_a_file(large, "some", knowing, limit=50)
    rows = read_csv(report(tmp_path / "logs", out=tmp_path / "out").folder / "results.csv")
    counts = {r["model"]: r["pairs"] for r in rows if r["condition"] == "always the longer"}
    assert counts == {"A rule, on the pairs of all": "80", "A rule, on the pairs of some": "50"}


def test_the_first_screen_shows_only_the_gain_that_declining_cannot_earn(large, tmp_path):
    partly = right_on(lambda n, has_post: True if has_post else None if n < 40 else n % 3 > 0)
    answer_from_a_file(large, "partly", partly, "baseline,no_post")
    answer_from_a_file(large, "alone", knowing)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    whole, kept = (
        only(written.study["comparisons"], kind=k) for k in ("reading", "reading_answered")
    )
    ranking = (written.folder / "table-changed-view-large-ranking.tex").read_text()
    assert f"+{kept['points']:.1f}" in ranking and f"+{whole['points']:.1f}" not in ranking
    assert first_table(written, "Which reply")["1. alone"][4] == "not run"


def test_the_estimate_gives_the_smallest_reading_gain(tmp_path):
    corpus = make_corpus(tmp_path / "c", [post(0)], many_pairs(80))
    shown = succeed("estimate", "--task", "changed_view", "--dataset", corpus)
    lead, gain = (
        float(shown.split(words)[1].split()[0])
        for words in ("a balanced accuracy ", "A reading gain of ")
    )
    assert gain == pytest.approx(lead * 0.13**0.5 / 0.5, abs=0.1) and "tan2016-train" in shown
