"""A paragraph to paste into a paper, and the logs behind the figures."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

from tom_cmv.corpus.window import iso
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Quotable, Section, Table, counts
from tom_cmv.results.table import Study
from tom_cmv.support.text import counted, listed

HASH_SHOWN = 12
_STATISTICS = (
    "Epochs were averaged within a {unit}. Each mean is over that run's own {unit}s, with "
    "Student's 95% confidence interval, cut at the ends of the score's range. Two runs were "
    "compared by a paired t-test on the {unit}s that they share. Errors were clustered by post. We "
    "applied Holm's correction within each metric and kind of comparison: over each model's own "
    "tests, and over the tests between models under each condition."
)
_RULES = {
    "strip_quotes": "Quotations were removed from the replies.",
    "order_is_ranking": "Replies were ranked by their order in the source, and not by their votes.",
}


def methods(analysis: Analysis, contents: str, question: str, rest: Iterable[str]) -> Section:
    """Returns the section with a paragraph of methods and the table of logs used.

    The task supplies parts of the paragraph: `contents` ends the sentence "We used … posts of the
    corpus", `question` follows "Models were asked", and the sentences of `rest` come last.
    """
    study = analysis.study
    parts = (*_data(study, contents), *_sizes(analysis), *_generation(study, question))
    text = " ".join([*parts, _STATISTICS.format(unit=study.kind.unit), *rest])
    logs: list[dict[str, Any]] = [
        {
            **cell._asdict(),
            "file": PurePath(run.path).name,
            "settings": run.settings,
            "template_hash": run.template_hash,
            "versions": run.versions,
            **({"definition": run.definition} if run.definition else {}),
        }
        for cell, runs in study.cells.items()
        for run in runs
    ]
    header = ["Model", "Condition", "File"]
    table = Table("Logs used", header, [[log[h.lower()] for h in header] for log in logs], labels=3)
    data = {
        "kind": study.kind.name,
        "corpus": study.corpus,
        "template_hash": study.template_hash,
        "task_version": study.runs[0].task_version,
        "signatures": {name: str(signature) for name, signature in study.signatures.items()},
        "logs": logs,
        "methods": text,
    }
    return Section("Methods", [Quotable(text), table], data)


def _sizes(analysis: Analysis) -> Iterator[str]:
    study, unit = analysis.study, analysis.kind.unit
    sizes = [rows.item[rows.no_answer == ""].nunique() for rows in study.answers.values()]
    if min(sizes) < len(study.items):
        yield f"Each run covered {counts(sizes)} of these {unit}s."
    stopped = [cell for cell, checks in analysis.results.checks.items() if checks["incomplete"]]
    if stopped:
        yield f"These runs did not finish: {listed(' under '.join(cell) for cell in stopped)}."


def _data(study: Study, contents: str) -> Iterator[str]:
    corpus = study.corpus
    count = f"{study.post_count:,}"
    if study.kind.unit != "post":
        count = f"{counted(len(study.items), study.kind.unit)} from {count}"
    tools = sorted({f"{n} {v}" for run in study.runs for n, v in run.versions.items()})
    task_version = study.runs[0].task_version
    version = f" at task version {task_version}" if task_version else ""
    yield (
        "We ran tom-cmv, an implementation of the benchmark of Amirizaniani et al. (arXiv "
        f"2406.05659),{version} with {listed(tools)}."
    )
    kind = "invented, model-written threads" if corpus["model_written"] else "r/ChangeMyView posts"
    yield (
        f'We used {count} {kind} of the corpus "{corpus["name"]}" (text hash '
        f"{corpus['text_hash'][:HASH_SHOWN]}, states hash {corpus['states_hash'][:HASH_SHOWN]})"
        f"{contents}."
    )
    if rules := corpus["rules"]:
        yield f"The text was cleaned by version {rules['version']} of tom-cmv's rules."
        yield from (sentence for rule, sentence in _RULES.items() if rules.get(rule))
    others = {
        run.corpus_name for run in study.runs if run.corpus["text_hash"] != corpus["text_hash"]
    }
    if others:
        yield f"Some runs used {listed(sorted(others))}, and were compared on the posts that agree."
    if not corpus["model_written"]:
        yield _dates(study)
    classifiers = f", by {listed(corpus['classifiers'].values())}" if corpus["classifiers"] else ""
    if corpus["classifiers"] != {}:
        yield f"The mental states are model-labelled{classifiers}."
    authors = {name for run in study.runs for name in run.definition.get("states_written_by", [])}
    if authors:
        yield f"The descriptions and summaries are model-labelled, by {listed(sorted(authors))}."


def _dates(study: Study) -> str:
    """Returns a sentence on the dates of the posts used, which may be only some of the corpus's."""
    times = {item["post_id"]: item["created_utc"] for item in study.items.values()}
    days = sorted(iso(time)[:10] for time in times.values() if time is not None)
    dates = f"The posts date from {days[0]} to {days[-1]}" if days else "The posts have no dates"
    if days and len(days) < len(times):
        dates += f", but for {len(times) - len(days):,} that have no date"
    return f"{dates}; a model trained after they were written may have seen the replies."


def _generation(study: Study, question: str) -> Iterator[str]:
    # People's runs have no template, and are left out.
    cells = [cell for cell, runs in study.cells.items() if runs[0].template_hash]
    conditions = dict.fromkeys(cell.condition for cell in cells)
    if not conditions:
        return
    templates = dict.fromkeys(study.cells[cell][0].template_hash[:HASH_SHOWN] for cell in cells)
    yield (
        f"Models were asked {question}, under {listed(conditions)} (prompt template "
        f"{listed(templates)})."
    )
    models = []
    for model in dict.fromkeys(cell.model for cell in cells):
        runs = [run for cell in study.cells_of(model).values() for run in study.cells[cell]]
        epochs = counts(run.table.epoch.max() for run in runs)
        settings = [_in_words(name, value) for name, value in runs[0].settings.items()]
        settings.append("1 epoch" if epochs == "1" else f"{epochs} epochs")
        models.append(f"{runs[0].model} ({', '.join(settings)})")
    yield f"We ran {listed(dict.fromkeys(models))}."


def _in_words(name: str, value: object) -> str:
    """Writes a setting for a reader, as in "max tokens 600"."""
    if isinstance(value, dict):
        value = listed([_in_words(*inner) for inner in value.items()] or ["none"])
    elif isinstance(value, bool):
        value = "on" if value else "off"
    return f"{name.replace('_', ' ')} {value}"
