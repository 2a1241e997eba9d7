"""The scores that we publish make a report again, and the manual agrees with it."""

import pytest

from tests.reports import only, report
from tests.support import ROOT


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return report(ROOT / "results" / "scores.csv", out=tmp_path_factory.mktemp("report"))


def test_a_gain_that_only_the_correction_rejects_is_not_called_no_difference(ours):
    (replies,) = ours.studies
    gain = only(replies["comparisons"], kind="baseline", condition="combined", metric="bertscore")
    assert gain["p"] < 0.05 < gain["p_family"]
    assert gain["t_ci"][0] > 0 and gain["verdict"] == "unclear"


def test_the_results_page_gives_every_mean_and_interval(ours):
    lines = (ROOT / "docs" / "reports.md").read_text("utf-8").splitlines()
    scores = [s for s in ours.study["scores"] if s["condition"] in ("baseline", "combined")]
    assert len(scores) == 2 * 3
    for score in scores:
        size = score["model"].split("-")[-2]
        rows = [line for line in lines if line.startswith(f"| {size} | `{score['condition']}` |")]
        assert f"| {score['mean']:.3f} ± {score['ci_high'] - score['mean']:.3f} |" in "".join(rows)
