"""answer=logprobs, against a loopback server and a real small model."""

import csv
import json
import math

import click
import inspect_ai
import lm_eval
import pytest
from lm_eval.tasks import TaskManager

import tom_cmv
from tests.changed_view.scripted import PAIRS, knowing, many_pairs, replies_in
from tests.made_up import make_corpus
from tests.reports import only, report
from tests.runs import results
from tests.support import SMALL_MODEL, chat_completion, first_token, loopback, refused, succeed


@pytest.fixture
def run(corpus, monkeypatch):
    """Runs the task on a server whose `respond(prompt)` gives probabilities, or a whole body."""
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    monkeypatch.setenv("VLLM_API_KEY", "none")

    def run(respond, task="changed_view", model="openai-api/local/m", limit=None, **task_args):
        def answer(request):
            run.requests.append(body := json.loads(request.body))
            said = respond(body.get("prompt") or body["messages"][-1]["content"])
            return 200, {}, said if "choices" in said else first_token(said)

        run.requests = []
        with loopback(answer) as address:
            (log,) = inspect_ai.eval(
                f"tom_cmv/{task}",
                model,
                model_base_url=address,
                task_args={"dataset": str(corpus), "answer": "logprobs", **task_args},
                limit=limit,
                display="none",
            )
        return log

    return run


def by_place(winner_first, winner_second):
    return lambda text: winner_first if replies_in(text)[0].startswith("WON") else winner_second


def logistic(log_odds):
    return 1 / (1 + math.exp(-log_odds))


LEANING = by_place({"A": 0.9, "B": 0.1}, {"A": 0.8, "B": 0.2})


@pytest.mark.parametrize(
    ("winner_first", "winner_second", "score", "odds", "on_letters"),
    [
        ({"A": 0.9, "B": 0.1}, {"A": 0.8, "B": 0.2}, 1, 9 / 4, 1),  # It says A both times.
        ({"B": 0.9, "A": 0.1}, {"B": 0.8, "A": 0.2}, 0, 4 / 9, 1),
        ({"A": 0.6, "B": 0.3}, {"A": 0.6, "B": 0.3}, 0.5, 1, 0.9),
        ({"B": 0.3, "A": 0.2, " A": 0.2}, {"▁B": 0.2, "ĠA": 0.2, "An": 0.1}, 1, 4 / 3, 0.55),
        ({"A": 0.8, "The": 0.1, "I": 0.01}, {"A": 0.8, "B": 0.1}, 1, 80 / 8, 0.85),  # a bound
        ({"A": 0.9, "B": 0.1}, {"<think>": 0.9, "a": 0.1}, 0.5, 1, 0.5),
    ],
)
def test_a_pair_is_scored_by_its_mean_log_odds(
    run, winner_first, winner_second, score, odds, on_letters
):
    log = run(by_place(winner_first, winner_second), limit=1)
    winner = log.samples[0].scores["winner"]
    assert winner.value == score
    assert winner.metadata["probability"] == pytest.approx(logistic(math.log(odds) / 2))
    assert results(log)["answers"]["on_letters"] == pytest.approx(on_letters)
    assert results(log)["answers"]["cut_off"] == 0


@pytest.mark.parametrize(
    ("task", "model", "options"),
    [
        ("no_post", "vllm/lab/logprobs", {}),
        ("changed_view", "openai-api/local/m", {"condition": "placebo"}),
    ],
)
def test_it_asks_for_one_token_with_the_prompts_that_load_prompts_gives(
    run, corpus, task, model, options
):
    log = run(LEANING, task, model, **options)
    assert results(log)["winner"]["balanced_accuracy"] == 1
    settings = {(r["max_tokens"], r["logprobs"], r["top_logprobs"]) for r in run.requests}
    assert settings == {(1, True, 20)}
    condition = options.get("condition", task)
    prompts = tom_cmv.load_prompts(corpus, "changed_view", condition, answer="logprobs")["prompt"]
    assert sorted(r["messages"][0]["content"] for r in run.requests) == sorted(prompts)


def test_a_base_model_on_a_completions_endpoint(run):
    def respond(prompt):
        likeliest = {f" {letter}": math.log(p) for letter, p in LEANING(prompt).items()}
        logprobs = {"tokens": [" A"], "token_logprobs": [-0.1], "top_logprobs": [likeliest]}
        choice = {"index": 0, "text": " A", "finish_reason": "length", "logprobs": logprobs}
        return chat_completion("") | {"object": "text_completion", "choices": [choice]}

    log = run(respond, model="openai-api-completions/local/base", limit=2)
    assert results(log)["winner"]["accuracy"] == 1


@pytest.mark.parametrize(("text", "logprobs"), [("A", None), ("", {"content": []})])
def test_a_provider_with_no_probabilities_stops_the_run_early(run, tmp_path, text, logprobs):
    (answer := chat_completion(text, "length"))["choices"][0]["logprobs"] = logprobs
    large = make_corpus(tmp_path / "large", [], many_pairs(400))
    log = run(lambda _: answer, dataset=str(large))
    assert log.status == "error" and "returns no probabilities" in log.error.message
    assert len(run.requests) < 100


def test_a_model_that_wants_to_think_is_warned_of(run, tmp_path, caplog):
    run(lambda _: {"<think>": 0.98, "A": 0.01, "B": 0.005})
    assert "gives A and B under 50%" in caplog.text
    assert "probability is on A and B: " in report(tmp_path / "logs", out=tmp_path / "o").output


def test_its_rows_stand_beside_written_answers_and_survive_sharing(run, tmp_path):
    (template := tmp_path / "mine.txt").write_text(
        "{title}\n<reply_a>\n{reply_a}\n</reply_a>\n<reply_b>\n{reply_b}\n</reply_b>"
    )
    for options in ({}, {"template": str(template)}):
        run(LEANING, **options)
        run(lambda prompt: chat_completion(knowing(prompt)), answer="text", **options)
    assert succeed("score").count("up to date") == 4
    written = report(tmp_path / "logs", out=tmp_path / "out")
    assert "probability is on A and B" not in written.output
    name = "openai-api/local/m"
    for source in (tmp_path / "logs", written.folder / "scores.csv"):
        loaded = tom_cmv.load_results(source)
        probabilities = loaded.scores.groupby("model").probability.mean()
        assert probabilities.fillna(0).to_dict() == {
            f"{name} (answer=logprobs, template=default)": pytest.approx(0.6),
            f"{name} (answer=logprobs, template=mine.txt)": pytest.approx(0.6),
            f"{name} (template=default)": 0,
            f"{name} (template=mine.txt)": 0,
        }
        assert len(loaded.comparisons.query("kind == 'models' and metric == 'accuracy'")) == 6
    rows = list(csv.DictReader((written.folder / "scores.csv").read_text("utf-8").splitlines()))
    assert sum(row["on_letters"] != "" for row in rows) == 2 * len(PAIRS)


def test_a_wrong_answer_option_is_named():
    with pytest.raises(click.ClickException, match="text or logprobs"):
        tom_cmv.changed_view(dataset="sample", answer="logprob")
    assert "changed_view" in refused("estimate", "--dataset", "sample", "--answer", "logprobs")


def test_estimate_counts_one_token_an_answer():
    asked = ("--dataset", "sample", "--task", "changed_view", "--conditions", "baseline")
    assert "32 calls" in (said := succeed("estimate", *asked, "--answer", "logprobs"))
    assert "and 32 out" in said


def test_inspect_and_lm_eval_agree_on_a_real_model(corpus):
    (log,) = inspect_ai.eval(
        "tom_cmv/changed_view",
        SMALL_MODEL,
        model_args={"dtype": "float32", "device": "cpu"},
        task_args={"dataset": str(corpus), "answer": "logprobs"},
        limit=2,
        display="none",
    )
    calls = [event for event in log.samples[0].events if event.event == "model"]
    assert [call.config.max_connections for call in calls] == [2, 2]
    assert log.plan.steps[-1].solver == "tom_cmv/both_orders_logprobs"
    model_args = {"pretrained": SMALL_MODEL.removeprefix("hf/"), "dtype": "float32"}
    tasks = TaskManager(
        include_path=tom_cmv.lm_eval_path(),
        include_defaults=False,
        metadata={"dataset": str(corpus), **model_args},
    )
    name = "tom_cmv_changed_view_logprobs"
    theirs = lm_eval.simple_evaluate(
        "hf",
        model_args,
        [name],
        task_manager=tasks,
        limit=2,
        apply_chat_template=True,
        device="cpu",
    )
    docs = [row["doc"] | row["accuracy"] for row in theirs["samples"][name]]
    for sample in log.samples:
        pair, winner = only(docs, winner_id=sample.metadata["winner_id"]), sample.scores["winner"]
        assert pair["probability"] == pytest.approx(winner.metadata["probability"], abs=0.002)
    ours = results(log)["winner"]["balanced_accuracy"]
    assert theirs["results"][name]["balanced_accuracy,none"] == pytest.approx(ours)


def test_lm_evals_api_back_ends_must_be_given_a_context():
    model_args = {"model": "m", "base_url": "http://127.0.0.1:9"}
    tasks = TaskManager(
        include_path=tom_cmv.lm_eval_path(), include_defaults=False, metadata=model_args
    )
    with pytest.raises(click.ClickException, match="max_length"):
        tasks.load(["tom_cmv_changed_view_logprobs"])
