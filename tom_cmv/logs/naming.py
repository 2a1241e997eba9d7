"""Which condition a log's samples were really asked under."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from inspect_ai.log import EvalLog, EvalPlanStep

from tom_cmv.logs.corpora import corpus_key
from tom_cmv.logs.post_facts import agree
from tom_cmv.logs.records import Run
from tom_cmv.prompts.conditions import OUR_NAMES, digest_of_definition
from tom_cmv.running.other_solvers import name_of, solving_steps
from tom_cmv.running.settings import digest_text
from tom_cmv.support.progress import Reporter

CHANGED_SOLVER = " (changed solver)"


class Asked(NamedTuple):
    condition: str
    template_hash: str
    definition: dict[str, Any]  # It is empty for one of our own conditions.


def asked_under(log: EvalLog, sample: Mapping[str, Any]) -> Asked:
    """The header names only the last attempt's inputs, and never those of another --solver. So the
    sample's metadata and the plan decide, and the header only if the user renamed the task."""
    about, steps = log.eval.metadata or {}, solving_steps(log.plan)
    task_condition = sample.get("task_condition", about["condition"])
    task_template = sample.get("task_template_hash", about["template_hash"])
    ran, template = (
        sample.get("condition", task_condition),
        sample.get("template_hash", task_template),
    )
    definition = {}
    if (digest := sample.get("condition_digest")) and ran == task_condition:
        in_header = about.get("condition_definition", {})
        definition = {"digest": digest}
        if digest_of_definition(in_header) == digest:
            # A block may quote anything, so it stays in the log.
            definition |= {key: value for key, value in in_header.items() if key != "block"}
    is_ours = "condition" in sample and len(steps) <= 1
    if not (
        is_ours and all(name_of(step) in (*OUR_NAMES, "custom", "both_orders") for step in steps)
    ):
        definition["solvers"] = [name_of(step) for step in steps]
        definition["solver_options"] = digest_text(json.dumps([*map(_options, steps)], default=str))

    name = str(about["condition"])
    if name not in (task_condition, *OUR_NAMES):
        # A template that the solver brought is part of this condition, which pairs with the task's.
        return Asked(name, task_template, definition | {"from": ran, "template_hash": template})
    return Asked(ran + CHANGED_SOLVER * ("solvers" in definition), template, definition)


def shown_model(model: str) -> str:
    """A model that is named by a local path shows only that path's last part, and a digest."""
    if not (local := re.fullmatch(r"([^/]+)/(?:~|\.{0,2}|[A-Za-z]:)[/\\].+", model)):
        return model
    return f"{local[1]}/{PureWindowsPath(model).name} ({digest_text(model)})"


def with_distinct_conditions(runs: Sequence[Run], reporter: Reporter) -> list[Run]:
    """Different conditions under one name get its digest added, so that they are never pooled."""
    # Runs of one condition take the digest of the first of them.
    firsts = [next(first for first in runs if _is_same_condition(first, run)) for run in runs]
    digests = [digest_of_definition(_deciding(first.definition))[:8] for first in firsts]
    variants = Counter(
        name for name, _ in {(r.condition, d) for r, d in zip(runs, digests, strict=True)}
    )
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
    """A block's digest covers the whole corpus, so on two corpora the shared posts decide."""
    ours, theirs = _deciding(a.definition), _deciding(b.definition)
    if a.condition != b.condition or ours == theirs:
        return a.condition == b.condition
    if corpus_key(a) == corpus_key(b) or ours | {"digest": ""} != theirs | {"digest": ""}:
        return False
    shared = [key for key in a.posts.keys() & b.posts.keys() if agree(a.posts[key], b.posts[key])]
    return {a.posts[key]["block_digest"] == b.posts[key]["block_digest"] for key in shared} == {
        True
    }


def _deciding(definition: Mapping[str, Any]) -> dict[str, Any]:
    """The digest stands for the block and the states, which part of a mixed log does not have."""
    return {k: v for k, v in definition.items() if not k.startswith("states_")}


def _options(step: EvalPlanStep) -> list[tuple[str, Any]]:
    """Our solvers' template is known by its hash, wherever its file lies."""
    is_ours = step.solver.startswith("tom_cmv/")
    return sorted((k, v) for k, v in step.params.items() if not (is_ours and k == "template"))
