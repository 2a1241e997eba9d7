"""lm-evaluation-harness and Hugging Face `evaluate` give what Inspect and `tom_cmv.score` give."""

import json

import evaluate as hf_evaluate
import lm_eval
import pytest
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager

import tom_cmv
from tests.runs import CONDITIONS, evaluate, output, results
from tests.support import REPLIES, loopback, numbered, succeed
from tom_cmv.calls.settings import TEMPERATURE
from tom_cmv.five_replies.kind import FIVE_REPLIES


def completion(prompt):
    """Any change to a prompt changes its score."""
    words = prompt.split()
    replies = [" ".join(words[n :: 20 + len(prompt) % 7]) for n in range(4 + len(prompt) % 2)]
    return f"<think>1. Hm.</think>Fine.\n\nReplies:\n{numbered(replies)}"


class Scripted(LM):
    loglikelihood = loglikelihood_rolling = None

    def generate_until(self, requests):
        settings = {(r.args[1]["temperature"], *r.args[1]["until"]) for r in requests}
        assert settings == {(TEMPERATURE, "<|endoftext|>")}
        return [completion(request.args[0]) for request in requests]


def test_lm_eval_gives_inspects_scores_on_the_same_completions():
    options = {"dataset": "sample", "metrics": "rouge_l,rouge_lsum"}
    tasks = TaskManager(
        include_path=tom_cmv.lm_eval_path(), include_defaults=False, metadata=options
    )
    theirs = lm_eval.simple_evaluate(Scripted(), tasks=["tom_cmv"], task_manager=tasks, limit=3)
    for condition in CONDITIONS:
        (log,) = evaluate(
            f"tom_cmv/{condition}",
            lambda messages, *_: output(completion(messages[0].text)),
            {"limit": 3},
            **options,
        )
        ours, row = results(log), theirs["results"][f"tom_cmv_{condition}"]
        for name in ("rouge_l", "rouge_lsum"):
            assert row[f"{name},none"] == pytest.approx(ours[name]["mean"], abs=1e-6)
            assert row[f"{name}_stderr,none"] == pytest.approx(ours[name]["stderr"], abs=1e-6)
        assert row["five_replies,none"] == pytest.approx(ours["replies"]["five_replies"])
        assert theirs["versions"][f"tom_cmv_{condition}"] == FIVE_REPLIES.version


@pytest.mark.parametrize("back_end", ["local-completions", "anthropic-chat"])
def test_lm_evals_api_back_ends_get_the_whole_prompt_and_no_null(back_end, monkeypatch):
    from transformers import AutoTokenizer

    sent, tokenizer = [], "HuggingFaceTB/SmolLM2-135M-Instruct"

    def answer(request):
        sent.append(json.loads(request.body))
        text = numbered(REPLIES)
        return (
            200,
            {},
            {"choices": [{"index": 0, "text": text}], "content": [{"type": "text", "text": text}]},
        )

    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    is_chat = back_end == "anthropic-chat"
    options = {"dataset": "sample", "metrics": "rouge_l"}
    with loopback(answer) as address:
        model_args = {"model": tokenizer, "base_url": address}
        tasks = TaskManager(
            include_path=tom_cmv.lm_eval_path(),
            include_defaults=False,
            metadata=options | model_args,
        )
        lm_eval.simple_evaluate(
            back_end,
            model_args,
            ["tom_cmv_baseline"],
            task_manager=tasks,
            limit=1,
            apply_chat_template=is_chat,
        )
    if is_chat:
        assert all(isinstance(stop, str) for stop in sent[0]["stop_sequences"])
    else:
        line = succeed("prompts", "--dataset", "sample", "--conditions", "baseline", "--limit", 1)
        (tokens,) = sent[0]["prompt"]
        assert AutoTokenizer.from_pretrained(tokenizer).decode(tokens) == json.loads(line)["prompt"]


@pytest.fixture
def module(tmp_path):
    return hf_evaluate.load(tom_cmv.evaluate_path(), cache_dir=str(tmp_path))


def test_evaluate_takes_texts_and_lists_of_texts(module):
    predictions = [REPLIES[:2], "Fares pay for it.", []]
    references = [REPLIES[1:], REPLIES[1], REPLIES]
    first = tom_cmv.score(REPLIES[:2], REPLIES[1:], "rouge_l")["rouge_l"]
    computed = module.compute(predictions=predictions, references=references, metrics="rouge_l")
    assert computed["per_example"]["rouge_l"] == pytest.approx([first.value, 0.6, 0])
    assert computed["rouge_l"] == pytest.approx((first.value + 0.6) / 3)
    assert computed["signatures"] == {"rouge_l": first.signature}

    module.add(prediction=predictions[1], reference=references[1])
    assert module.compute(metrics="rouge_l")["rouge_l"] == pytest.approx(0.6)
