"""Ranks, names, checkpoints, groups, and the files for a paper."""

import re

import numpy as np
import pytest
from scipy import stats

from tests.changed_view.scripted import answer_from_a_file, ask, many_pairs, right_on
from tests.made_up import make_corpus
from tests.ratings.study import read_csv
from tests.reports import only, report
from tests.support import refused
from tom_cmv.prompts.samples import in_fixed_order
from tom_cmv.statistics import equal_means_p, weighted_mean

PAIRS = many_pairs(80)
# These are the pairs' numbers, in the order that --limit takes them.
ORDER = [int(pair.post_id[1:]) for pair in in_fixed_order(PAIRS)]


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path / "corpus", [], PAIRS)


def test_rows_are_ranked_on_what_they_share_and_small_ones_change_nothing(corpus, tmp_path):
    answer_from_a_file(corpus, "whole", right_on(lambda n, _: n in ORDER[:50]))
    answer_from_a_file(corpus, "part", right_on(lambda n, _: n not in ORDER[:12]), limit=50)
    answer_from_a_file(corpus, "poor", right_on(lambda n, _: n % 3 == 0))
    before = report(tmp_path / "logs", out=tmp_path / "out").study
    means = {row["model"]: row["mean"] for row in before["scores"] if row["metric"] == "accuracy"}
    assert means["lab/part"] > means["lab/whole"]
    assert [row["model"] for row in before["ranking"]] == ["lab/whole", "lab/part", "lab/poor"]
    assert before["answer"][0].startswith("whole has the highest balanced_accuracy on the 50 pairs")
    assert "A row ran on 50 to 80 of these pairs" in before["methods"]

    for name in ("tiny1", "tiny2"):
        answer_from_a_file(corpus, name, right_on(lambda *_: True), limit=10)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    unranked = written.study["answer"].pop(1)
    assert "tiny1 and tiny2" in unranked and written.study["answer"] == before["answer"]
    assert all(row in written.study["comparisons"] for row in before["comparisons"])
    tiny = only(
        written.study["comparisons"], model="lab/poor", against_model="lab/tiny1", metric="accuracy"
    )
    assert (tiny["pairs"], tiny["posts"]) == (10, 10)
    rows = [r for r in read_csv(written.folder / "results.csv") if r["metric"] == "accuracy"]
    ranks = {row["model"][4:]: row["rank"] for row in rows if row["model"].startswith("lab/")}
    assert ranks == {"whole": "1", "part": "2", "poor": "3", "tiny1": "", "tiny2": ""}


def test_a_trial_of_another_condition_or_a_small_rival_gives_no_false_verdict(corpus, tmp_path):
    answer_from_a_file(corpus, "good", right_on(lambda *_: True))
    answer_from_a_file(corpus, "poor", right_on(lambda n, _: n % 3 == 0))
    answer_from_a_file(corpus, "tiny", right_on(lambda *_: True), limit=10)
    for name in "abcd":
        answer_from_a_file(corpus, name, right_on(lambda *_: True), "combined", limit=6)
    first = report(tmp_path / "logs", "--against", "tiny", out=tmp_path / "out").study["answer"][0]
    assert first.startswith("good has the highest") and ". tiny " in first and " It " not in first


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


def test_the_first_screen_stays_short_with_many_models(corpus, tmp_path):
    for size in range(2, 10):
        model = right_on(lambda n, has_post, size=size: n % size > 0 and (has_post or n % 2 == 0))
        answer_from_a_file(corpus, f"m{size * 5}b", model, "baseline,no_post", limit=30)
    study = report(tmp_path / "logs", out=tmp_path / "out").study
    assert len(" ".join(study["answer"]).split()) < 120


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


def test_a_split_finds_where_a_model_fails(corpus, tmp_path):
    answer_from_a_file(corpus, "m", right_on(lambda n, _: n % 7 > 0 if n < 40 else n % 3 == 0))
    lines = [f"t3_p{n:03},{'early' if n < 40 else 'late'},{n % 2},{n}" for n in range(78)]
    (labels := tmp_path / "labels.csv").write_text("\n".join(["ID,Era,odd,each", *lines]))

    def split(*options):
        return report(tmp_path / "logs", "--by", *options, out=tmp_path / "out")

    by_era = split("era", "--labels", labels)
    early, late = by_era.study["groups"]
    assert (early["posts"], late["posts"]) == (40, 38) and early["ci_low"] > late["ci_high"]
    assert (
        by_era.study["group_tests"][0]["p"] < 0.001
        and "2 of the 80 pairs have no era" in by_era.output
    )
    assert split("odd", "--labels", labels).study["group_tests"][0]["p"] > 0.05
    assert [row["group"] for row in split("month").study["groups"]] == [
        "2024-02",
        "2024-03",
        "2024-04",
    ]
    assert (
        len(split("sentiment").study["groups"]) == 3 and len(split("length").study["groups"]) == 1
    )
    for options, words in (
        (("--by", "each", "--labels", labels), "the limit is 60"),
        (("--by", "colour"), "Choose from length, sentiment, month"),
        (("--by", "colour", "--labels", labels), "Choose from Era, odd, each"),
        (("--labels", labels), "Add --by"),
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
