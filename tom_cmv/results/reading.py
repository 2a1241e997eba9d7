"""Reads a log of any kind as runs, in plain values that can be cached."""

import json
import marshal
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from inspect_ai.log import EvalLog, EvalPlanStep, EvalSample, EvalSpec
from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, PARTIAL, value_to_float

from tom_cmv.calls.checks import number_in, signature_in
from tom_cmv.calls.providers import SERVER, server_name
from tom_cmv.calls.settings import TEMPERATURE_DROPPED, settings_of
from tom_cmv.five_replies.catalogue import RETIRED_METRICS
from tom_cmv.five_replies.matrices import one_to_one
from tom_cmv.metrics.signature import Signature
from tom_cmv.pair_choice.answers import ANSWER, LOGPROBS
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.pair_choice.weights import add_missing_weights
from tom_cmv.prompts.conditions import OUR_NAMES, digest_of_definition
from tom_cmv.prompts.kind import Kind
from tom_cmv.prompts.metadata import inputs_of
from tom_cmv.results.files import LogPath, read_in_parts
from tom_cmv.results.header import our_metadata, users_metadata
from tom_cmv.results.kinds import CHECKS, metrics_of
from tom_cmv.results.samples import OF_ITEM, Fields, answer_of, item_of
from tom_cmv.results.scorer_list import listed_scorer, metric_options, signatures_as_sent
from tom_cmv.results.sharing import shared_digest
from tom_cmv.support.text import digest_text

CHANGED_SOLVER = " (changed solver)"
# These steps of a plan, today's and earlier ones, ask nothing.
_SETUP = ("tom_cmv/inputs", "tom_cmv/grader_check", "tom_cmv/resume", "tom_cmv/plan_check")
_OUR_SOLVERS = (*OUR_NAMES, "custom", "both_orders", "both_orders_logprobs")


class _Score(NamedTuple):
    signature: Signature
    value: float | None
    details: Mapping[str, Any] = {}


class _Answer(NamedTuple):
    """What is kept of a sample."""

    about: Fields  # This says how it was asked.
    item: Fields
    row: Fields
    scores: list[tuple[Signature, Fields]]


def runs_in(path: LogPath) -> list[Fields]:
    """Reads a log as runs, in plain values.

    There is one run, unless the log was resumed with other inputs. Then each set of inputs has its
    own.
    """
    log, kind, samples = read_in_parts(path)
    groups: defaultdict[str, list[_Answer]] = defaultdict(list)
    as_sent: dict[str, str] = {}
    for sample in samples:
        as_sent |= signatures_as_sent([sample])
        about = sample.metadata
        was_asked = "condition" in about or not sample.error
        inputs = f"{about.get('condition')} {inputs_of(about)}" if was_asked else ""
        answer = _answer(sample, log.eval, kind)
        if groups[inputs]:  # Every sample has its own copy, and a run needs only the first.
            answer.about.pop("corpus")
        groups[inputs].append(answer)
    # Samples that failed before they were asked join the last group.
    never_asked = groups.pop("", [])
    groups[next(reversed(groups), "")] += never_asked
    if as_sent:
        for answer in chain.from_iterable(groups.values()):
            answer.scores[:] = [
                (Signature.parse(as_sent.get(str(signature), str(signature))), columns)
                for signature, columns in answer.scores
            ]
    return [_run(log, kind, answers) for answers in groups.values()]


def _answer(sample: EvalSample, spec: EvalSpec, kind: Kind) -> _Answer:
    about = sample.metadata
    item = item_of(sample, kind)
    row = {"item": str(sample.id), "epoch": sample.epoch, **answer_of(sample, kind)}
    if "block" in about:
        row |= {"block": about["block"], "block_digest": shared_digest([about["block"]])}
    if sample.error:
        row["no_answer"] = "error"
    elif sample.invalidation and not row["no_answer"]:
        row["no_answer"] = "invalidation"
    # A score means nothing where there was no answer, even if the log has one.
    scores = [] if row["no_answer"] else _scores_of(sample, spec, kind)
    columns = [(score.signature, _columns(score, row)) for score in scores]
    return _Answer({k: v for k, v in about.items() if k not in OF_ITEM}, item, row, columns)


def _scores_of(sample: EvalSample, spec: EvalSpec, kind: Kind) -> Iterator[_Score]:
    """Yields a sample's scores, without those of the checks.

    Ours are known by their signatures. Each number from any other scorer gets a column.
    """
    for key, score in (sample.scores or {}).items():
        signature = signature_in(score)
        if signature and signature.metric in (*metrics_of(kind), *RETIRED_METRICS):
            yield _Score(signature, number_in(score), score.metadata or {})
        elif key.rstrip("0123456789") not in CHECKS:
            listed = listed_scorer(spec, key)
            options = listed.options if listed else None
            digest = digest_text(json.dumps(options, sort_keys=True)) if options else "none"
            values = score.value if isinstance(score.value, dict) else {"": score.value}
            for part, value in values.items():
                if value in (CORRECT, INCORRECT, NOANSWER, PARTIAL):
                    value = value_to_float()(value)
                # An unscored sample has a bare NaN, even where its scorer gives a dict.
                if isinstance(value, int | float) and math.isfinite(value):
                    name = f"{key}.{part}" if part else key
                    yield _Score(Signature.of(name, scorer="not tom-cmv's", options=digest), value)


def _columns(score: _Score, row: Fields) -> Fields:
    names = ("verdicts",) if score.value is None else ("matrix", "verdicts", "reasons")
    details = {name: score.details[name] for name in names if name in score.details}
    columns = {
        "value": math.nan if score.value is None else score.value,
        "details": marshal.dumps(details),
    }
    if "matrix" in details:
        columns["one_to_one"] = one_to_one(row["outputs"], details["matrix"])
    return columns


def _run(log: EvalLog, kind: Kind, answers: Sequence[_Answer]) -> Fields:
    spec = log.eval
    first = answers[0].about
    signatures = dict.fromkeys(signature for answer in answers for signature, _ in answer.scores)
    firsts = {signature.column: signature for signature in reversed(signatures)}
    shown = {s: {"metric": column, "signature": str(s)} for column, s in firsts.items()}
    rows: list[Fields] = []
    for answer in answers:
        # If a metric is there twice, the later score wins, so numbers are sorted after NaNs.
        scores = sorted(answer.scores, key=lambda score: not math.isnan(score[1]["value"]))
        columns = {s: shown[s] | score for s, score in scores if s in shown}
        rows += [answer.row | score for score in columns.values()] or [answer.row]
    settings = settings_of(spec.model_generate_config.merge(log.plan.config), spec.model_args)
    if any(answer.about.get(TEMPERATURE_DROPPED) for answer in answers):
        settings["temperature"] = "dropped by the provider"
    settings |= users_metadata(spec)
    if first.get(ANSWER) == LOGPROBS:
        settings[ANSWER] = LOGPROBS
    items = {answer.row["item"]: answer.item for answer in answers}
    if kind is CHANGED_VIEW:
        add_missing_weights(items, first["corpus"]["text_hash"])
    servers = {answer.about[SERVER] for answer in answers if SERVER in answer.about}
    return {
        **_asked_under(log, first),
        "kind": kind.name,
        "model": spec.model,
        "settings": settings,
        "is_incomplete": log.status != "success",
        "task_id": spec.task_id,
        "servers": sorted(servers or filter(None, [server_name(spec.model_base_url)])),
        "task_version": str(first["task_version"]),
        "corpus": first["corpus"],
        "created": datetime.fromisoformat(spec.created).timestamp(),
        "versions": {
            "tom-cmv": first["package_version"],
            "Inspect": spec.packages.get("inspect_ai", "unknown"),
        },
        "metric_options": metric_options(log),
        "not_shown": [str(signature) for signature in signatures if signature not in shown],
        "items": items,
        "rows": rows,
    }


def _asked_under(log: EvalLog, sample: Fields) -> Fields:
    """Returns the condition and template that a run was asked under.

    The header names only the last attempt's inputs, and never those of another --solver. So the
    sample's metadata and the plan decide, and the header does only if the user renamed the
    condition.
    """
    header = our_metadata(log.eval)
    steps = [s for s in (*log.plan.steps, log.plan.finish) if s and s.solver not in _SETUP]
    name = str(sample.get("condition", sample["task_condition"]))
    template = sample.get("template_hash", sample["task_template_hash"])
    definition = {}  # It stays empty for one of our own conditions.
    if (digest := sample.get("condition_digest")) and name == sample["task_condition"]:
        definition = {"digest": digest}
        in_header = header.get("condition_definition", {})
        if digest_of_definition(in_header) == digest:
            # A block may quote anything, so it stays in the log.
            definition |= {key: value for key, value in in_header.items() if key != "block"}
    is_ours = len(steps) <= 1 and all(_name_of(step) in _OUR_SOLVERS for step in steps)
    if not (is_ours and "condition" in sample):
        definition["solvers"] = [_name_of(step) for step in steps]
        solver_options = [_options(step) for step in steps]
        definition["solver_options"] = digest_text(json.dumps(solver_options, default=str))
    renamed = str(header.get("condition", "baseline"))
    if renamed not in (sample["task_condition"], *OUR_NAMES):
        # A template that the solver brought is part of this condition, which pairs with the task's.
        definition |= {"from": name, "template_hash": template}
        name, template = renamed, sample["task_template_hash"]
    elif "solvers" in definition:
        name += CHANGED_SOLVER
    options = []  # The arguments that may name the template's file.
    if template == sample["task_template_hash"]:
        options.append(log.eval.task_args)
    if is_ours:
        options += [step.params for step in steps]
    file = next((str(given["template"]) for given in options if given.get("template")), "")
    return {
        "condition": name,
        "definition": definition,
        "template_hash": template,
        "template_file": PureWindowsPath(file).name,  # This takes either kind of slash.
    }


def _name_of(step: EvalPlanStep) -> str:
    return re.split("[/@]", step.solver)[-1]


def _options(step: EvalPlanStep) -> list[tuple[str, Any]]:
    """Returns a step's parameters, sorted by name.

    Our solvers' `template` is left out, since its hash identifies it wherever its file lies.
    """
    is_ours = step.solver.startswith("tom_cmv/")
    return sorted((k, v) for k, v in step.params.items() if not (is_ours and k == "template"))
