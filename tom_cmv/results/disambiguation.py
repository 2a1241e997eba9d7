"""Gives different things different names, so that a study never pools them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from tom_cmv.calls.settings import settings_text
from tom_cmv.metrics.signature import Signature
from tom_cmv.pair_choice.answers import ANSWER
from tom_cmv.pair_choice.kind import BY_ANSWER, CHANGED_VIEW
from tom_cmv.prompts.conditions import digest_of_definition
from tom_cmv.prompts.kind import Item, Kind
from tom_cmv.prompts.template import load_template
from tom_cmv.results.kinds import metrics_of
from tom_cmv.results.reading import CHANGED_SOLVER
from tom_cmv.results.table import Run
from tom_cmv.support.progress import Reporter

OUR_TEMPLATE = "default"

Items = dict[str, Item]


def items_by_corpus(runs: Iterable[Run]) -> dict[tuple[str, str], Items]:
    """Collects the runs' items under the key of their corpus."""
    items: defaultdict[tuple[str, str], Items] = defaultdict(dict)
    for run in runs:
        items[run.corpus_key].update(run.items)
    return items


def agreeing(a: Items, b: Items) -> list[str]:
    """Returns the keys of the items that are the same in both sets."""
    return [key for key in a.keys() & b.keys() if _agree(a[key], b[key])]


def _agree(a: Item, b: Item) -> bool:
    """Returns whether two items have the same text, and no conflicting states.

    A post that was built without states agrees with itself after they were added.
    """
    states = {a["states_digest"], b["states_digest"]} - {None}
    return a["content_digest"] == b["content_digest"] and len(states) <= 1


def with_distinct_items(runs: Sequence[Run], kind: Kind, reporter: Reporter) -> list[Run]:
    """Returns the runs with a separate key for each version of an item.

    Where corpora differ on an item, later versions get a suffix such as "~1", so that they are
    never paired with another version.
    """
    items = items_by_corpus(runs)
    names = {run.corpus_key: run.corpus_name for run in runs}
    if len(items) == 1:
        return list(runs)
    for a, b in combinations(items, 2):
        same = len(agreeing(items[a], items[b]))
        # One corpus, before and after its states were added, needs no notice.
        if a[0] != b[0] or same < len(items[a].keys() & items[b].keys()):
            reporter.notice(
                f"The corpora {names[a]} and {names[b]} differ, so a run on one is compared with a "
                f"run on the other only on the {kind.unit}s that are the same in both: at most "
                f"{same:,}, of {len(items[a]):,} and {len(items[b]):,}."
            )
    versions: defaultdict[str, dict[int, Item]] = defaultdict(dict)

    def key_of(key: str, item: Item) -> str:
        known = versions[key]
        number = next((n for n, version in known.items() if _agree(item, version)), len(known))
        if item["states_digest"] or number not in known:  # From now on, it has these states.
            known[number] = item
        return f"{key}~{number}" if number else key

    keys = {corpus: {k: key_of(k, item) for k, item in items[corpus].items()} for corpus in items}
    return [
        replace(
            run,
            items={keys[run.corpus_key][key]: item for key, item in run.items.items()},
            table=run.table.assign(item=run.table.item.map(keys[run.corpus_key])),
        )
        for run in runs
    ]


def with_distinct_conditions(runs: Sequence[Run], reporter: Reporter) -> list[Run]:
    """Returns the runs with different names for different conditions.

    Conditions that share a name each get the digest of their first run's definition added.
    """
    firsts = [next(first for first in runs if _is_same_condition(first, run)) for run in runs]
    digests = [digest_of_definition(_deciding(first))[:8] for first in firsts]
    distinct = {(run.condition, digest) for run, digest in zip(runs, digests, strict=True)}
    variants = Counter(name for name, _ in distinct)
    for name, count in sorted(variants.items()):
        if name.endswith(CHANGED_SOLVER):
            reporter.notice(
                f"{name} is shown apart, since its solvers are not those of that condition. Name "
                'it with task_with(task, metadata={**task.metadata, "condition": NAME}), or with '
                "--metadata condition=NAME."
            )
        if count > 1:
            reporter.notice(
                f"{count} different conditions are named {name}. Each has its own rows."
            )
    return [
        replace(run, condition=f"{run.condition} #{digest}") if variants[run.condition] > 1 else run
        for run, digest in zip(runs, digests, strict=True)
    ]


def _is_same_condition(a: Run, b: Run) -> bool:
    """Returns whether two runs were asked under the same condition.

    A block's digest covers the whole corpus, so on two corpora the shared items decide.
    """
    if a.condition != b.condition:
        return False
    if _deciding(a) == _deciding(b):
        return True
    if a.corpus_key == b.corpus_key or _deciding(a, digest="") != _deciding(b, digest=""):
        return False
    blocks_a = dict(zip(a.table.item, a.table.block_digest, strict=True))
    blocks_b = dict(zip(b.table.item, b.table.block_digest, strict=True))
    shared = agreeing(a.items, b.items)
    return {blocks_a[key] == blocks_b[key] for key in shared} == {True}


def _deciding(run: Run, **changes: str) -> dict[str, Any]:
    """Returns the entries of a run's definition that decide which condition it is.

    The `states_` entries are left out: the digest covers the block and the states, and a run that
    was split from a mixed log has only the digest.
    """
    return {k: v for k, v in run.definition.items() if not k.startswith("states_")} | changes


def with_short_metrics(runs: Sequence[Run], kind: Kind) -> list[Run]:
    """Returns the runs with each column named by its metric, and by its grader if needed."""
    signatures = ordered_signatures(runs, kind)
    graders = Counter(signature.metric for signature in signatures.values())
    names = {"": ""}
    for column, signature in signatures.items():
        name = signature.metric
        name = f"{name} by {signature.grader}" if graders[name] > 1 else name
        namesakes = sum(taken.partition(" #")[0] == name for taken in names.values())
        names[column] = f"{name} #{namesakes + 1}" if namesakes else name
    return [replace(r, table=r.table.assign(metric=r.table.metric.map(names))) for r in runs]


def ordered_signatures(runs: Iterable[Run], kind: Kind) -> dict[str, Signature]:
    """Returns the runs' signatures by column: the task's metrics in table order, then others."""
    columns = {name: signature for run in runs for name, signature in run.signatures.items()}
    ours = metrics_of(kind)

    def order(name: str) -> tuple[int, str]:
        metric = columns[name].metric
        return ours.index(metric) if metric in ours else len(ours), name

    return {name: columns[name] for name in sorted(columns, key=order)}


def short_names(runs: Iterable[Run]) -> dict[str, str]:
    """Maps each model to its name without the provider, unless that would be ambiguous."""
    names = {run.model: run.model.partition("/")[2] or run.model for run in runs}
    taken = Counter([*names.values(), *names, "people"])
    return {model: name if taken[name] == 1 else model for model, name in names.items()}


def row_labels(runs: Sequence[Run], kind: Kind, names: Mapping[str, str]) -> list[str]:
    """Names each run's row by its model, and by whatever tells it from the other rows.

    A row never mixes corpora, so a model that repeats a condition on two is named for each.
    """
    templates = _template_names(runs, kind)
    labels = {run: _with_settings(run, runs, names, templates) for run in runs}
    distinct = {(label, run.condition, run.corpus_key) for run, label in labels.items()}
    corpus_counts = Counter((label, condition) for label, condition, _ in distinct)
    repeated = {label for (label, _), count in corpus_counts.items() if count > 1}
    return [
        f"{label} on {run.corpus_name}" if label in repeated else label
        for run, label in labels.items()
    ]


def _template_names(runs: Sequence[Run], kind: Kind) -> dict[str, str]:
    """Names each template by its file, if there are several. The keys are their hashes."""
    in_order = sorted(runs, key=lambda run: run.template_file)
    files = {run.template_hash: run.template_file for run in in_order if run.template_hash}
    if len(files) < 2:
        return {}
    variants = BY_ANSWER.values() if kind is CHANGED_VIEW else [kind]
    ours = [load_template(None, "baseline", variant).hash for variant in variants]
    taken = Counter(files.values())
    names = {
        digest: file if file and taken[file] == 1 else f"{file} #{digest[:8]}".strip()
        for digest, file in files.items()
    }
    return names | dict.fromkeys(ours, OUR_TEMPLATE)


def _with_settings(
    run: Run, runs: Sequence[Run], names: Mapping[str, str], templates: Mapping[str, str]
) -> str:
    def name_of(run: Run) -> str:
        return str(run.settings.get("label", names.get(run.model, run.model)))

    def traits(run: Run) -> dict[str, Any]:
        model = names.get(run.model, run.model)
        template = templates.get(run.template_hash)
        return {**run.settings, "model": model, "label": None, "template": template}

    answer = run.settings.get(ANSWER)
    namesakes = [
        traits(other)
        for other in runs
        if name_of(other) == name_of(run) and other.settings.get(ANSWER) == answer
    ]
    differing = {
        key: traits(run).get(key, "unset")
        for key in sorted(set().union(*namesakes))
        if any(other.get(key) != traits(run).get(key) for other in namesakes)
    }
    # Another model may have had another template, so the user's own is always named.
    if (template := traits(run)["template"]) not in (None, OUR_TEMPLATE):
        differing["template"] = template
    if answer:
        differing = {ANSWER: answer} | differing
    return f"{name_of(run)} ({settings_text(differing)})" if differing else name_of(run)
