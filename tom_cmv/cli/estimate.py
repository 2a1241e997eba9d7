"""`tom-cmv estimate`."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from tom_cmv.cli.options import metric_options, question_options
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import printable
from tom_cmv.support.text import counted

if TYPE_CHECKING:
    from tom_cmv.prompts.kind import Kind

_PRICE: dict[str, Any] = {"type": click.FloatRange(0), "nargs": 2, "metavar": "IN OUT"}


@click.command()
@question_options
@click.option(
    "--answer",
    type=click.Choice(["text", "logprobs"]),
    default="text",
    help="How changed_view reads the model's choice. Default: text.",
)
@click.option("--metrics", help="Names with commas between. Default: the default metrics.")
@click.option("--epochs", type=click.IntRange(1), default=1, help="Default: 1.")
@click.option("--price", **_PRICE, help="Of a million of the model's tokens, in any currency.")
@click.option("--grader-price", **_PRICE, help="The same for the grader.")
@click.option(
    "--output-tokens",
    type=click.IntRange(1),
    help="In each of the model's answers, thinking included. Default: 450, or 200 for a pair.",
)
@click.option(
    "--grader-output-tokens",
    type=click.IntRange(1),
    help="The same for the grader. Default: 400 for same_point, 150 for a verdict.",
)
@click.option("--device", help="cpu, cuda, cuda:N or mps. Default: a GPU if there is one.")
@metric_options
def estimate(
    kind: Kind,
    conditions: str | None,
    limit: int | None,
    answer: str,
    metrics: str | None,
    epochs: int,
    price: tuple[float, float] | None,
    grader_price: tuple[float, float] | None,
    output_tokens: int | None,
    grader_output_tokens: int | None,
    **options: Any,
) -> None:
    """Say what a run will cost, and what it can show. It asks no model and loads none.

    \b
    Examples:
        tom-cmv estimate --metrics same_point --price 2.5 10 --grader-price 2 8
        tom-cmv estimate --task changed_view --conditions baseline,combined --price 2.5 10
    """
    from tom_cmv.corpus.labelling import labelling_time
    from tom_cmv.corpus.locate import open_corpus
    from tom_cmv.harness.cost import money, usage_of, with_typical_states
    from tom_cmv.harness.estimates import estimate_pairs, estimate_replies
    from tom_cmv.harness.prompts import PromptFiles, kind_of, prompts_of
    from tom_cmv.pair_choice.answers import LOGPROBS
    from tom_cmv.prompts.samples import dataset_name, posts_of

    amounts = (price or ()) + (grader_price or ())
    if not all(map(math.isfinite, amounts)):
        raise TomCmvError("A price must be two ordinary numbers, as in --price 2.5 10.")
    kind = kind_of(kind.name, answer)
    if answer == LOGPROBS:
        output_tokens = output_tokens or 1
    files = PromptFiles(*(options.pop(name) for name in PromptFiles._fields))
    names = files.conditions(conditions)
    corpus = open_corpus(files.dataset, kind.table)
    if corpus.add_states:
        # Real labelling would take over an hour, and only the length of the prompts matters here.
        corpus = replace(corpus, add_states=partial(with_typical_states, corpus))
    prompts = [
        prompt
        for name in names
        for prompt in prompts_of(corpus, kind, files.request(name), files.template, limit)
    ]
    samples = {prompt.sample.id: prompt.sample for prompt in prompts}
    items = [
        {"id": key, "references": sample.target, **(sample.metadata or {})}
        for key, sample in samples.items()
    ]
    if kind.table == "pairs":
        expected = estimate_pairs(items, metrics, options)
    else:
        expected = estimate_replies(items, metrics, options, len(names), epochs)
    answer_tokens = output_tokens or expected.answer_tokens
    model = usage_of([(prompt.text, answer_tokens) for prompt in prompts], epochs)
    judged = [(text, grader_output_tokens or tokens) for text, tokens in expected.grader_calls]
    grader = usage_of(judged, len(names) * epochs)
    if (grader_price or grader_output_tokens) and not grader.calls:
        raise TomCmvError(
            "None of these metrics asks a grader. Leave out the grader's options, or name "
            "same_point in --metrics."
        )

    calls_per_item = len(prompts) // len(items) // len(names)
    sizes = {kind.unit: len(items)}
    if calls_per_item > 1:
        sizes["order"] = calls_per_item
    sizes |= {"condition": len(names), "epoch": epochs}
    grid = " × ".join(counted(count, unit) for unit, count in sizes.items())
    lines = [
        f"{kind.name} on {dataset_name(corpus)}: {grid}",
        f"Model: {model.text(price)}",
        f"Grader: {grader.text(grader_price) if grader.calls else 'none.'}",
    ]
    if price and grader_price:
        lines.append(f"Together: {money(model.cost(price) + grader.cost(grader_price))}.")
    elif not price or grader.calls:
        flags = []
        if not price:
            flags.append("--price IN OUT")
        if judged and not grader_price:
            flags.append("--grader-price IN OUT")
        lines.append(f"Price: add {' and '.join(flags)}, for a million tokens.")
    lines += [f"Scoring: {expected.scoring_time}", f"To download: {expected.downloads}", ""]
    lines += expected.what_it_can_show
    for role, usage, given, flag in (
        ("model", model, output_tokens, "--output-tokens"),
        ("grader", grader, grader_output_tokens, "--grader-output-tokens"),
    ):
        if usage.calls and not given:
            lines.append(
                f"The {role} is taken to write {usage.tokens_out // usage.calls:,} tokens an "
                f"answer. One that thinks first can write ten times that: set {flag}."
            )
    if corpus.add_states and any(prompt.questions.condition.needs_states for prompt in prompts):
        lines.append(f"{labelling_time(len(posts_of(corpus)))} Only the first run does that.")
    click.echo(printable("\n".join(lines)))
