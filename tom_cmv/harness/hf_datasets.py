"""A corpus and its prompts as Hugging Face datasets."""

import os
from typing import Any, get_args

import pyarrow as pa
from datasets import Dataset

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.records import Pair, Post
from tom_cmv.corpus.store import TableName, schema_of
from tom_cmv.harness.prompts import Prompt, kind_of, prompts_of
from tom_cmv.pair_choice.answers import orders_of
from tom_cmv.pair_choice.weights import corpus_weights
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.samples import rows_of
from tom_cmv.support.errors import ArgumentError

CorpusName = str | os.PathLike[str] | None


def load_corpus(name: CorpusName = None, table: TableName = "posts") -> Dataset:
    """Returns a corpus's posts or pairs. It downloads what a task would.

    Args:
        name: tan2016, tan2016-train, sample, a folder or a Hub id. By default it is the corpus
            that you saved, or else tan2016.
        table: "posts", each with its references, or "pairs", each with its `weight`.
    """
    if table not in get_args(TableName):
        raise ArgumentError(f'A corpus has no table {table!r}. Choose "posts" or "pairs".')
    corpus = open_corpus(_typed(name), table)
    rows = {row.id: vars(row) for row in rows_of(corpus, table)}
    schema = schema_of(Pair if table == "pairs" else Post)
    columns = pa.Table.from_pylist(list(rows.values()), schema)
    if table == "pairs":
        facts = corpus_weights(rows, str(corpus.manifest.pairs_hash))
        columns = columns.append_column("weight", [[facts[key]["weight"] for key in rows]])
    return Dataset(columns)


def load_prompts(
    name: CorpusName = None,
    task: str = "five_replies",
    condition: str = "baseline",
    *,
    answer: str = "text",
    template: str | None = None,
    states: str | None = None,
) -> Dataset:
    """Returns exactly the prompts of a run, in its order, with a row for each call.

    Args:
        name: A corpus, as for `load_corpus`.
        task: "five_replies" or "changed_view".
        condition: Any of the task's conditions or controls.
        answer: "logprobs" gives the prompts of changed_view that ask for the letter alone.
        template: A prompt file of your own.
        states: The table of states that `described` and `summary` need.

    Returns:
        The columns `id`, `post_id` and `prompt`. Five replies add `references`. A pair has a row
        for each order, with its `pair_id`, `right_letter` and `weight`.
    """
    kind = kind_of(task, answer)
    request = ConditionRequest.from_options(condition, states=states)
    prompts = prompts_of(open_corpus(_typed(name), kind.table), kind, request, template)
    return Dataset.from_list([_row(prompt) for prompt in prompts])


def _typed(name: CorpusName) -> str | None:
    return None if name is None else os.fspath(name)


def _row(prompt: Prompt) -> dict[str, Any]:
    sample = prompt.sample
    item = sample.metadata or {}
    row = {"id": prompt.id, "post_id": item.get("post_id", sample.id), "prompt": prompt.text}
    if prompt.order is None:
        return row | {"references": sample.target}
    right_letter = orders_of(item)[prompt.order - 1].right_letter
    return row | {"pair_id": sample.id, "right_letter": right_letter, "weight": item["weight"]}
