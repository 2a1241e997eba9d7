"""`tom-cmv report` on logs of scripted models."""

import csv
import json
import re
import shutil
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import inspect_ai
import pytest
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from scipy import stats

from tests.made_up import copying, evaluate, make_corpus, post, reference
from tests.reports import only, report
from tests.runs import evaluate as on_sample
from tests.support import command, numbered
from tom_cmv.corpus.locate import SAMPLE_FOLDER
from tom_cmv.five_replies.solvers import SOLVERS

POSTS = 9
HELPED = {"baseline": 2, "sentiment": 3, "emotion": 4, "intent": 4, "combined": 8}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("made") / "corpus", [*map(post, range(POSTS))])


def values(log):
    return [sample.scores["rouge_l"].value for sample in log.samples]


@pytest.fixture(scope="module")
def grid(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")

    def states_first(post_id):
        return (
            f"**Sentiment:** Negative.\nEmotion: anger\nIntent: aim{post_id}\n{copying(4)(post_id)}"
        )

    scripts = {("helped", name): copying(words, name) for name, words in HELPED.items()}
    scripts |= {
        ("helped", "placebo"): copying(2, 1),
        ("helped", "keywords"): copying(8, 2),
        ("helped", "self_inferred"): states_first,
        ("same", "baseline"): copying(5, 3),
        ("same", "combined"): copying(5, 4),
        ("harmed", "baseline"): copying(8, 5),
        ("harmed", "combined"): copying(2, 6),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOM_CMV_HOME", str(folder / "home"))
        logs = {
            (model, name): evaluate(corpus, folder / "logs", name, write, model)
            for (model, name), write in scripts.items()
        }
        return SimpleNamespace(logs=logs, **vars(report(folder / "logs", out=folder / "out")))


def test_every_format_has_the_logs_own_means(grid):
    rows = list(csv.DictReader((grid.folder / "results.csv").open(encoding="utf-8")))
    for (model, condition), log in grid.logs.items():
        mean = log.results.scores[0].metrics["mean"].value
        row = only(rows, model=f"mockllm/{model}", condition=condition)
        assert float(row["mean"]) == pytest.approx(mean) and row["posts"] == str(POSTS)
        assert (row["input_tokens"], row["output_tokens"]) == (str(7 * POSTS), str(3 * POSTS))
        assert f"{mean:.3f}" in grid.output or condition not in ("baseline", "combined")
        for text in (grid.page, *map(Path.read_text, grid.folder.glob("tables.*"))):
            assert f"{mean:.3f}" in text
    assert len(list(grid.folder.glob("plot-*.svg"))) == grid.page.count("<figure") == 6
    assert not re.search(r"""(?:src|href)="(?!data:|#)""", grid.page)


def test_comparisons_are_paired_and_corrected_within_their_kind(grid):
    gains = [c for c in grid.study["comparisons"] if c["kind"] == "baseline"]
    ours, base = (values(grid.logs["helped", name]) for name in ("combined", "baseline"))
    gain = only(gains, model="mockllm/helped", condition="combined")
    assert gain["p"] == pytest.approx(stats.ttest_rel(ours, base).pvalue)
    assert gain["points"] == pytest.approx(100 * (fmean(ours) - fmean(base)))
    assert gain["percent"] == pytest.approx(100 * (fmean(ours) / fmean(base) - 1))
    between = [c for c in grid.study["comparisons"] if c["kind"] == "models"]
    family = [c for c in between if c["condition"] == "baseline"]
    least = min(family, key=lambda c: c["p"])
    assert len(between) == 6 and least["p_family"] / least["p"] == pytest.approx(3)
    assert not {"p_holm", "points_ci", "percent_ci"} & least.keys()


def test_it_says_whether_the_papers_finding_holds(grid):
    verdicts = {f["model"]: f["verdict"] for f in grid.study["findings"]}
    assert verdicts == {
        "mockllm/helped": "holds",
        "mockllm/same": "not shown",
        "mockllm/harmed": "contradicted",
    }
    controls = {
        c["against_condition"]: c["verdict"]
        for c in grid.study["comparisons"]
        if c["kind"] == "controls"
    }
    assert (controls["placebo"], controls["keywords"]) == ("higher", "unclear")
    assert "Zephyr-7B" in grid.page and "another corpus" in grid.page
    assert "from 2024-02-01 to 2024-02-09; a model trained after" in grid.study["methods"]


def test_combined_is_not_said_to_help_most_unless_it_does(corpus, tmp_path):
    for name, words in {"baseline": 2, "combined": 5}.items():
        evaluate(corpus, tmp_path / "logs", name, copying(words, name))
    (finding,) = report(tmp_path / "logs", out=tmp_path / "out").study["findings"]
    assert finding["verdict"] == "holds in part"
    for name, words in {"sentiment": 2, "emotion": 8, "intent": 2}.items():
        evaluate(corpus, tmp_path / "logs", name, copying(words, name))
    (finding,) = report(tmp_path / "logs", out=tmp_path / "out").study["findings"]
    assert finding["verdict"] == "holds in part"


def test_reference_rows_and_models_are_scored_against_four(grid):
    rows = grid.study["reference_rows"]
    assert only(rows, replies="people")["mean"] == 0  # never against itself
    assert only(rows, replies="people cut to 10 words")["posts"] == POSTS
    assert only(rows, replies="another post's replies")["mean"] == 0
    extra = only(rows, replies="the replies ranked 6 to 10")
    assert (extra["posts"], extra["mean"]) == (4, pytest.approx(0.8))
    assert only(rows, source="mockllm/same", replies="baseline")["mean"] == pytest.approx(
        0.8 * fmean(values(grid.logs["same", "baseline"]))
    )
    tests = grid.study["against_reference_rows"]
    assert only(tests, model="mockllm/same", against_condition="people")["verdict"] == "higher"


def test_the_controls_report_on_themselves(grid):
    posts = [sample.metadata for sample in grid.logs["helped", "placebo"].samples]
    same = fmean(p["sentiment"] == p["placebo_states"]["sentiment"] for p in posts)
    assert grid.study["placebo_same_labels"]["all"] == pytest.approx(same)
    agreement = {row["state"]: row for row in grid.study["self_inferred_agreement"]}
    assert [row["agrees"] for row in agreement.values()] == pytest.approx([1 / 3, 1 / 3, 1])
    assert agreement["intent"]["agrees_with_another_post"] == 0


def test_only_the_page_quotes_the_corpus(grid):
    assert "The body of p00" in grid.page
    for file in set(grid.folder.iterdir()) - {grid.folder / "report.html"}:
        assert not re.search(r"The body of|other other", file.read_text("utf-8", "replace"))


def test_epochs_refusals_repeats_and_failures(corpus, tmp_path):
    calls = []

    def write(post_id):
        calls.append(post_id)
        if post_id == "p002":
            raise RuntimeError("The server fell over")
        refuses = post_id == "p000" and calls.count(post_id) == 1
        return "I can't help." if refuses else numbered([reference(post_id, 0)] * 5)

    settings = {"sample_id": ["p000", "p001", "p002"], "epochs": 2, "fail_on_error": False}
    evaluate(corpus, tmp_path / "logs", "baseline", write, **settings)
    study = report(tmp_path / "logs", out=tmp_path / "out").study
    assert (study["scores"][0]["posts"], study["scores"][0]["mean"]) == (2, 0.75)
    assert study["answered_only"][0]["mean"] == 1
    assert study["one_to_one"][0]["mean"] == pytest.approx(0.15)
    checks = study["completions"][0]
    assert (checks["five_replies"], checks["no_replies"]) == (0.75, 0.25)
    assert checks["unscored"] == pytest.approx(1 / 3)
    assert "Answers missing, cut off or unscored: model." in study["cautions"]


def test_rows_are_settings_and_the_latest_whole_repeat_counts(corpus, tmp_path):
    logs = tmp_path / "logs"
    evaluate(corpus, logs, "baseline", copying(2), limit=4)
    latest = evaluate(corpus, logs, "baseline", copying(8), limit=4, max_connections=2)
    evaluate(corpus, logs, "baseline", copying(5), limit=1)
    rest = evaluate(corpus, logs, "baseline", copying(8), limit=(4, 6))
    evaluate(corpus, logs, "baseline", copying(5), limit=3, temperature=0.9)
    written = report(logs, latest.location, out=tmp_path / "out")
    cold = only(written.study["scores"], model="mockllm/model (temperature=0.5)")
    assert cold["mean"] == pytest.approx(fmean(values(latest) + values(rest)))
    assert len(written.study["scores"]) == 2 and written.study["comparisons"][0]["posts"] == 3
    assert written.notices.count("is the latest") == written.notices.count("has more posts") == 1


def test_logs_that_differ_are_never_pooled(corpus, tmp_path):
    logs, template = tmp_path / "logs", tmp_path / "mine.txt"
    template.write_text("{title} {mental_states}")
    other_text = make_corpus(tmp_path / "text", [post(0, body="Another.")])
    other_states = make_corpus(tmp_path / "states", [post(n, intent="a") for n in range(POSTS)])
    for dataset in (corpus, other_text, other_states):
        evaluate(dataset, logs, "baseline", copying(5), limit=1)
    evaluate(
        corpus, logs, "baseline", copying(5), limit=1, solver=SOLVERS["emotion"](str(template))
    )
    log = read_eval_log(evaluate(corpus, logs, "combined", copying(5), limit=1).location)
    log.samples[0].scores["rouge_l"].metadata["signature"] = "rouge_l|stem:yes|v:1"
    write_eval_log(log)

    written = report(logs, out=tmp_path / "out")
    conditions = sorted(row["condition"] for study in written.studies for row in study["scores"])
    assert conditions == ["baseline"] * 3 + ["combined", "emotion"]
    assert len({study["title"] for study in written.studies}) == 4
    assert "(template=mine.txt)" in written.output
    assert not any(study["comparisons"] for study in written.studies)
    assert "no reference rows for rouge_l" in written.notices
    report(log.location, out=tmp_path / "out")
    assert not list((tmp_path / "out").glob("plot-*-2.svg"))


def test_unusable_logs_are_named_and_passed_over(corpus, tmp_path):
    logs = tmp_path / "logs"
    good = evaluate(corpus, logs, "baseline", copying(5), limit=1, log_format="json")
    Path(good.location).rename(logs / "renamed.json")
    unusable = {
        "every answer was stopped": evaluate(corpus, logs, "emotion", lambda _: 1 / 0, limit=1),
        "no scores": evaluate(corpus, logs, "intent", copying(5), limit=1, score=False),
        "not of tom-cmv": inspect_ai.eval(
            inspect_ai.Task([Sample("a")], solver=[]), model="mockllm/model", display="none"
        )[0],
    }
    whole = Path(unusable["no scores"].location).read_bytes()
    (logs / "cut.eval").write_bytes(whole[: len(whole) // 2])
    (logs / "._cut.eval").write_bytes(b"\0")
    (logs / "logs.json").write_text("{}")
    newer = json.loads((logs / "renamed.json").read_text())
    newer["samples"][0]["metadata"]["format_version"] = 99
    (logs / "newer.json").write_text(json.dumps(newer))

    written = report(logs, out=logs / "out")
    names = {reason: Path(log.location).name for reason, log in unusable.items()}
    for reason, name in (names | {"damaged": "cut.eval", "Upgrade": "newer.json"}).items():
        assert re.search(f"{re.escape(name)}: .*{reason}", written.output)
    assert written.notices.count("Passed over") == 5 and len(written.study["scores"]) == 1
    assert command("report", logs / "cut.eval", "--out", tmp_path / "none").exit_code == 1
    assert not (tmp_path / "none").exists()


@pytest.mark.draws_plots
def test_the_sample_never_stands_beside_the_paper(tmp_path):
    for condition in ("baseline", "combined"):
        on_sample(f"tom_cmv/{condition}", dataset=str(SAMPLE_FOLDER), metrics="rouge_l")
    written = report(tmp_path / "logs", out=tmp_path / "out")
    assert not any(
        "Zephyr" in file.read_text("utf-8", "replace") for file in written.folder.iterdir()
    )
    assert "model-written" in written.output and written.study["findings"] == []


@pytest.mark.draws_plots
def test_text_stays_text(tmp_path):
    nasty = r"<script>x</script> $\input{a}$ 50% a|b [c](d)"
    corpus = make_corpus(tmp_path / "=1+1", [post(0, body=nasty)])
    evaluate(corpus, tmp_path / "logs", "baseline", lambda _: numbered([nasty] * 5))
    (file,) = (tmp_path / "logs").glob("*.eval")
    log = read_eval_log(str(file))
    log.eval.model, log.eval.model_args = f"@{nasty}", {"api_key": "hush", "hf_token": "hush"}
    write_eval_log(log)

    written = report(file, out=tmp_path / "out")
    assert "<script>x" not in written.page and "&lt;script&gt;" in written.page
    (row,) = csv.DictReader((written.folder / "results.csv").open(encoding="utf-8"))
    assert (row["model"], row["corpus"]) == (f"'@{nasty}", "'=1+1")
    assert r"\$\textbackslash{}input\{a\}\$ 50\% a" in (written.folder / "tables.tex").read_text()
    assert r"a\|b [c\](d)" in (written.folder / "tables.md").read_text("utf-8")
    assert not any(
        "hush" in file.read_text("utf-8", "replace") for file in written.folder.iterdir()
    )


def test_a_users_own_files_are_not_replaced(grid, tmp_path):
    log = shutil.copy(grid.logs["same", "baseline"].location, tmp_path)
    (tmp_path / "results.csv").write_text("mine")
    ran = command("report", log, "--out", tmp_path)
    assert ran.exit_code == 1 and "not from a tom-cmv report" in ran.output
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_encoders_see_a_hundred_posts_unless_told_otherwise(tmp_path):
    same = {"references": [reference("p0", rank) for rank in range(5)]}
    corpus = make_corpus(tmp_path / "corpus", [post(n, **same) for n in range(103)])
    evaluate(corpus, tmp_path / "logs", "baseline", lambda _: "1. Yes.")
    evaluate(corpus, tmp_path / "logs", "combined", lambda _: "1. Yes.", limit=40)
    for flags, posts in (((), 100), (("--full",), 103)):
        rows = report(tmp_path / "logs", *flags, out=tmp_path / "out").study["reference_rows"]
        counts = [only(rows, replies=name)["posts"] for name in ("people", "baseline", "combined")]
        assert counts == [posts, posts, 40]


def test_large_logs_read_side_by_side_give_the_same_report(corpus, tmp_path):
    logs = tmp_path / "logs"
    for condition, words in {"baseline": 2, "combined": 8}.items():
        evaluate(corpus, logs, condition, copying(words), limit=2, log_format="json")
    (logs / "cut.eval").write_bytes(b"PK")
    small = report(logs, out=tmp_path / "small")
    with next(logs.glob("*.json")).open("ab") as file:
        file.write(b" " * 21_000_000)
    large = report(logs, out=tmp_path / "large")  # one log is read anew, and one from the cache
    assert (large.study, large.notices) == (small.study, small.notices)
    assert "cut.eval" in large.notices
