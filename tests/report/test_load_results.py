"""`tom_cmv.load_results`."""

import random

import pandas as pd
import pytest

import tom_cmv
from tests.changed_view.scripted import PAIRS, ask, knowing, number_in
from tests.made_up import copying, evaluate, make_corpus, post
from tests.reports import report
from tests.support import ROOT, run


@pytest.fixture
def logs(tmp_path):
    corpus, chance = make_corpus(tmp_path / "c", [*map(post, range(6))], PAIRS), random.Random(0)

    def at_times_declining(prompt):
        return "I cannot say." if chance.random() < 0.3 and number_in(prompt) else knowing(prompt)

    for condition, words in {"baseline": 3, "combined": 6}.items():
        evaluate(corpus, tmp_path / "logs", condition, copying(words, words), epochs=2)
    ask(corpus, knowing, settings={"epochs": 2})
    ask(corpus, at_times_declining, task="tom_cmv/no_post", settings={"epochs": 2})
    return tmp_path / "logs"


def test_its_frames_are_the_reports_files_whether_from_logs_or_from_their_scores(logs, tmp_path):
    folder = report(logs, out=tmp_path / "out").folder
    results, shared = tom_cmv.load_results(logs), tom_cmv.load_results(str(folder / "scores.csv"))
    for name, file in {"means": "results", "comparisons": "comparisons", "paper": "paper"}.items():
        (copy := tmp_path / "copy.csv").write_text(getattr(results, name).to_csv(index=False))
        written = pd.read_csv(folder / f"{file}.csv")
        pd.testing.assert_frame_equal(pd.read_csv(copy), written, check_dtype=False)
    pd.testing.assert_frame_equal(results.comparisons, shared.comparisons)
    pd.testing.assert_frame_equal(results.scores, shared.scores)

    tests = results.comparisons.query("metric == 'balanced_accuracy'").set_index("kind")
    assert tests.points["reading_answered"] == 0 < tests.points["reading"]
    assert tests.points["chance"].iloc[0] == pytest.approx(50)
    assert len(results.scores) == 2 * 2 * (6 + len(PAIRS))
    means = results.scores.query("metric == 'rouge_l'").groupby("condition").value.mean()
    assert list(means) == pytest.approx(list(results.means.query("metric == 'rouge_l'")["mean"]))


def test_it_loads_no_model_and_writes_nothing(logs, tmp_path):
    code = (
        f"import sys, tom_cmv; results = tom_cmv.load_results({str(logs)!r}); "
        "print(len(results.means), {'torch', 'transformers', 'matplotlib'} & set(sys.modules))"
    )
    before = sorted(tmp_path.rglob("*"))
    ran = run("python", "-c", code, TOM_CMV_HOME=str(tmp_path / "new-home"))
    assert ran.stdout == "12 set()\n" and sorted(tmp_path.rglob("*")) == before


def test_one_run_has_no_comparisons_but_can_still_be_queried():
    results = tom_cmv.load_results(ROOT / "tests" / "stored" / "format-1" / "combined.eval")
    assert results.comparisons.query("verdict == 'higher'").empty and len(results.means) == 1
