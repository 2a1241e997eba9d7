"""Reads a log of any kind as runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.scorer import Target

from tom_cmv.logs.files import read_log
from tom_cmv.logs.kinds import Kind, known_kind
from tom_cmv.logs.naming import asked_under
from tom_cmv.logs.places import LogPath
from tom_cmv.logs.post_facts import facts_of
from tom_cmv.logs.records import Completion, Run, Scored
from tom_cmv.logs.score_reading import scores_of
from tom_cmv.logs.scorer_list import metric_options
from tom_cmv.metrics.signature import Signature
from tom_cmv.replies.matching import one_to_one
from tom_cmv.running.metadata import inputs_of
from tom_cmv.running.providers import SERVER, server_name
from tom_cmv.running.settings import TEMPERATURE_DROPPED, settings_of

_HASHES = ("text_hash", "states_hash")


def runs_in(path: LogPath) -> list[Run]:
    """One run, unless the log was resumed with other inputs: then one for each set of them."""
    log = read_log(path)
    kind = known_kind(log, path)
    groups: defaultdict[str, list[EvalSample]] = defaultdict(list)
    never_asked = []
    for sample in log.samples or []:
        if sample.error and "condition" not in sample.metadata:
            never_asked.append(sample)
        else:
            groups[f"{sample.metadata.get('condition')} {inputs_of(sample.metadata)}"].append(
                sample
            )
    groups[next(reversed(groups), "")] += never_asked
    return [_run(path, log, kind, samples) for samples in groups.values()]


def _run(path: LogPath, log: EvalLog, kind: Kind, samples: Sequence[EvalSample]) -> Run:
    about, first = log.eval.metadata or {}, samples[0].metadata
    asked = asked_under(log, first)
    scores = [list(scores_of(sample, log.eval, kind)) for sample in samples]
    every_signature = list(dict.fromkeys(s.signature for of_sample in scores for s in of_sample))
    columns = {signature.column: signature for signature in reversed(every_signature)}
    return Run(
        path=str(path),
        modified=path.stat().st_mtime,
        kind=kind.name,
        model=log.eval.model,
        settings=_settings(log),
        servers=_servers(log, samples),
        condition=asked.condition,
        definition=asked.definition,
        template_hash=asked.template_hash,
        task_version=str(first.get("task_version", 1)),  # A retry's header has today's version.
        corpus=_corpus(about["corpus"], first.get("corpus", {})),
        created=datetime.fromisoformat(log.eval.created).astimezone(),
        versions={
            "tom-cmv": about["package_version"],
            "Inspect": log.eval.packages.get("inspect_ai", "unknown"),
        },
        signatures=dict(reversed(columns.items())),
        metric_options=metric_options(log),
        posts={str(sample.id): _post(sample) for sample in samples},
        completions=[
            _completion(*both, kind, columns) for both in zip(samples, scores, strict=True)
        ],
        other_signatures=[other for other in every_signature if other not in columns.values()],
    )


def _settings(log: EvalLog) -> dict[str, Any]:
    config = log.eval.model_generate_config.merge(log.plan.config)
    settings = settings_of(config, log.eval.model_args)
    if any(sample.metadata.get(TEMPERATURE_DROPPED) for sample in log.samples or []):
        settings["temperature"] = "dropped by the provider"
    return settings


def _servers(log: EvalLog, samples: Sequence[EvalSample]) -> list[str]:
    noted = {sample.metadata[SERVER] for sample in samples if SERVER in sample.metadata}
    return sorted(noted or filter(None, [server_name(log.eval.model_base_url)]))


def _corpus(of_header: dict[str, Any], of_sample: dict[str, Any]) -> dict[str, Any]:
    """A sample records the corpus's name and hashes. Only the header has the rest."""
    if all(of_header[key] == of_sample.get(key, of_header[key]) for key in _HASHES):
        return of_header
    return dict.fromkeys(of_header) | of_sample


def _post(sample: EvalSample) -> dict[str, Any]:
    about = {key: value for key, value in sample.metadata.items() if not key.startswith("parsed_")}
    post = about | {"references": Target(sample.target).target}
    return post | facts_of(str(sample.id), post)


def _completion(
    sample: EvalSample, scores: Sequence[Scored], kind: Kind, columns: Mapping[str, Signature]
) -> Completion:
    completion = kind.read_completion(sample)
    if sample.error or sample.invalidation:
        return replace(completion, no_answer="error" if sample.error else "invalidation")
    # An older log holds a 0 where there was no answer.
    for scored in () if completion.failed else scores:
        column = scored.signature.column
        is_better = scored.value is not None or column not in completion.scores
        if columns[column] == scored.signature and is_better:
            matrix = scored.matrix
            matched = None if matrix is None else one_to_one(completion.replies, matrix)
            completion.scores[column] = scored._replace(one_to_one=matched)
    return completion
