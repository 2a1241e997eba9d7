"""The data in one line, and the recipes of docs/training.md."""

import json
import re
from statistics import fmean

import click
import datasets
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

import tom_cmv
from tests.changed_view.scripted import PAIRS, ask, knowing
from tests.made_up import make_corpus, pair
from tests.reports import report
from tests.support import ROOT, SMALL_MODEL, succeed


def recipe(heading, corpus):
    """Runs the page's code under a heading on another corpus, and returns its names."""
    section = (ROOT / "docs" / "training.md").read_text("utf-8").partition(f"## {heading}")[2]
    code, names = re.search(r"```python\n(.*?)```", section, re.S)[1], {}
    exec(re.sub(r'"tan2016(-train)?"', lambda _: repr(str(corpus)), code), names)
    return names


@pytest.fixture
def pairs_only(tmp_path):
    return make_corpus(tmp_path / "pairs", [], PAIRS)


def test_the_data_has_the_prompts_letters_and_weights_of_a_run(pairs_only):
    names, sent = recipe("The data", pairs_only), []
    log = ask(pairs_only, lambda prompt: sent.append(prompt) or knowing(prompt))
    weights = {sample.id: sample.metadata["weight"] for sample in log.samples}
    assert {row["id"]: row["weight"] for row in names["pairs"]} == weights
    assert sorted(names["prompts"]["prompt"]) == sorted(sent)
    for row in names["prompts"]:
        assert row["right_letter"] == tom_cmv.parse_choice(knowing(row["prompt"]))
        assert row["weight"] == weights[row["pair_id"]]
    assert names["letter"] == "B" and tom_cmv.parse_choice("I cannot say.") is None


def test_posts_and_their_prompts():
    references = {post["id"]: post["references"] for post in tom_cmv.load_corpus("sample")}
    lines = succeed("prompts", "--dataset", "sample", "--conditions", "combined").splitlines()
    rows = tom_cmv.load_prompts("sample", condition="combined")
    for row, line in zip(rows, map(json.loads, lines), strict=True):
        assert (row["id"], row["prompt"]) == (line["id"], line["prompt"])
        assert row["references"] == references[row["post_id"]]


def test_bad_arguments_are_named(pairs_only):
    for message, call in {
        "no table 'pair'": lambda: tom_cmv.load_corpus("sample", "pair"),
        "has only pairs": lambda: tom_cmv.load_corpus(pairs_only),
        "no task 'pairs'": lambda: tom_cmv.load_prompts("sample", "pairs"),
        "combind": lambda: tom_cmv.load_prompts("sample", condition="combind"),
        "is list": lambda: tom_cmv.parse_choice([{"content": "A"}]),
    }.items():
        with pytest.raises(click.ClickException, match=message):
            call()


def test_load_dataset_opens_a_corpus_that_has_only_pairs(pairs_only, tmp_path):
    for config in ([], ["pairs"]):
        loaded = datasets.load_dataset(str(pairs_only), *config, cache_dir=str(tmp_path / "cache"))
        assert list(loaded["test"]["id"]) == [pair.id for pair in PAIRS]


def test_checkpoints_with_no_chat_template_make_a_curve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INSPECT_DISPLAY", "none")
    tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL.removeprefix("hf/"))
    tokenizer.chat_template = None
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    for step in (10, 200):
        torch.manual_seed(step)
        config = LlamaConfig(**shape, num_hidden_layers=1, vocab_size=len(tokenizer))
        for part in (AutoModelForCausalLM.from_config(config), tokenizer):
            part.save_pretrained(f"checkpoints/checkpoint-{step}")
    recipe("A curve", make_corpus(tmp_path / "corpus", [], PAIRS[:2]))
    curves = report("logs", out=tmp_path / "report").study["curves"]
    assert [point["step"] for point in curves] == [10, 200]


def test_the_reward_is_the_weight_of_a_right_answer(pairs_only):
    names = recipe("A reward", pairs_only)
    batch = names["prompts"][:3]
    wrong = "AB".replace(batch["right_letter"][1], "")
    texts = [f"ANSWER: {batch['right_letter'][0]}", f"ANSWER: {wrong}", "No idea."]
    completions = [[{"role": "assistant", "content": text}] for text in texts]
    rewards = names["reward"](prompts=batch.pop("prompt"), completions=completions, **batch)
    assert rewards == [batch["weight"][0], 0, 0]


def test_preference_pairs_do_not_teach_length(tmp_path):
    pairs = [pair(n, *((40, 20) if n % 4 else (20, 40))) for n in range(600)]
    preferences = recipe("Preference", make_corpus(tmp_path / "c", [], pairs))["preferences"]
    assert preferences.column_names == ["prompt", "chosen", "rejected"]
    longer_chosen = fmean(len(row["chosen"]) > len(row["rejected"]) for row in preferences)
    assert longer_chosen == pytest.approx(0.5, abs=0.08)
