"""Counting words cannot earn balanced accuracy, and every interface uses the same weights."""

import csv
import math
import random
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from inspect_ai.analysis import evals_df
from inspect_ai.log import read_eval_log, write_eval_log

import weigh_held_out
from tests.changed_view.scripted import answer_from_a_file, ask, knowing, right_on
from tests.made_up import make_corpus, pair
from tests.mirror import PAIR_FILE, serving
from tests.ratings.study import read_csv, write_csv
from tests.reports import only, report
from tests.runs import results
from tests.support import REDDIT_DATA, ROOT, needs_real_data, run, succeed
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.pair_choice.counts import STYLE, winners_leads
from tom_cmv.pair_choice.weights import FACTS, STANDARD_FILE, fit_weights
from tom_cmv.statistics import codes_of, difference, effective_size

POST = [f"topic{n}" for n in range(40)] + ["the", "of", "and", "to", "in", "that", "it", "is"]
OTHER = [f"other{n}" for n in range(200)] + ["you", "we", "but", "not,", "why?", "so.", "my"]
two_in_three = right_on(lambda number, _: number % 3 > 0)


def leaning_pairs(count, seed=0):
    """As in real pairs, the winner tends to be longer and to share less with the post."""
    chance, pairs = random.Random(seed), []

    def reply(mark, length, overlap):
        size, share = int(chance.lognormvariate(length, 0.5)) + 5, chance.gauss(overlap, 0.1)
        words = (chance.choice(POST if chance.random() < share else OTHER) for _ in range(size))
        return " ".join([mark, *words])

    for n in range(count):
        texts = {"winner": reply(f"WON{n}", 3.3, 0.35), "loser": reply(f"LOST{n}", 3, 0.41)}
        body = f"The body of it: {' '.join(POST)}"
        pairs.append(replace(pair(n, 1, 1, post_number=n * 2 // 3), body=body, **texts))
    return pairs


def weights_of(pairs):
    return {key: f["weight"] for key, f in fit_weights({p.id: vars(p) for p in pairs}).items()}


def expected(pairs, weights):
    """The balanced accuracy of `two_in_three`."""
    scores = [int(re.match(r"WON(\d+)", p.winner)[1]) % 3 > 0 for p in pairs]
    return pytest.approx(np.average(scores, weights=[weights[p.id] for p in pairs]))


def balanced(study, model):
    return only(study["scores"], model=model, metric="balanced_accuracy")


def as_version_2(location):
    log = read_eval_log(location)
    log.eval.task_version = log.eval.metadata["format_version"] = 2
    for sample in log.samples:
        sample.metadata = {k: v for k, v in sample.metadata.items() if k not in FACTS}
        sample.metadata["task_version"] = 2
    log.results.scores[0].metrics["balanced_accuracy"].value = 0.123
    write_eval_log(log)
    return location


def as_format_2(scores):
    rows = [
        {k: v for k, v in row.items() if k not in FACTS}
        | {"format_version": 2, "task_version": 2, "length_band": 0, "rule_longer": 1}
        for row in read_csv(scores)
    ]
    write_csv(scores, [list(rows[0]), *(list(row.values()) for row in rows)])
    return scores


@pytest.fixture
def pairs():
    return leaning_pairs(60)


@pytest.fixture
def leaning(tmp_path, pairs):
    return make_corpus(tmp_path / "leaning", [], pairs, classifiers={})


@pytest.fixture
def tan2016(monkeypatch):
    with serving({PAIR_FILE: (REDDIT_DATA / PAIR_FILE).read_bytes()}, monkeypatch):
        return open_corpus("tan2016", "pairs").pairs


@pytest.fixture
def shipped():
    return {row["id"]: float(row["weight"]) for row in read_csv(STANDARD_FILE)}


def test_the_shipped_weights_defeat_the_three_rules(shipped):
    assert len(shipped) == 544 and effective_size([*shipped.values()]) >= 400
    for rule in ("rule_longer", "rule_post_words", "rule_content_words"):
        scores = [float(row[rule]) for row in read_csv(STANDARD_FILE)]
        assert np.mean(scores) > 0.64
        assert np.average(scores, weights=[*shipped.values()]) == pytest.approx(0.5, abs=0.001)


@needs_real_data
def test_the_shipped_weights_are_the_codes_and_balance_every_count(tan2016, shipped, tmp_path):
    weigh_held_out.main(["--out", str(tmp_path / "again.csv")], standalone_mode=False)
    for ours, again in zip(read_csv(STANDARD_FILE), read_csv(tmp_path / "again.csv"), strict=True):
        assert float(ours.pop("weight")) == pytest.approx(float(again.pop("weight")), abs=2e-5)
        assert ours == again
    leads, weights = [winners_leads(vars(p)) for p in tan2016], [shipped[p.id] for p in tan2016]
    for name in leads[0]:
        score = np.average([(1 + np.sign(lead[name])) / 2 for lead in leads], weights=weights)
        assert score == pytest.approx(0.5, abs=0.03 if name in STYLE else 0.01), name


@needs_real_data
def test_older_logs_and_scores_on_tan2016_get_the_shipped_weights(tan2016, shipped, tmp_path):
    def choose(prompt):
        return f"ANSWER: {'AB'[sum(prompt.encode()[::7]) % 2]}"

    log = ask("tan2016", choose, settings={"limit": 20})
    scores = {sample.id: sample.scores["winner"].value for sample in log.samples}
    right = pytest.approx(np.average([*scores.values()], weights=[shipped[key] for key in scores]))
    assert results(log)["winner"]["balanced_accuracy"] == right
    old = as_version_2(log.location)
    from_log = report(old, out=tmp_path / "log")
    from_file = report(as_format_2(from_log.folder / "scores.csv"), out=tmp_path / "file")
    for written in (from_log, from_file):
        assert balanced(written.study, "mockllm/model")["mean"] == right
        assert len(written.study["baselines"]) == 2 * 3 and written.study["task_version"] == "2"
        assert "weight" not in " ".join(written.study["cautions"])
    succeed("score", old)
    assert results(read_eval_log(old))["winner"] == pytest.approx(results(log)["winner"])


@pytest.mark.parametrize("count", [1, 2, 3, 10, 50])
@pytest.mark.parametrize("words", [(20, 20), (900, 1)], ids=["no count differs", "all differ"])
def test_any_corpus_gets_finite_weights(count, words):
    weights = weights_of([pair(number, *words) for number in range(count)]).values()
    assert len(weights) == count and all(0 < weight <= 0.5 for weight in weights)


def test_the_weights_do_not_depend_on_the_order_of_the_pairs(pairs):
    assert weights_of(pairs) == weights_of(pairs[::-1])


@pytest.mark.parametrize(("size", "corpora"), [(50, 40), (150, 12), (544, 4)])
def test_a_noisy_counting_rule_is_seldom_called_better_than_chance(size, corpora):
    chance, alarms, plain_alarms = np.random.default_rng(size), [], []
    for seed in range(corpora):
        pairs = leaning_pairs(size, seed)
        leads, by_id = [winners_leads(vars(p)) for p in pairs], weights_of(pairs)
        posts, weights = codes_of(p.post_id for p in pairs), [by_id[p.id] for p in pairs]
        for count, direction in (("words", 1), ("share of content words in the post", -1)):
            signal = direction * np.array([lead[count] for lead in leads])
            for noise in np.tile([0.3, 1, 3], 200 // corpora) * signal.std():
                scores = (signal + chance.normal(0, noise, size) > 0).astype(float)
                for found, sizes in ((alarms, weights), (plain_alarms, None)):
                    lead = difference(scores, 0.5, posts, sizes)
                    found.append(lead.points > 0 and lead.p <= 0.05)
    assert np.mean(alarms) <= 0.05 and np.mean(plain_alarms) > 0.2


def test_a_subset_keeps_the_corpuss_weights_and_the_headline_has_its_own_error(
    leaning, pairs, tmp_path
):
    log, weights = ask(leaning, two_in_three, settings={"limit": 9}), weights_of(pairs)
    assert all(sample.metadata["weight"] == weights[sample.id] for sample in log.samples)
    ran = [p for p in pairs if p.id in log.eval.dataset.sample_ids]
    headline = evals_df(log.location, quiet=True).iloc[0]
    row = balanced(report(log.location, out=tmp_path / "out").study, "mockllm/model")
    assert headline.score_headline_value == expected(ran, weights) == row["mean"]
    assert headline.score_headline_stderr == pytest.approx(row["stderr"])
    assert not math.isclose(row["stderr"], results(log)["winner"]["plain_stderr"])
    stored = {row["id"]: float(row["weight"]) for row in read_csv(tmp_path / "out" / "scores.csv")}
    assert stored == {p.id: weights[p.id] for p in ran}


def test_a_split_leaves_no_pair_out(leaning, pairs, tmp_path):
    answer_from_a_file(leaning, "m", two_in_three)
    topics = {p.post_id: f"t{int(p.post_id[1:]) % 12}" for p in pairs}
    with (labels := tmp_path / "labels.csv").open("w", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "topic"), *topics.items()])
    split = ("--by", "topic", "--labels", labels)
    groups, weights = (
        report(tmp_path / "logs", *split, out=tmp_path / "out").study["groups"],
        weights_of(pairs),
    )
    assert sum(group["pairs"] for group in groups) == len(pairs)
    for group in groups:
        members = [p for p in pairs if topics[p.post_id] == group["group"]]
        assert group["mean"] == expected(members, weights)


def test_two_corpora_are_compared_under_the_larger_ones_weights(leaning, pairs, tmp_path):
    answer_from_a_file(make_corpus(tmp_path / "part", [], pairs[:40], {}), "a", two_in_three)
    answer_from_a_file(leaning, "b", lambda _: "ANSWER: A")
    written = report(tmp_path / "logs", out=tmp_path / "out")
    for study in (written.study, report(written.folder / "scores.csv", out=tmp_path / "2").study):
        gap = only(study["comparisons"], kind="models", metric="balanced_accuracy")
        assert 0.5 + gap["points"] / 100 == expected(pairs[:40], weights_of(pairs))
        assert balanced(study, "lab/a")["mean"] == expected(pairs[:40], weights_of(pairs[:40]))


def test_another_older_log_is_weighted_from_its_own_pairs_and_says_so(leaning, pairs, tmp_path):
    old = as_version_2(ask(leaning, two_in_three, settings={"limit": 30}).location)
    held_ids = read_eval_log(old).eval.dataset.sample_ids
    held = [p for p in pairs if p.id in held_ids]
    right, words = expected(held, weights_of(held)), "from the pairs that it holds"
    written = report(old, out=tmp_path / "out")
    again = report(written.folder / "scores.csv", out=tmp_path / "again")
    assert balanced(written.study, "mockllm/model")["mean"] == right
    assert words in written.output and words in again.output
    copy = shutil.copy(old, tmp_path / "copy.eval")
    ran = run(
        "inspect",
        "score",
        copy,
        "--action",
        "overwrite",
        "--overwrite",
        "--model",
        "mockllm/model",
        "--scorer",
        "tom_cmv/winner",
    )
    assert results(read_eval_log(copy))["winner"]["balanced_accuracy"] == right, ran.stdout
    succeed("score", old)
    assert results(read_eval_log(old))["winner"]["balanced_accuracy"] == right
    assert words in report(old, out=tmp_path / "out").output


def test_another_older_file_of_scores_shows_only_plain_accuracy(tmp_path):
    old = ROOT / "tests" / "stored" / "results-2" / "scores.csv"
    alone = report(old, out=tmp_path / "alone")
    assert {row["metric"] for row in alone.study["scores"]} == {"accuracy"}
    assert "only plain accuracy" in alone.output and not alone.study["against_chance"]
    assert not only(alone.study["comparisons"], kind="reading")["is_claimed"]

    # Rows of one task version stand together, whether or not they have weights.
    log = as_version_2(ask("sample", lambda _: "ANSWER: A", "new").location)
    beside = report(old, log, out=tmp_path / "both")
    assert [row["model"] for row in beside.study["ranking"]] == ["mockllm/new"]
    assert only(beside.study["comparisons"], kind="models")["metric"] == "accuracy"


def test_the_report_calls_a_counting_rule_no_better_than_chance(tmp_path):
    pairs = leaning_pairs(150)
    corpus = make_corpus(tmp_path / "c", [], pairs, classifiers={})
    shares = [winners_leads(vars(p))["share of words in the post"] for p in pairs]
    answer_from_a_file(corpus, "counter", right_on(lambda number, _: shares[number] < 0))
    answer_from_a_file(corpus, "reader", knowing)
    study = report(tmp_path / "logs", out=tmp_path / "out").study
    assert only(study["scores"], model="lab/counter", metric="accuracy")["mean"] > 0.6
    assert abs(only(study["against_chance"], model="lab/counter")["points"]) < 2
    assert only(study["against_chance"], model="lab/reader")["p_family"] < 0.001
