"""Reads logs and files of scores, and sorts their runs into studies."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from tom_cmv.calls.outcome import causes_text
from tom_cmv.five_replies.catalogue import SIDE_METRICS
from tom_cmv.prompts.conditions import in_table_order
from tom_cmv.prompts.kind import Kind
from tom_cmv.results import disambiguation
from tom_cmv.results.files import LogPath, UnusableLogError, find_logs, is_log, logs_in
from tom_cmv.results.kinds import KINDS
from tom_cmv.results.many_logs import PassedOver, read_runs
from tom_cmv.results.score_reading import check_items_agree, is_score_file, read_score_file
from tom_cmv.results.sharing import shown_run
from tom_cmv.results.table import Cell, Run, Study
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import in_natural_order

# If two runs of a cell have the same item, the first of these reasons that separates them decides
# which one keeps it. The scores' values never decide.
_REASONS = (
    "has scores for them",
    "has more epochs",
    "has more metrics",
    "is complete",
    "is a log",
    "has more posts",
    "is the latest",
)


def read_studies(
    paths: Sequence[LogPath],
    reporter: Reporter,
    need_scores: bool = True,
    people: Sequence[Run] = (),
    as_library: bool = False,
) -> list[Study]:
    """Reads logs and files of scores, and returns their studies by kind, the largest first.

    Without `need_scores`, the caller wants the replies, so files of scores are not read. Signatures
    do not matter then, and a study's runs must have the same text and template.
    """
    shared = {path: _score_files(path, paths, reporter) for path in paths if need_scores}
    files = dict.fromkeys(file for inside in shared.values() for file in inside)
    found: list[Run | PassedOver] = [run for file in files for run in read_score_file(file)]
    logs = find_logs(path for path in paths if not shared.get(path))
    found += _runs_of_logs(logs, as_library, reporter)
    runs = _usable([*found, *people], need_scores, reporter)
    if need_scores:
        check_items_agree(runs)
        runs = [shown_run(run) for run in runs]
    # A run without some metric could join several studies. The largest are formed first.
    runs.sort(key=lambda run: (run.answered_items, run.created, run.modified), reverse=True)
    names = disambiguation.short_names(runs) if need_scores else {}
    groups = _comparable(runs, need_scores)
    studies = [_study(group, KINDS[group[0].kind], names, reporter) for group in groups]
    places = {kind: place for place, kind in enumerate(KINDS.values())}
    return sorted(studies, key=lambda s: (places[s.kind], s.corpus["model_written"], -len(s.cells)))


def renamed(studies: Sequence[Study], typed: Sequence[str]) -> list[Study]:
    """Returns the studies with their rows renamed and reordered as --row asks.

    Each of `typed` is ROW or ROW=NAME. Those rows come first, in that order.
    """
    rows = {
        name: model for s in studies for model in s.models for name in (model, s.full_names[model])
    }
    names: dict[str, str] = {}
    for text in typed:
        # A row's own name may hold an =, as in "model (step=200)".
        starts = [row for row in rows if text == row or text.startswith(f"{row}=")]
        if not starts:
            known = "; ".join(dict.fromkeys(rows.values()))
            raise TomCmvError(f"No row is {text}. Start --row with one of: {known}.")
        row = max(starts, key=len)
        names[rows[row]] = text[len(row) + 1 :].strip() or rows[row]
    results = []
    for study in studies:
        new = {m: names.get(m, m) for m in (*names, *study.models) if m in study.models}
        if len(set(new.values())) < len(new):
            raise TomCmvError("--row gives two rows one name. Give each a name of its own.")
        cells = {}
        full_names = {}
        for model, name in new.items():
            for condition, cell in study.cells_of(model).items():
                cells[Cell(name, condition)] = study.cells[cell]
            full_names[name] = study.full_names[model] if name == model else name
        servers = {new[model]: addresses for model, addresses in study.servers.items()}
        results.append(replace(study, cells=cells, servers=servers, full_names=full_names))
    return results


def _score_files(path: LogPath, named: Sequence[LogPath], reporter: Reporter) -> list[Path]:
    """Finds the files of scores at or under a path.

    Those in a folder that also holds logs get only a notice, since they may come from an earlier
    report of the same logs.
    """
    if not isinstance(path, Path):
        return []
    if path.is_file():
        return [] if is_log(path) else [path]
    files = [file for file in sorted(path.rglob("*")) if is_score_file(file)]
    if not files or not logs_in(path):
        return files
    for file in files:
        if file not in named:
            reporter.notice(f"{file} stands among logs, so it is read only if you name it too.")
    return []


def _runs_of_logs(
    files: Sequence[LogPath], as_library: bool, reporter: Reporter
) -> Iterator[Run | PassedOver]:
    for done, runs in enumerate(read_runs(files, as_library), 1):
        reporter.progress("Logs", done, len(files))
        if isinstance(runs, PassedOver):
            yield runs
            continue
        if len(runs) > 1:
            reporter.notice(
                f"{runs[0].path} mixes samples of different corpora, templates or task versions, "
                f"so it is split into {len(runs)} parts."
            )
        yield from runs


def _usable(found: Sequence[Run | PassedOver], need_scores: bool, reporter: Reporter) -> list[Run]:
    """Returns the runs that can be used, and gives a notice for each of the others.

    An unfinished run or log is dropped silently if a retry of it has finished.
    """
    checked = [_checked(one, need_scores) if isinstance(one, Run) else one for one in found]
    runs = [run for run in checked if isinstance(run, Run)]
    retried = {run.task_id for run in runs if run.task_id and not run.is_incomplete}
    for one in checked:
        if isinstance(one, PassedOver) and one.task_id not in retried:
            reporter.notice(one.message)
    runs = [run for run in runs if not (run.is_incomplete and run.task_id in retried)]
    if need_scores:
        for run in runs:
            for signature in run.not_shown:
                reporter.notice(f"{run.path} has one metric twice. Not shown: {signature}.")
    if not runs:
        raise TomCmvError("None of the logs can be used, for the reasons above.")
    return runs


def _checked(run: Run, need_scores: bool) -> Run | PassedOver:
    if not run.answered_items:
        why = f"every answer was stopped: {causes_text(Counter(run.table.no_answer))}."
    elif need_scores and run.table.value.isna().all():
        why = "it has no scores from a metric. `tom-cmv score` adds them."
    else:
        return run
    return PassedOver(UnusableLogError(run.path, why).message, run.task_id)


def _comparable(runs: Sequence[Run], by_scores: bool) -> list[list[Run]]:
    items = disambiguation.items_by_corpus(runs)
    overlap = {
        (a, b): disambiguation.agreeing(items[a], items[b]) for a, b in product(items, items)
    }

    def can_compare(a: Run, b: Run) -> bool:
        shared = a.signatures.keys() & b.signatures.keys() if by_scores else ()
        return (
            bool(overlap[a.corpus_key, b.corpus_key])
            and (by_scores or a.corpus["text_hash"] == b.corpus["text_hash"])
            and (by_scores or a.template_hash == b.template_hash)
            and a.kind == b.kind
            and len({a.task_version, b.task_version} - {""}) <= 1
            and all(a.signatures[name] == b.signatures[name] for name in shared)
        )

    groups: list[list[Run]] = []
    # People's runs have no template or task version, so they come last and join every group that
    # fits. A model's run joins only the first.
    for run in sorted(runs, key=lambda run: not run.template_hash):
        fitting = [group for group in groups if all(can_compare(run, other) for other in group)]
        joined = fitting[:1] if run.template_hash else fitting
        for group in joined:
            group.append(run)
        if not fitting:
            groups.append([run])
    return groups


def _study(runs: Sequence[Run], kind: Kind, names: dict[str, str], reporter: Reporter) -> Study:
    runs = disambiguation.with_distinct_conditions(runs, reporter)
    runs = disambiguation.with_distinct_items(runs, kind, reporter)
    runs = disambiguation.with_short_metrics(runs, kind)
    rivals: defaultdict[Cell, list[Run]] = defaultdict(list)
    servers: defaultdict[str, set[str]] = defaultdict(set)
    labels = disambiguation.row_labels(runs, kind, names)
    full_labels = disambiguation.row_labels(runs, kind, {})
    for run, label in zip(runs, labels, strict=True):
        rivals[Cell(label, run.condition)].append(run)
        servers[label].update(run.servers)
    conditions = in_table_order(cell.condition for cell in rivals)
    people = {cell.model for cell, of_cell in rivals.items() if not of_cell[0].template_hash}
    models = sorted(in_natural_order(servers), key=lambda model: model in people)
    order = [Cell(model, condition) for model, condition in product(models, conditions)]
    cells = {cell: _without_repeats(rivals[cell], reporter) for cell in order if cell in rivals}

    runs = [run for runs in cells.values() for run in runs]
    columns = disambiguation.ordered_signatures(runs, kind)
    main = {name: s for name, s in columns.items() if s.metric not in SIDE_METRICS}
    # Side metrics join the main tables beside another graded metric, or if a run has no others.
    has_graded = any(signature.grader for signature in main.values())
    if has_graded or not all(main.keys() & run.signatures for run in runs):
        main = columns
    addresses = {model: sorted(of_model) for model, of_model in servers.items()}
    return Study(kind, cells, main, addresses, dict(zip(labels, full_labels, strict=True)))


def _without_repeats(runs: list[Run], reporter: Reporter) -> list[Run]:
    """Cuts down the runs of one cell, so that each item stays only in its best run by _REASONS."""
    if len(runs) == 1:
        return runs
    runs = sorted(runs, key=lambda run: (run.created, run.modified))
    claims = {run: _claims(run, recency) for recency, run in enumerate(runs)}
    keys = {key for run in runs for key in run.items}
    best = {key: max(runs, key=lambda run: claims[run].get(key, ())) for key in keys}
    kept = []
    for run in reversed(runs):
        losses = [
            f"{best[key].path}, which {_reason(claims[best[key]][key], claim)}"
            for key, claim in claims[run].items()
            if best[key] is not run and not _is_retry(best[key], run)
        ]
        rivals = " and ".join(dict.fromkeys(losses))
        items = {key: item for key, item in run.items.items() if best[key] is run}
        if losses and not items:
            reporter.notice(f"Passed over {run.path}: it repeats {rivals}.")
        elif losses:
            reporter.notice(
                f"Left out {len(losses):,} of the {len(run.items):,} posts of {run.path}: they "
                f"repeat {rivals}."
            )
        if items:
            table = run.table[run.table.item.isin(list(items))]
            kept.append(replace(run, items=items, table=table))
    return kept


def _is_retry(run: Run, other: Run) -> bool:
    return bool(run.task_id) and run.task_id == other.task_id


def _claims(run: Run, recency: int) -> dict[str, tuple[int, ...]]:
    """Returns the run's claim to each of its items: a number for each of the _REASONS."""
    epochs = run.table[run.table.no_answer == ""].groupby("item").epoch.nunique().to_dict()
    metrics = run.table.dropna(subset="value").groupby("item").metric.nunique().to_dict()
    of_run = not run.is_incomplete, run.has_text, run.answered_items, recency
    return {k: (k in metrics, epochs.get(k, 0), metrics.get(k, 0), *of_run) for k in run.items}


def _reason(winner: tuple[int, ...], loser: tuple[int, ...]) -> str:
    return next(why for why, a, b in zip(_REASONS, winner, loser, strict=True) if a != b)
