"""A corpus's table under a condition, as an Inspect dataset.

A sample carries enough to be scored again without the corpus.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from inspect_ai.dataset import MemoryDataset, Sample

from tom_cmv.corpus.manifest import PLACEBO_BY_TABLE
from tom_cmv.corpus.store import Corpus
from tom_cmv.prompts.conditions import CONDITIONS, Condition, States, digest_of_definition
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.shuffle import other_posts
from tom_cmv.prompts.template import FIVE_REPLIES, TWO_REPLIES, Template, load_template
from tom_cmv.running.order import in_fixed_order, order_name
from tom_cmv.states.reader import MentalStates
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.notices import notify_once

_IDENTITY = ("name", "text_hash", "states_hash", "model_written")


@dataclass(frozen=True)
class Questions:
    """All that a task asks. Making it shows whatever is wrong with the user's input."""

    condition: Condition
    template: Template
    corpus: dict[str, Any]  # Its hashes are those of the table that is asked about.
    dataset: MemoryDataset

    @property
    def metadata(self) -> dict[str, Any]:
        """What a log's header says about them."""
        definition = self.condition.definition
        return {
            "condition": self.condition.name,
            **({"condition_definition": definition} if definition else {}),
            "template_hash": self.template.hash,
            "order": order_name(),
            "corpus": self.corpus,
        }


def about_posts(
    corpus: Corpus, request: ConditionRequest, template_file: str | None, task_version: int
) -> Questions:
    template = load_template(template_file, request.name, FIVE_REPLIES)
    if not corpus.posts:
        raise TomCmvError(
            f"The corpus {corpus.manifest.name} has only pairs, and no post with five usable "
            "replies. Run changed_view on it, or build a corpus from whole threads."
        )
    corpus = _with_states_if_needed(corpus, request, [post.id for post in corpus.posts])
    samples = [
        Sample(
            id=post.id,
            input=f"{post.title}\n\n{post.body}",
            target=post.references,
            metadata={k: v for k, v in vars(post).items() if k not in ("id", "references")},
        )
        for post in corpus.posts
    ]
    return _questions(corpus, _summary(corpus), samples, request, template, task_version)


def about_pairs(
    corpus: Corpus, request: ConditionRequest, template_file: str | None, task_version: int
) -> Questions:
    template = load_template(template_file, request.name, TWO_REPLIES)
    if not corpus.pairs:
        raise TomCmvError(
            f"The corpus {corpus.manifest.name} has no pairs. Build it again with `tom-cmv build`, "
            "from the archive, from whole threads or from a pair file."
        )
    corpus = _with_states_if_needed(corpus, request, [pair.post_id for pair in corpus.pairs])
    manifest = corpus.manifest
    samples = [
        Sample(
            id=pair.id,
            input=f"{pair.title}\n\n{pair.body}",
            target=pair.winner_id,
            metadata={key: value for key, value in vars(pair).items() if key != "id"},
        )
        for pair in corpus.pairs
    ]
    hashes = {"text_hash": manifest.pairs_hash, "states_hash": manifest.pairs_states_hash}
    return _questions(corpus, _summary(corpus) | hashes, samples, request, template, task_version)


def begin(condition: str, template: Template, metadata: dict[str, Any]) -> str:
    """Notes in a sample's metadata what it is asked under, and gives the condition's block."""
    try:
        block = (
            CONDITIONS[condition].block(metadata) if condition in CONDITIONS else metadata["block"]
        )
    except KeyError as error:
        raise TomCmvError(
            f"The {condition} solver needs {error} in each sample's metadata. "
            "Use it with a tom-cmv task."
        ) from error
    if (
        condition in CONDITIONS
        and CONDITIONS[condition].needs_states
        and metadata.get("sentiment") == ""
    ):
        raise _no_states(condition)
    # After --solver, the log's header still shows the task's condition and template.
    for key, value in {"condition": condition, "template_hash": template.hash}.items():
        if metadata.get(f"task_{key}", value) != value:
            notify_once(
                f"This solver's {key} is not the task's. The log's header names the task's; "
                f"each sample and score records the one that ran ({value[:12]})."
            )
        metadata[key] = value
    return str(block)


def _with_states_if_needed(corpus: Corpus, request: ConditionRequest, ids: list[str]) -> Corpus:
    if corpus.add_states is None:
        return corpus
    posts = posts_of(corpus)
    needs_states = request.load({post_id: posts[post_id] for post_id in ids}).needs_states
    return corpus.add_states() if needs_states else corpus


def _questions(
    corpus: Corpus,
    summary: dict[str, Any],
    samples: list[Sample],
    request: ConditionRequest,
    template: Template,
    task_version: int,
) -> Questions:
    posts, samples = posts_of(corpus), in_fixed_order(samples)
    post_ids = [str((sample.metadata or {}).get("post_id", sample.id)) for sample in samples]
    placebos = _placebo_states(corpus, post_ids)
    condition = request.load({post_id: posts[post_id] for post_id in sorted(post_ids)})
    if condition.needs_states and not corpus.manifest.has_states:
        raise _no_states(condition.name)
    if condition.needs_other_post and not placebos.keys() >= set(post_ids):
        raise TomCmvError(
            f"{condition.name} needs another post's states. Use a corpus of two posts or more."
        )
    shared = {
        "corpus": {key: summary[key] for key in _IDENTITY},
        "task_condition": condition.name,
        "task_template_hash": template.hash,
        "task_version": task_version,
    }
    digest = digest_of_definition(condition.definition or {})
    for sample, post_id in zip(samples, post_ids, strict=True):
        sample.metadata = {**(sample.metadata or {}), **placebos.get(post_id, {}), **shared}
        if condition.definition:
            block = condition.block(posts[post_id])
            sample.metadata |= {"block": block, "condition_digest": digest}
    return Questions(condition, template, summary, MemoryDataset(samples, dataset_name(corpus)))


def _no_states(condition: str) -> TomCmvError:
    return TomCmvError(
        f"{condition} needs the posters' mental states, and this corpus was built without them. "
        "Add them with `tom-cmv build CORPUS --out CORPUS`."
    )


def posts_of(corpus: Corpus) -> dict[str, States]:
    """The posts of both tables, by id."""
    of_pairs = {pair.post_id: vars(pair) | {"id": pair.post_id} for pair in corpus.pairs}
    return dict(sorted((of_pairs | {post.id: vars(post) for post in corpus.posts}).items()))


def dataset_name(corpus: Corpus) -> str:
    return corpus.manifest.name + " (model-written)" * corpus.manifest.model_written


def _placebo_states(corpus: Corpus, table: list[str]) -> dict[str, Mapping[str, Any]]:
    """Dealt over whole tables, so that a post gets the same ones whatever the limit. The posts
    of the reply table are dealt among themselves, so that adding pairs changes nothing for them."""
    posts = posts_of(corpus)
    if corpus.manifest.rules.get(PLACEBO_BY_TABLE):
        dealt = other_posts(set(table))
    else:
        dealt = other_posts(posts) | other_posts(post.id for post in corpus.posts)
    columns = ["id", *(field.name for field in fields(MentalStates))]
    return {
        post_id: {"placebo_states": {column: posts[other][column] for column in columns}}
        for post_id, other in dealt.items()
    }


def _summary(corpus: Corpus) -> dict[str, Any]:
    return corpus.manifest.model_dump(
        include={*_IDENTITY, "source", "window", "rules", "classifiers"}
    )
