"""Ranks, names, checkpoints, groups, and the files for a paper."""

import re

import inspect_ai
import numpy as np
import pytest
from scipy import stats

from tests.calls.provider import provider
from tests.changed_view.scripted import (
    answer_from_a_file,
    ask,
    knowing,
    longer,
    many_pairs,
    right_on,
)
from tests.made_up import make_corpus
from tests.ratings.study import read_csv
from tests.reports import first_table, only, report
from tests.support import refused
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.prompts.samples import in_fixed_order
from tom_cmv.statistics import equal_means_p, weighted_mean

PAIRS = many_pairs(80)
# These are the pairs' numbers, in the order that --limit takes them.
ORDER = [int(pair.post_id[1:]) for pair in in_fixed_order(PAIRS)]


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path / "corpus", [], PAIRS)


def test_a_row_is_scored_on_its_own_pairs_and_small_ones_change_nothing(corpus, tmp_path):
    answer_from_a_file(corpus, "whole", right_on(lambda n, _: n in ORDER[:70]))
    answer_from_a_file(corpus, "most", right_on(lambda n, _: n not in ORDER[:25]), limit=72)
    answer_from_a_file(corpus, "poor", right_on(lambda n, _: n % 3 == 0))
    before = report(tmp_path / "logs", out=tmp_path / "out")
    table = first_table(before, "Which reply")
    assert {name: cells[0] for name, cells in table.items()} == {
        "1. whole": "80",
        "2. most": "72",
        "3. poor": "80",
    }
    for row, cells in zip(before.study["ranking"], table.values(), strict=True):
        mean = only(
            read_csv(before.folder / "results.csv"), model=row["model"], metric=row["metric"]
        )
        assert cells[1].startswith(f"{float(mean['mean']):.3f} ")
    assert "72 to 80" in before.study["methods"]

    for name, limit in {"tiny1": 5, "tiny2": 5, "tiny3": 5, "tiny4": 5, "part": 71}.items():
        answer_from_a_file(corpus, name, right_on(lambda n, _: n != ORDER[0]), limit=limit)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    after = first_table(written, "Which reply")
    assert list(after.items())[:3] == list(table.items()) and after["3. poor"][2].endswith("lower")
    assert all(name.endswith("(unranked)") for name in list(after)[3:])
    assert all(row in written.study["comparisons"] for row in before.study["comparisons"])
    tiny = only(
        written.study["comparisons"], model="lab/poor", against_model="lab/tiny1", metric="accuracy"
    )
    assert (tiny["pairs"], tiny["posts"]) == (5, 5)
    rows = [r for r in read_csv(written.folder / "results.csv") if r["metric"] == "accuracy"]
    ranks = {row["model"]: row["rank"] for row in rows if row["rank"]}
    assert ranks == {"lab/whole": "1", "lab/most": "2", "lab/poor": "3"}
    assert all(0 <= row["ci_low"] < row["ci_high"] <= 1 for row in written.study["scores"])
    for test in written.study["comparisons"]:
        assert max(map(abs, test["t_ci"])) <= (50 if test["kind"] == "chance" else 100)


def test_controls_decide_no_rank_and_change_no_test_between_baselines(corpus, tmp_path):
    def between(study):
        return only(study["comparisons"], kind="models", condition="baseline", metric="accuracy")

    models = {"good": right_on(lambda n, _: n > 20), "poor": right_on(lambda n, _: n > 26)}
    for name, model in models.items():
        answer_from_a_file(corpus, name, model)
    before = between(report(tmp_path / "logs", out=tmp_path / "out").study)
    for name, model in (*models.items(), ("lone", right_on(lambda *_: True))):
        answer_from_a_file(corpus, name, model, "no_post,title_only")
    written = report(tmp_path / "logs", out=tmp_path / "out")
    assert between(written.study) == before and before["verdict"] == "higher"
    assert [row["model"] for row in written.study["scores"] if row["rank"] == 1] == ["lab/good"] * 2
    assert first_table(written, "Which reply")["lone (unranked)"][2].endswith("under no_post")


def test_a_failed_run_counts_until_its_retry_replaces_it_without_a_notice(tmp_path, monkeypatch):
    def answer(request):
        return 401 if len(asked) == 6 else "ANSWER: A"

    with provider(monkeypatch, "lab", answer) as asked:
        settings = {"task_args": {"dataset": "sample"}, "max_samples": 1, "display": "none"}
        (log,) = inspect_ai.eval(
            "tom_cmv/changed_view", "openai-api/lab/m", fail_on_error=True, **settings
        )
        assert log.status == "error"
        failed = report(tmp_path / "logs", out=tmp_path / "out")
        shared = report(failed.folder / "scores.csv", out=tmp_path / "again")
        inspect_ai.eval_retry(log.location, display="none")
    for written in (failed, shared):
        assert (
            written.study["scores"][0]["pairs"] == 2
            and written.study["completions"][0]["incomplete"]
        )
        assert (
            "1. lab/m (incomplete)" in written.output and "lab/m under baseline." in written.output
        )
    finished = report(tmp_path / "logs", out=tmp_path / "out")
    assert finished.study["scores"][0]["pairs"] == 16
    assert not finished.notices and "ncomplete" not in finished.output


def test_two_templates_are_two_rows_named_by_their_files(corpus, tmp_path):
    for name, choose in {"short": knowing, "long": longer}.items():
        (file := tmp_path / f"{name}.txt").write_text(f"{name} {CHANGED_VIEW.template.read_text()}")
        ask(corpus, choose, template=str(file), settings={"limit": 30})
    ask(corpus, knowing, settings={"limit": 30})
    written = report(tmp_path / "logs", out=tmp_path / "out")
    for (study,) in (
        written.studies,
        report(written.folder / "scores.csv", out=tmp_path / "2").studies,
    ):
        names = [
            f"mockllm/model (template={name})" for name in ("default", "long.txt", "short.txt")
        ]
        assert sorted(row["model"] for row in study["ranking"]) == names
        test = only(study["comparisons"], model=names[1], against_model=names[2], metric="accuracy")
        assert (test["pairs"], test["verdict"]) == (30, "lower")
    rows = [row for row in read_csv(written.folder / "results.csv") if row["rank"]]
    assert len({row["template_hash"] for row in rows}) == 3


@pytest.mark.parametrize(("pairs", "groups"), [(544, 5), (544, 16), (544, 60), (200, 6)])
def test_groups_that_do_not_differ_are_seldom_said_to(pairs, groups):
    chance, alarms = np.random.default_rng(0), 0
    for _ in range(1000):
        scores, labels = chance.random(pairs) < 0.62, chance.integers(groups, size=pairs)
        weights = chance.beta(2, 3, pairs)
        members = (labels == group for group in range(groups))
        means = [weighted_mean(scores[m], None, weights[m]) for m in members]
        alarms += (equal_means_p(means) or 1) < 0.05
    assert alarms / 1000 < 0.09


@pytest.mark.draws_plots
def test_checkpoints_get_rows_in_order_and_a_curve(corpus, tmp_path):
    for step, more in ((1000, {}), (200, {}), (200, {"run": "hunter2", "label": "Other"})):
        model = right_on(lambda n, has_post, step=step: n % 2 == 0 or (has_post and step > 500))
        settings = {"limit": 14, "metadata": {"step": step, **more}}
        ask(corpus, model, task=["tom_cmv/changed_view", "tom_cmv/no_post"], settings=settings)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    names = ["Other", "mockllm/model (step=200)", "mockllm/model (step=1000)"]
    assert list(dict.fromkeys(row["model"] for row in written.study["scores"])) == names
    assert "repeats" not in written.notices and "mockllm/model (" not in written.output
    assert not any(b"hunter2" in file.read_bytes() for file in written.folder.iterdir())
    gains = [p for p in written.study["curves"] if p["figure"].startswith("Reading gain")]
    assert [(p["step"], p["mean"] > 0) for p in gains] == [(200, False), (1000, True)]
    assert (written.folder / "plot-changed-view-corpus-steps.pdf").read_bytes().startswith(b"%PDF")

    rows = ("--row", "model (step=1000)=Final", "--row", "Other")
    renamed = report(written.folder / "scores.csv", *rows, out=tmp_path / "again").study
    assert list(dict.fromkeys(r["model"] for r in renamed["scores"])) == ["Final", *names[:2]]
    assert "Start --row with one of" in refused("report", "--row", "x=y", "--out", tmp_path / "x")
    assert "two rows one name" in refused(
        "report", "--row", f"{names[1]}=Other", "--out", tmp_path / "x"
    )


@pytest.mark.draws_plots
def test_a_split_finds_where_a_model_fails(corpus, tmp_path):
    answer_from_a_file(corpus, "m", right_on(lambda n, _: n % 7 > 0 if n < 40 else n % 3 == 0))
    lines = [
        f"t3_p{n:03},{['early', 'Early'][n % 2] if n < 40 else 'late'},{n % 2},{n}"
        for n in range(78)
    ]
    (labels := tmp_path / "labels.csv").write_text("\n".join(["ID,Era,odd,each", *lines]))

    def split(*options):
        return report(tmp_path / "logs", "--by", *options, out=tmp_path / "out")

    by_era = split("era", "--labels", labels)
    early, late = by_era.study["groups"]
    assert (early["posts"], late["posts"]) == (40, 38) and early["ci_low"] > late["ci_high"]
    assert (
        by_era.study["group_tests"][0]["p"] < 0.001
        and "2 of the 80 pairs have no era" in by_era.page
    )
    assert split("odd", "--labels", labels).study["group_tests"][0]["p"] > 0.05
    months = split("month").study
    assert [(row["group"], row["posts"], bool(row["ci_low"])) for row in months["groups"]] == [
        ("2024-02", 29, False),
        ("2024-03", 31, True),
        ("2024-04", 20, False),
    ]
    assert months["group_tests"][0]["p"] is None
    (of_pairs := tmp_path / "pairs.csv").write_text(f"id,kind\n{PAIRS[0].id},odd")
    assert split("kind", "--labels", of_pairs).study["groups"][0]["pairs"] == 1
    (strangers := tmp_path / "strangers.csv").write_text("id,kind\nzzz,odd")
    assert (
        len(split("sentiment").study["groups"]) == 3 and len(split("length").study["groups"]) == 1
    )
    for options, words in (
        (("--by", "each", "--labels", labels), "the limit is 60"),
        (("--by", "colour"), "Choose from length, sentiment, month"),
        (("--by", "colour", "--labels", labels), "Choose from Era, odd, each"),
        (("--labels", labels), "Add --by"),
        (("--by", "kind", "--labels", strangers), "No id in"),
    ):
        assert words in refused("report", *options, "--out", tmp_path / "x")


def test_a_split_shows_gains_in_points(corpus, tmp_path):
    model = right_on(lambda n, has_post: has_post or n % 2 == 0)
    answer_from_a_file(corpus, "m", model, "baseline,no_post")
    written = report(tmp_path / "logs", "--by", "length", out=tmp_path / "out")
    gain = only(written.study["groups"], figure="Reading gain over no_post")["mean"]
    tables = (written.folder / "tables.md").read_text("utf-8")
    row = next(line for line in tables.splitlines() if "0 to 199 words" in line)
    assert gain > 0.3 and f"| {100 * gain:+.1f} ± " in row


def test_the_test_of_groups_is_welchs():
    chance = np.random.default_rng(0)
    groups = [
        chance.normal(mean, spread, n) for mean, spread, n in ((0, 1, 30), (1, 2, 60), (0, 1, 45))
    ]
    welch = stats.f_oneway(*groups, equal_var=False).pvalue
    assert equal_means_p(map(weighted_mean, groups)) == pytest.approx(welch)


def test_each_table_has_a_file_whose_name_stays(corpus, tmp_path):
    def tables(*logs):
        return {
            f.name: f.read_text()
            for f in report(*logs, out=tmp_path / "out").folder.glob("table-*")
        }

    answer_from_a_file(corpus, "a_1", right_on(lambda n, _: n % 3 > 0), "no_post")
    first = tables(tmp_path / "logs")
    answer_from_a_file(corpus, "b", right_on(lambda n, _: n % 3 > 0), "baseline,no_post")
    second = tables(tmp_path / "logs")
    assert (
        first.keys() < second.keys() and r"a\_1" in second["table-changed-view-corpus-ranking.tex"]
    )
    for name, text in second.items():
        label = re.sub(r"table-(.*)\.tex", r"\\label{tab:\1}", name)
        assert name.endswith("methods.tex") or (label in text and r"\caption{" in text)
