"""changed_view, with scripted models."""

import json
import math

import click
import lm_eval
import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.scorer import SampleScore, stderr
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager

import tom_cmv
from tests import made_up
from tests.changed_view.scripted import PAIRS, ask, erratic, knowing, longer, replies_in
from tests.reports import only, report
from tests.runs import output, results
from tests.support import ROOT, refused, succeed, write_lines


@pytest.mark.parametrize(
    ("choose", "balanced", "plain", "no_letter"),
    [
        (knowing, 1, 1, 0),
        (longer, 0.5, 8.5 / 13, 0),
        (lambda _: "ANSWER: A", 0.5, 0.5, 0),
        (lambda prompt: f"<think>{knowing(prompt)}</think>Hm.", 0.5, 0.5, 1),
    ],
)
def test_neither_length_nor_a_letter_pays(corpus, choose, balanced, plain, no_letter):
    log = ask(corpus, choose)
    figures = results(log)
    assert figures["winner"]["balanced_accuracy"] == pytest.approx(balanced, abs=0.05)
    assert figures["winner"]["accuracy"] == pytest.approx(plain)
    assert figures["answers"]["no_letter"] == no_letter
    assert log.results.headline.metric == "balanced_accuracy"


def test_both_orders_are_asked(corpus):
    log = ask(corpus, knowing, settings={"limit": 1})
    steps = [step.solver.removeprefix("tom_cmv/") for step in log.plan.steps]
    assert steps == ["inputs", "both_orders"]
    first, second = (replies_in(m.text) for m in log.samples[0].messages if m.role == "user")
    assert first == second[::-1] != second


def test_errors_cluster_by_post(corpus):
    prompts = []
    first_five = {"sample_id": [pair.id for pair in PAIRS[:5]]}
    log = ask(corpus, lambda prompt: prompts.append(prompt) or longer(prompt), settings=first_five)
    figures = results(log)["winner"]
    assert len(set(prompts)) == len(prompts) == 10
    scores = [
        SampleScore(score=s.scores["winner"], sample_metadata=s.metadata) for s in log.samples
    ]
    assert figures["plain_stderr"] == pytest.approx(stderr(cluster="post_id")(scores))
    assert [message.role for message in log.samples[0].messages] == ["user", "assistant"] * 2


def test_the_block_is_that_of_the_reply_task_and_pairs_change_no_placebo(corpus, tmp_path):
    def blocks(dataset, *task):
        options = ("--dataset", dataset, "--conditions", "combined,placebo", *task)
        lines = map(json.loads, succeed("prompts", *options).splitlines())
        return {(x["condition"], x["post_id"]): x["prompt"].split("\n\n")[3] for x in lines}

    without_pairs = made_up.make_corpus(tmp_path / "posts", [*map(made_up.post, range(4))])
    of_pairs = blocks(corpus, "--task", "changed_view")
    assert blocks(without_pairs).items() < of_pairs.items()
    assert all(f"feeling{key}" not in b for (name, key), b in of_pairs.items() if name == "placebo")
    logs = ask(
        corpus, knowing, task=str(ROOT / "tasks" / "cmv_changed_view.py"), settings={"limit": 1}
    )
    assert len({log.samples[0].messages[0].text for log in logs}) == 5


def test_a_pair_with_one_order_stopped_is_unscored(corpus):
    def choose(prompt):
        is_filtered = replies_in(prompt)[0].startswith("LOST0")
        return output("ANSWER: B", "content_filter") if is_filtered else knowing(prompt)

    log = ask(corpus, choose, settings={"sample_id": [pair.id for pair in PAIRS[:3]]})
    assert math.isnan(log.samples[0].scores["winner"].value)
    assert results(log)["winner"]["accuracy"] == 1
    assert results(ask(corpus, knowing, settings={"token_limit": 60}))["winner"]["accuracy"] == 1
    assert results(ask(corpus, knowing, settings={"token_limit": 10}))["answers"] == {
        "no_answer_token_limit": 13
    }


def test_scoring_later_files_and_lm_eval_give_the_same_figures(corpus, tmp_path):
    figures = results(ask(corpus, erratic, condition="combined"))
    assert 0 < figures["answers"]["no_letter"] < 1 and figures["winner"]["balanced_stderr"] > 0
    later = ask(corpus, erratic, condition="combined", settings={"score": False}).location
    succeed("score", later)
    assert results(read_eval_log(later)) == figures

    options = ("--dataset", corpus, "--task", "changed_view", "--conditions", "combined")
    lines = [json.loads(line) for line in succeed("prompts", *options).splitlines()]
    records = [{"id": line["id"], "completion": erratic(line["prompt"])} for line in lines]
    for name, kept in {"all": records[::-1], "short": records[1:]}.items():
        path = write_lines(tmp_path / f"{name}.jsonl", kept)
        printed = succeed("score", path, *options[:2], "--model", "m", "--log-dir", tmp_path / name)
    assert "1 by a missing answer to one order" in printed
    assert results(read_eval_log(str(*tmp_path.glob("all/*.eval")))) == figures

    class Scripted(LM):
        loglikelihood = loglikelihood_rolling = None

        def generate_until(self, requests):
            return [erratic(request.args[0]) for request in requests]

    metadata = {"dataset": str(corpus), "condition": "combined"}
    tasks = TaskManager(
        include_path=tom_cmv.lm_eval_path(), include_defaults=False, metadata=metadata
    )
    ran = lm_eval.simple_evaluate(Scripted(), tasks=["tom_cmv_changed_view"], task_manager=tasks)
    assert ran["versions"]["tom_cmv_changed_view"] == read_eval_log(later).eval.task_version == 3
    for name, value in (figures["winner"] | {"no_letter": figures["answers"]["no_letter"]}).items():
        assert ran["results"]["tom_cmv_changed_view"][f"{name},none"] == pytest.approx(value)


def test_what_is_missing_is_named_before_the_first_call(corpus, tmp_path):
    only_posts = made_up.make_corpus(tmp_path / "posts", [made_up.post(0)])
    no_states = made_up.make_corpus(tmp_path / "pairs", [], PAIRS, classifiers={})
    (tmp_path / "mine.txt").write_text("{title} {reply_a}")
    for build, message in [
        (lambda: tom_cmv.changed_view(dataset=str(only_posts)), "has no pairs"),
        (lambda: tom_cmv.baseline(str(no_states)), "has only pairs"),
        (lambda: tom_cmv.changed_view("intent", str(no_states)), "tom-cmv build CORPUS --out"),
        (lambda: tom_cmv.changed_view("intnt", str(corpus)), "Unknown condition 'intnt'"),
        (
            lambda: tom_cmv.changed_view(None, str(corpus), str(tmp_path / "mine.txt")),
            "no {reply_b}",
        ),
    ]:
        with pytest.raises(click.ClickException) as refusal:
            build()
        assert message in refusal.value.message
    assert ask(no_states, knowing).status == "success"


def test_the_report_has_both_tasks(corpus, tmp_path):
    logs = tmp_path / "logs"
    ran = {
        (model, condition): ask(corpus, choose, model, condition=condition)
        for model, condition, choose in [
            ("a", "baseline", longer),
            ("a", "combined", knowing),
            ("a", "placebo", lambda _: "ANSWER: A"),
            ("b", "baseline", erratic),
        ]
    }
    assert "no replies to rate" in refused(
        "ratings", "plan", logs, "--raters", "a,b", "--out", tmp_path / "p"
    )
    made_up.evaluate(corpus, logs, "baseline", made_up.copying(5))
    written = report(logs, out=tmp_path / "out")
    replies, study = written.studies
    assert (replies["kind"], study["kind"]) == ("five_replies", "changed_view")
    for (model, condition), log in ran.items():
        row = only(
            study["scores"],
            model=f"mockllm/{model}",
            condition=condition,
            metric="balanced_accuracy",
        )
        figures = results(log)["winner"]
        assert (row["mean"], row["stderr"]) == pytest.approx(
            (figures["balanced_accuracy"], figures["balanced_stderr"])
        )
    gain = only(
        study["comparisons"], kind="baseline", condition="combined", metric="balanced_accuracy"
    )
    assert gain["points"] == pytest.approx(50, abs=5)
    assert {c["kind"] for c in study["comparisons"]} == {"baseline", "controls", "models", "chance"}
    chose = only(study["completions"], model="mockllm/a", condition="baseline")
    assert (chose["longer_won"], chose["shorter_won"], chose["follows_order"]) == (1, 0, 1 / 13)
    rules = {(r["condition"], r["metric"]): r["mean"] for r in study["baselines"]}
    assert rules["always the longer", "accuracy"] == pytest.approx(8.5 / 13)
    assert rules["always the longer", "balanced_accuracy"] == pytest.approx(0.5, abs=0.05)
    assert "may have seen them" in written.output and study["smallest_difference"] > 30
    assert "balanced_accuracy" in (written.folder / "results.csv").read_text()
