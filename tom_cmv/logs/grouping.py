"""Reads logs and files of scores, and sorts their runs into studies."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tom_cmv.logs.columns import main_columns, with_short_names
from tom_cmv.logs.corpora import (
    corpus_key,
    corpus_name,
    overlapping_corpora,
    with_differing_posts_apart,
)
from tom_cmv.logs.files import UnusableLogError, find_logs, is_meant_as_log
from tom_cmv.logs.kinds import KINDS
from tom_cmv.logs.many_runs import read_runs
from tom_cmv.logs.naming import shown_model, with_distinct_conditions
from tom_cmv.logs.places import LogPath
from tom_cmv.logs.records import Run
from tom_cmv.logs.repeats import answered_posts, without_repeats
from tom_cmv.logs.score_checks import check_posts_agree
from tom_cmv.logs.score_files import looks_like_score_file, read_score_file
from tom_cmv.logs.studies import Cell, Study
from tom_cmv.prompts.conditions import in_table_order
from tom_cmv.running.outcome import causes_text
from tom_cmv.running.settings import settings_text
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter


def read_studies(
    paths: Sequence[LogPath], reporter: Reporter, need_scores: bool = True
) -> list[Study]:
    """By kind, the largest first. Where scores are not needed, the replies are, so files of scores
    are not read. Signatures do not matter then, and corpora must have the same text."""
    shared = {path: _score_files(path, reporter) for path in paths if need_scores}
    files = dict.fromkeys(file for inside in shared.values() for file in inside)
    runs = [run for file in files for run in read_score_file(file)]
    runs += _runs_of_logs(find_logs(path for path in paths if not shared.get(path)), reporter)
    if need_scores:
        check_posts_agree(runs)
        runs = [replace(run, model=shown_model(run.model)) for run in runs]
    runs = [run for run in runs if _is_usable(run, need_scores, reporter)]
    if not runs:
        raise TomCmvError("None of the logs can be used, for the reasons above.")
    # A run without some metric could join several studies. The largest are formed first.
    runs.sort(key=lambda run: (answered_posts(run), run.created, run.modified), reverse=True)
    studies = [_study(group, reporter) for group in _comparable(runs, need_scores)]
    return sorted(
        studies, key=lambda s: (list(KINDS).index(s.kind), s.corpus["model_written"], -len(s.cells))
    )


def _score_files(path: LogPath, reporter: Reporter) -> list[Path]:
    """Those that stand among logs are only named, since they may be an earlier report of them."""
    if not isinstance(path, Path):
        return []
    if path.is_file():
        return [] if is_meant_as_log(path) else [path]
    files = [file for file in sorted(path.rglob("*")) if looks_like_score_file(file)]
    if not files or not any(map(is_meant_as_log, filter(Path.is_file, path.rglob("*")))):
        return files
    for file in files:
        reporter.notice(f"{file} stands among logs, so it is read only if you name it too.")
    return []


def _runs_of_logs(files: Sequence[LogPath], reporter: Reporter) -> Iterator[Run]:
    for done, runs in enumerate(read_runs(files), 1):
        reporter.progress("Logs", done, len(files))
        if isinstance(runs, str):
            reporter.notice(runs)
            continue
        if len(runs) > 1:
            reporter.notice(
                f"{runs[0].path} mixes samples of different corpora, templates or task versions, "
                f"so it is split into {len(runs)} parts."
            )
        yield from runs


def _is_usable(run: Run, need_scores: bool, reporter: Reporter) -> bool:
    if not answered_posts(run):
        causes = Counter(str(completion.no_answer) for completion in run.completions)
        why = f"every answer was stopped: {causes_text(causes)}."
    elif need_scores and all(s.value is None for c in run.completions for s in c.scores.values()):
        why = "it has no scores from a metric. `tom-cmv score` adds them."
    else:
        for signature in run.other_signatures if need_scores else []:
            reporter.notice(f"{run.path} has one metric twice. Not shown: {signature}.")
        return True
    reporter.notice(UnusableLogError(run.path, why).message)
    return False


def _comparable(runs: Sequence[Run], by_scores: bool) -> list[list[Run]]:
    overlapping = overlapping_corpora(runs)

    def can_compare(a: Run, b: Run) -> bool:
        corpora = frozenset((corpus_key(a), corpus_key(b)))
        shared = a.signatures.keys() & b.signatures.keys() if by_scores else ()
        return (
            corpora in overlapping
            and (by_scores or a.corpus["text_hash"] == b.corpus["text_hash"])
            and (a.kind, a.template_hash, a.task_version)
            == (b.kind, b.template_hash, b.task_version)
            and all(a.signatures[name] == b.signatures[name] for name in shared)
        )

    groups: list[list[Run]] = []
    for run in runs:
        if group := next((g for g in groups if all(can_compare(run, r) for r in g)), None):
            group.append(run)
        else:
            groups.append([run])
    return groups


def _study(runs: Sequence[Run], reporter: Reporter) -> Study:
    runs = with_differing_posts_apart(with_distinct_conditions(runs, reporter), reporter)
    runs = with_short_names(runs)
    rivals: defaultdict[tuple[str, str], list[Run]] = defaultdict(list)
    servers: defaultdict[str, set[str]] = defaultdict(set)
    for run, label in zip(runs, _labels(runs), strict=True):
        rivals[label, run.condition].append(run)
        servers[label].update(run.servers)
    kept = {key: without_repeats(group, reporter) for key, group in rivals.items()}
    conditions = in_table_order(condition for _, condition in kept)
    columns = main_columns([run for cell in kept.values() for run in cell])
    cells = [
        Cell(*key, kept[key], [m for m in columns if any(m in run.signatures for run in kept[key])])
        for key in sorted(kept, key=lambda key: (key[0], conditions.index(key[1])))
    ]
    return Study(cells, {model: sorted(names) for model, names in servers.items()})


def _labels(runs: Sequence[Run]) -> list[str]:
    """A row never mixes corpora, so a model that repeats a condition on two is named for each."""
    labels = [_label(run, runs) for run in runs]
    corpora = Counter(
        row
        for row, _ in {((n, r.condition), corpus_key(r)) for n, r in zip(labels, runs, strict=True)}
    )
    repeated = {label for (label, _), count in corpora.items() if count > 1}
    return [
        f"{label} on {corpus_name(run)}" if label in repeated else label
        for label, run in zip(labels, runs, strict=True)
    ]


def _label(run: Run, runs: Sequence[Run]) -> str:
    namesakes = [other.settings for other in runs if other.model == run.model]
    differing = {
        key: run.settings.get(key, "unset")
        for key in sorted(set().union(*namesakes))
        if any(other.get(key) != run.settings.get(key) for other in namesakes)
    }
    return f"{run.model} ({settings_text(differing)})" if differing else run.model
