"""`tom-cmv report --ratings`, with synthetic ratings and a scripted judge."""

import re
import shutil

import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from tests.five_replies.judge.verdicts import GRADER, grader_server
from tests.made_up import copying, evaluate, make_corpus, post
from tests.ratings.study import Study, write_csv
from tests.reports import only, report
from tests.support import refused, run, succeed
from tom_cmv.ratings.resampling import share_of


def copied(text):
    return 10 - text.count("other")


def says_yes(rater, item):
    """r1 is stricter than the rest."""
    return copied(item["text"]) >= (8 if rater == "r1" else 4)


def test_the_figures_are_those_of_the_ratings(logs, tmp_path, monkeypatch):
    logs = shutil.copytree(logs, tmp_path / "copy")
    study = Study(logs, tmp_path / "study", "--humans")
    study.rate(lambda rater, item: int(says_yes(rater, item)))
    with grader_server(monkeypatch, lambda reply: f"VERDICT: {['no', 'yes'][copied(reply) > 5]}"):
        succeed("score", logs, "--metrics", "reasoning_correctness", "--grader", GRADER)
    written = report(logs, "--ratings", study.folder, out=study.folder / "report")
    ratings = written.study["ratings"]

    items = [
        (
            item,
            [says_yes(r, item) for r, sheet in study.plan["sheets"].items() if i in sheet.values()],
        )
        for i, item in enumerate(study.plan["items"])
        if item["model"] != "people"
    ]
    kappa = cohen_kappa_score(*zip(*(said for _, said in items), strict=True))
    assert 0 < kappa < 1 and ratings["agreement"][0]["kappa"] == pytest.approx(kappa)
    for reading, combine in {"both": all, "mean": lambda said: sum(said) / 2}.items():
        wanted, shares = {"model": "mockllm/alpha", "reading": reading}, {}
        for name in ("baseline", "combined"):
            verdicts = [
                s for i, s in items if (i["model"], i["condition"]) == ("mockllm/alpha", name)
            ]
            shares[name] = sum(map(combine, verdicts)) / len(verdicts)
            row = only(ratings["adequate"], condition=name, **wanted)
            assert row["value"] == pytest.approx(shares[name]) and row["replies"] == 30
        change = only(ratings["changes"], **wanted)
        assert change["value"] == pytest.approx(shares["combined"] - shares["baseline"])
        assert 0 < change["ci"][0] < change["value"] < change["ci"][1]
    assert only(ratings["adequate"], model="people", reading="both")["value"] == 1

    rho = stats.spearmanr([(copied(item["text"]), sum(said)) for item, said in items]).statistic
    validity = written.study["metrics_against_ratings"]
    assert only(validity, metric="rouge_l")["value"] == pytest.approx(rho)
    assert only(validity, metric="length in words")["value"] is None

    pairs = [(copied(item["text"]) > 5, one) for item, said in items for one in said]
    (judge,) = written.study["judges"]
    expected = cohen_kappa_score(*zip(*pairs, strict=True))
    assert judge["against_raters"][0]["kappa"] == pytest.approx(expected)
    assert "what chance would give" in written.page and "near miss" in written.page
    assert "0.6618" in written.page and "43.21%" in written.page
    assert study.collect()[0].exit_code == 0  # a report in the folder is no returned file

    (judge,) = report(logs, out=tmp_path / "unchecked").study["judges"]
    assert "not checked against people" in judge["standing"]


def test_an_undefined_kappa_is_said_to_be_so(study):
    study.rate(lambda *_: "yes")
    assert re.search(r"models' replies +\d+ +undefined", study.collect()[0].output)


def test_thresholds_are_judged_by_their_intervals(study, tmp_path):
    rows = [
        [key, item["number"] - 1]
        for sheet in study.sheets.values()
        for key, item in sheet.items()
        if item["number"] < 3 and item in study.plan["items"][:2]
    ]
    write_csv(study.returned / "two.csv", [["id", "rating"], *rows])
    said = study.collect()[0].output
    assert re.search(r"replies +2 .* 100.0% \[2.5%, 100.0%\] .* too few to tell", said)

    corpus = make_corpus(tmp_path / "corpus", [*map(post, range(25))])
    evaluate(corpus, tmp_path / "more", "baseline", copying(3))
    larger = Study(tmp_path / "more", tmp_path / "larger", raters="a,b")
    larger.rate(lambda _, item: item["number"] % 2)
    assert re.search(r"models' replies .*\d +met", larger.collect()[0].output)
    larger.rate(lambda rater, item: item["number"] % 2 if rater == "a" else item["number"] // 4)
    assert re.search(r"models' replies .*\d +not met", larger.collect()[0].output)


def test_ratings_of_another_corpus_are_refused(study, tmp_path):
    study.rate(lambda *_: "yes")
    evaluate(make_corpus(tmp_path / "corpus", [post(0)]), tmp_path / "new", "baseline", copying(3))
    arguments = (tmp_path / "new", "--ratings", study.folder, "--out", tmp_path / "out")
    assert "another corpus" in refused("report", *arguments)


def test_five_like_replies_to_a_post_are_no_more_evidence_than_one():
    one, five = (share_of({str(n): [n % 2] * size for n in range(40)}) for size in (1, 5))
    assert five.ci == pytest.approx(one.ci) and one.ci == pytest.approx((0.345, 0.655), abs=0.02)
    assert share_of({"a": [1, 1], "b": [1]}).ci is None


@pytest.mark.draws_plots
def test_two_plans_are_both_reported_and_no_file_names_a_rater(logs, tmp_path):
    raters = "rater-w,rater-x,rater-y,rater-z"
    first = Study(logs, tmp_path / "first", raters=raters)
    second = Study(logs, tmp_path / "second", "--scale", "5", "--seed", 1, raters=raters)
    first.rate(lambda rater, item: "maybe" if item["number"] == 1 else "yes")
    second.rate(lambda rater, item: item["number"])
    (first.returned / "rater-z.csv").unlink()
    plans = ("--ratings", first.folder, "--ratings", second.folder, "--ratings", first.folder)
    written = report(logs, "--quick", *plans, out=tmp_path / "out")
    assert [written.study[key]["scale"] for key in ("ratings", "ratings_2")] == ["yes-no", "5"]
    assert "ratings_3" not in written.study and "by raters 1 and " in written.page
    for file in written.folder.iterdir():
        assert not re.search(rb"rater-[w-z]", file.read_bytes()), file.name


def test_collect_gives_the_thresholds_and_breaks_no_word(study):
    study.rate(lambda rater, item: int(says_yes(rater, item)))
    wide, narrow = (
        run("tom-cmv", "ratings", "collect", study.folder, COLUMNS=n) for n in ("400", "80")
    )
    assert "a kappa of 0.61 and an overlap of 80%" in wide.stdout
    assert {*re.findall(r"[\w'/]+", wide.stdout)} == {*re.findall(r"[\w'/]+", narrow.stdout)}
