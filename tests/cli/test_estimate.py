"""`tom-cmv estimate`, set beside what runs really ask."""

import csv
import re
from collections import defaultdict
from statistics import fmean, variance

import inspect_ai
import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from transformers import AutoTokenizer

from tests.five_replies.judge.scripted import by_first_word
from tests.made_up import make_corpus, pair, post
from tests.support import (
    REDDIT_DATA,
    REPLIES,
    ROOT,
    needs_real_data,
    numbered,
    refused,
    run,
    succeed,
)
from tom_cmv.harness.estimates import SPREADS

SAMPLE = ("estimate", "--dataset", "sample")


def usage(output, role):
    """Calls, tokens in and tokens out."""
    figures = re.search(rf"{role}: (\S+) calls?, about (\S+) tokens in and (\S+) out", output)
    return [int(figure.replace(",", "")) for figure in figures.groups()]


def asked(task, task_args, **settings):
    """The prompts that a run sends, by the role that gets them."""
    prompts = defaultdict(list)

    def scripted(role, write):
        def answer(messages, *_):
            prompts[role].append(messages[-1].text)
            output = ModelOutput.from_content(role, write(messages[-1].text))
            output.usage = ModelUsage()  # Without one, Inspect would download a tokenizer.
            return output

        return get_model(f"mockllm/{role}", custom_outputs=answer, memoize=False)

    def replies(_):
        call = len(prompts["Model"])
        return "Replies:\n" + numbered(f"Call {call}:{f' {reply}' * 8}" for reply in REPLIES)

    grader = scripted("Grader", lambda prompt: by_first_word({"messages": [{"content": prompt}]}))
    [log] = inspect_ai.eval(
        f"tom_cmv/{task}",
        scripted("Model", replies),
        model_roles={"grader": grader},
        task_args=task_args,
        display="none",
        **settings,
    )
    assert log.status == "success"
    return prompts


def tokens(prompts):
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
    return sum(map(len, tokenizer.apply_chat_template(chats)["input_ids"]))


def test_the_sample_takes_fifty_calls():
    output = succeed(*SAMPLE, "--metrics", "rouge_l")
    assert "Model: 50 calls" in output and "Grader: none." in output
    assert "To download: nothing" in output and "Scoring: under a minute" in output


@pytest.mark.parametrize(
    ("threads", "task", "metrics"),
    [
        (None, "five_replies", "same_point"),
        (None, "changed_view", None),
        pytest.param("cmv_2015.jsonlist", "five_replies", "same_point", marks=needs_real_data),
        pytest.param("heldout_pair_data.jsonlist.bz2", "changed_view", None, marks=needs_real_data),
    ],
)
def test_calls_and_tokens_are_those_of_the_run(threads, task, metrics, tmp_path):
    dataset = str(tmp_path / "corpus") if threads else "sample"
    if threads:
        succeed("build", REDDIT_DATA / threads, "--no-states", "--limit", 20, "--out", dataset)
    options = {"dataset": dataset} | ({"metrics": metrics} if metrics else {})
    flags = [f"--{name}={value}" for name, value in options.items()]
    output = succeed(
        "estimate", *flags, f"--task={task}", "--conditions=baseline", "--limit=8", "--epochs=2"
    )
    prompts = asked("baseline" if metrics else task, options, limit=8, epochs=2)
    assert set(prompts) == ({"Model", "Grader"} if metrics else {"Model"})
    for role, sent in prompts.items():
        calls, tokens_in, _ = usage(output, role)
        assert calls == len(sent)
        assert tokens_in == pytest.approx(tokens(sent), rel=0.15)


def test_the_model_and_the_grader_are_priced_apart():
    prices = ("--price", 200, 1000, "--grader-price", 100, 0, "--output-tokens", 2000)
    prices += ("--grader-output-tokens", 3000)
    output = succeed(*SAMPLE, "--metrics", "same_point", *prices)
    (_, model_in, model_out), (_, grader_in, grader_out) = (
        usage(output, "Model"),
        usage(output, "Grader"),
    )
    assert (model_out, grader_out) == (50 * 2000, 50 * 3000) and "is taken to" not in output
    costs = [float(cost) for cost in re.findall(r"(?:costing|Together:) about (\d+\.\d+)", output)]
    model, grader = (200 * model_in + 1000 * model_out) / 1e6, 100 * grader_in / 1e6
    assert costs == pytest.approx([model, grader, model + grader], rel=0.01)


def test_four_times_the_data_shows_half_the_gap(tmp_path):
    pairs = [pair(n, *[(10, 30), (30, 10)][n % 2]) for n in range(400)]
    corpus = make_corpus(tmp_path / "corpus", [*map(post, range(400))], pairs)

    def smallest(limit, *flags):
        output = succeed("estimate", "--dataset", corpus, "--limit", limit, *flags)
        return float(re.search(r"([\d.]+) points", output)[1])

    # 100 tosses of a coin have a standard error of 5 points, and it takes 2.8 of those.
    assert [smallest(n, "--task", "changed_view") for n in (100, 400)] == [14.0, 7.0]
    few, many = (smallest(n, "--metrics", "same_point") for n in (100, 400))
    assert few == pytest.approx(2 * many, rel=0.03)
    assert smallest(100, "--metrics", "same_point", "--conditions", "baseline,combined") < few


@pytest.mark.parametrize("flags", [("--metrics", "same_point"), ("--task", "changed_view")])
@pytest.mark.parametrize("limit", [1, 4])
def test_a_gain_beyond_the_scale_is_never_promised(flags, limit):
    assert "points" not in succeed(*SAMPLE, *flags, "--limit", limit)


def test_timing_the_machine_leaves_a_seeded_models_answers_alone():
    code = (
        "import torch; from tom_cmv.cli.main import main; before = torch.get_rng_state(); "
        "main(standalone_mode=False); assert torch.equal(before, torch.get_rng_state())"
    )
    ran = run("python", "-c", code, *SAMPLE, "--metrics", "bertscore")
    assert ran.returncode == 0, ran.stderr


def test_the_assumed_spreads_are_those_of_our_own_run():
    values = defaultdict(dict)
    with (ROOT / "results" / "scores.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if row["kind"] == "five_replies" and "360M" in row["model"] and row["value"]:
                values[row["metric"], row["condition"]][row["id"]] = float(row["value"])
    for metric in SPREADS.keys() - {"same_point"}:
        baseline = values.pop((metric, "baseline"))
        others = [scores for (name, _), scores in values.items() if name == metric]
        spread = fmean(variance(s[key] - baseline[key] for key in s) for s in others) ** 0.5
        assert SPREADS[metric] == pytest.approx(spread, rel=0.03)


def test_it_names_what_is_missing_and_downloads_nothing(tmp_path):
    ran = run("tom-cmv", *SAMPLE, HF_HOME=str(tmp_path / "hub"))
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count("all-mpnet-base-v2 (about 440 MB)") == 1  # Two metrics share it.
    assert "roberta-base" in ran.stdout
    assert "BLEURT-20-D6" in ran.stdout and not list((tmp_path / "hub").rglob("*.json"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--task", "changed_view", "--metrics", "rouge_l"), "Leave out --metrics"),
        (("--metrics", "rouge_l", "--grader-price", 1, 2), "None of these metrics asks a grader"),
        (("--price", "nan", 2), "two ordinary numbers"),
        (("--metrics", "rouge"), "rouge_l"),
        (("--metrics", "bertscore_f1", "--bertscore-f1-layer", 7), "from 1 to 6, not 7"),
        (("--metrics", "bertscore_f1", "--bertscore-f1-model", "a/b"), "Set bertscore_f1_layer"),
        (("--conditions", "combind"), "combined"),
    ],
)
def test_bad_input_is_refused(flags, message):
    assert message in refused(*SAMPLE, *flags)
