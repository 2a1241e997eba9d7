"""A corpus's table under a condition, as an Inspect dataset.

A sample carries enough to be scored again without the corpus.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from inspect_ai.dataset import MemoryDataset, Sample

from tom_cmv.corpus.manifest import PLACEBO_BY_TABLE, Manifest
from tom_cmv.corpus.records import Pair, Post
from tom_cmv.corpus.store import Corpus, TableName
from tom_cmv.prompts.conditions import STATES, Condition, States, digest_of_definition, no_states
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.kind import Kind
from tom_cmv.prompts.metadata import BENCHMARK, versions
from tom_cmv.prompts.shuffle import other_posts
from tom_cmv.prompts.template import Template, load_template
from tom_cmv.support.errors import TomCmvError

_IDENTITY = ("name", "text_hash", "states_hash", "model_written")
_WITHOUT = {
    "posts": "has only pairs, and no post with five usable replies. Run changed_view on it, or "
    "build a corpus from whole threads.",
    "pairs": "has no pairs. Build it again with `tom-cmv build`, from the archive, from whole "
    "threads or from a pair file.",
}


@dataclass(frozen=True)
class Questions:
    """All that a task asks: its samples, and the condition and template of their prompts.

    Building it reveals whatever is wrong with the user's input.
    """

    kind: Kind
    condition: Condition
    template: Template
    corpus: dict[str, Any]  # Its hashes are those of the table that is asked about.
    dataset: MemoryDataset

    @property
    def hashes(self) -> dict[str, str]:
        """The hashes of all that the prompts are made from."""
        return {
            "text_hash": self.corpus["text_hash"],
            "states_hash": self.corpus["states_hash"],
            "template_hash": self.template.hash,
            "condition_digest": digest_of_definition(self.condition.definition or {}),
        }

    @property
    def metadata(self) -> dict[str, Any]:
        """What a log's header records about these questions."""
        definition = self.condition.definition
        return {
            "benchmark": BENCHMARK,
            "kind": self.kind.name,
            **versions(),
            "condition": self.condition.name,
            **({"condition_definition": definition} if definition else {}),
            "template_hash": self.template.hash,
            "order": "hash",
            "corpus": self.corpus,
        }


def questions_of(
    kind: Kind, corpus: Corpus, request: ConditionRequest, template_file: str | None
) -> Questions:
    """Builds a task's samples from a corpus, under the condition that was requested.

    If the condition needs mental states and the corpus can add them, they are added first.
    """
    template = load_template(template_file, request.name, kind)
    rows = rows_of(corpus, kind.table)
    posts = posts_of(corpus)
    post_ids = sorted({getattr(row, "post_id", row.id) for row in rows})
    condition = request.load({post_id: posts[post_id] for post_id in post_ids})
    if kind.table not in condition.tables:
        raise TomCmvError(f"{condition.name} leaves {kind.name} nothing to go on. Use title_only.")
    if condition.needs_states and corpus.add_states:
        with_states = replace(corpus.add_states(), add_states=None)
        return questions_of(kind, with_states, request, template_file)
    if condition.needs_states and not corpus.manifest.has_states:
        raise no_states(condition.name)
    placebos = _placebo_states(corpus, post_ids)
    if condition.needs_other_post and not placebos.keys() >= set(post_ids):
        raise TomCmvError(
            f"{condition.name} needs another post's states. Use a corpus of two posts or more."
        )
    summary = _summary(corpus.manifest, kind.table)
    shared = {
        **versions(),
        "corpus": summary,
        "task_condition": condition.name,
        "task_template_hash": template.hash,
        "task_version": kind.version,
    }
    digest = digest_of_definition(condition.definition or {})
    facts = kind.corpus_facts({row.id: vars(row) for row in rows}, summary["text_hash"])
    samples = []
    for row in rows:
        post_id = getattr(row, "post_id", row.id)
        text = f"{row.title}\n\n{row.body}"
        about = {key: value for key, value in vars(row).items() if key not in ("id", "references")}
        about |= {**facts.get(row.id, {}), **placebos.get(post_id, {}), **shared}
        if condition.definition:
            about |= {"block": condition.block(posts[post_id]), "condition_digest": digest}
        samples.append(Sample(text, id=row.id, target=kind.target(vars(row)), metadata=about))
    dataset = MemoryDataset(in_fixed_order(samples), dataset_name(corpus))
    return Questions(kind, condition, template, summary, dataset)


def rows_of(corpus: Corpus, table: TableName) -> Sequence[Post | Pair]:
    """Returns the rows of a table, and refuses one that has none."""
    rows = corpus.pairs if table == "pairs" else corpus.posts
    if not rows:
        raise TomCmvError(f"The corpus {corpus.manifest.name} {_WITHOUT[table]}")
    return rows


def in_fixed_order(samples: Iterable[Sample]) -> list[Sample]:
    """Shuffles the samples for --limit, in such a way that a lost post moves no other."""
    return sorted(samples, key=lambda s: hashlib.sha256(f"order:{s.id}".encode()).digest())


def posts_of(corpus: Corpus) -> dict[str, States]:
    """Returns the posts of both tables, keyed and sorted by id."""
    of_pairs = {pair.post_id: vars(pair) | {"id": pair.post_id} for pair in corpus.pairs}
    of_posts = {post.id: vars(post) for post in corpus.posts}
    return dict(sorted((of_pairs | of_posts).items()))


def dataset_name(corpus: Corpus) -> str:
    """Returns the corpus's name for a log, with a note if a model wrote its text."""
    return corpus.manifest.name + (" (model-written)" if corpus.manifest.model_written else "")


def _placebo_states(corpus: Corpus, table: list[str]) -> dict[str, Mapping[str, Any]]:
    """Returns, by post id, the metadata that gives each post another post's states.

    Posts are matched over whole tables, so that a post gets the same states whatever the limit. The
    posts of the reply table are matched among themselves, so that adding pairs changes nothing for
    them.
    """
    posts = posts_of(corpus)
    if corpus.manifest.rules.get(PLACEBO_BY_TABLE):
        dealt = other_posts(set(table))
    else:
        dealt = other_posts(posts) | other_posts(post.id for post in corpus.posts)
    return {
        post_id: {"placebo_states": {column: posts[other][column] for column in ("id", *STATES)}}
        for post_id, other in dealt.items()
    }


def _summary(manifest: Manifest, table: TableName) -> dict[str, Any]:
    summary = manifest.model_dump(include={*_IDENTITY, "source", "window", "rules", "classifiers"})
    of_pairs = {"text_hash": manifest.pairs_hash, "states_hash": manifest.pairs_states_hash}
    return summary | of_pairs if table == "pairs" else summary
