"""The first screen, the families of tests, and models that recite."""

import re

import pytest
from scipy import stats

from tests.made_up import copying, evaluate, make_corpus, post
from tests.reports import only, report
from tests.support import REPLIES, numbered, refused
from tom_cmv.corpus.locate import open_corpus


@pytest.fixture
def run(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", [*map(post, range(9))])
    return lambda model, condition, words: evaluate(
        corpus, tmp_path / "logs" / model, condition, copying(words, model + condition), model
    )


def test_it_says_who_is_ahead_and_a_second_model_changes_nothing_about_the_first(run, tmp_path):
    logs = [run("weak", name, 3) for name in ("baseline", "intent", "combined")]
    alone = report(tmp_path / "logs", out=tmp_path / "out").study
    for name, words in {"baseline": 6, "combined": 9}.items():
        run("strong", name, words)
    written = report(tmp_path / "logs", out=tmp_path / "out")
    answer = " ".join(written.study["answer"])
    assert re.match(
        "strong has the highest .* 9 posts .* closer to .* in wording than weak", answer
    )
    assert "ahead" not in answer and "pasted as a reply, scores 0.000" in answer
    assert "mental states helps: strong." in answer and "Without placebo and keywords" in answer
    (weak,) = (text for text in alone["summary"] if text.startswith("weak: naming"))
    assert weak in written.study["summary"] and "too small to tell" in weak
    assert all(text in written.output for text in written.study["answer"])
    assert [row["model"] for row in written.study["ranking"]] == ["mockllm/strong", "mockllm/weak"]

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
    assert f"a gain over {gain['detectable_points']:.1f} points would have shown" in weak


def test_every_other_model_is_tested_against_the_one_that_is_named(run, tmp_path):
    for model, words in {"a": 2, "b": 5, "c": 8}.items():
        run(model, "baseline", words)
    study = report(tmp_path / "logs", "--against", "mockllm/b", out=tmp_path / "out").study
    pairs = [
        (c["model"][-1], c["against_model"][-1], c["points"] > 0) for c in study["comparisons"]
    ]
    assert pairs == [("a", "b", False), ("c", "b", True)]
    assert re.search("b is further from .* than c .* closer to .* than a", study["answer"][0])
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
        assert "\nmodel repeats the human replies word for word, in 40%" in written.output
        rest = [sample.scores["rouge_l"].value for sample in log.samples[4:]]
        assert written.study["without_recited_posts"][0]["mean"] == pytest.approx(sum(rest) / 6)
