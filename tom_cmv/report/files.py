"""Writes a report's files."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from tom_cmv.report.blocks import Plot
from tom_cmv.report.changed_view.analysis import ChoiceAnalysis
from tom_cmv.report.chapters import Chapter
from tom_cmv.report.page import page
from tom_cmv.report.plots import drawn
from tom_cmv.report.text_formats import LATEX_NEEDS, as_csv, latex, markdown
from tom_cmv.results.score_writing import FILE_NAME, score_file
from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.support.paths import make_folder
from tom_cmv.support.text import well_formed
from tom_cmv.support.whole_files import replace_all, staged

FORMAT_NAME = "tom-cmv results"
FORMAT_VERSION = 1
PAGE, RESULTS = "report.html", "results.json"
_TABLES = ("results.csv", "comparisons.csv", FILE_NAME, "tables.md", "tables.tex")
_OF_MODELS = ("model", "against_model", "source")
_MANY = ("plot-*.svg", "plot-*.pdf", "table-*.tex")


def prepare_folder(folder: Path) -> None:
    """Before the work starts. An earlier report may be replaced, and nothing else."""
    make_folder(folder, "--out")
    taken = [
        *(folder / name for name in (PAGE, RESULTS, *_TABLES)),
        *(path for pattern in _MANY for path in folder.glob(pattern)),
    ]
    ours = {RESULTS, *earlier} if (earlier := _earlier_files(folder)) is not None else set()
    if foreign := next((path for path in taken if path.exists() and path.name not in ours), None):
        raise TomCmvError(
            f"{foreign} is not from a tom-cmv report. Name another folder with --out."
        )
    with _writing_to(folder), staged(folder / RESULTS, b" "):
        pass


def write_report(folder: Path, chapters: Sequence[Chapter], notices: Sequence[str]) -> None:
    studies = [_data(chapter) for chapter in chapters]
    scores, comparisons, tables, pictures = [], [], dict[str, str](), {}
    names: Counter[str] = Counter()
    files: dict[str, str | bytes] = {}
    for number, (chapter, study) in enumerate(zip(chapters, studies, strict=True), 1):
        scores += [{"study": number, **row} for row in _score_rows(study)]
        comparisons += [{"study": number, **_flat(row)} for row in study["comparisons"]]
        name = re.sub("[^a-z0-9]+", "-", f"{study['kind']} {study['corpus']['name']}".lower())[:60]
        names[name] += 1
        prefix = name + _suffix(names[name])
        tables |= latex(chapter, prefix)
        for plot in (block for block in chapter.blocks if isinstance(block, Plot)):
            svg, pdf = drawn(plot, "svg", "pdf")
            pictures[number, plot.name] = files[f"plot-{plot.name}{_suffix(number)}.svg"] = svg
            files[f"plot-{prefix}-{plot.name}.pdf"] = pdf
    texts: tuple[str | bytes, ...] = (
        as_csv(scores),
        as_csv(comparisons),
        score_file(run for chapter in chapters for run in chapter.study.runs),
        markdown(chapters),
        "\n".join([LATEX_NEEDS, *tables.values()]),
    )
    files |= {name: text for name, text in zip(_TABLES, texts, strict=True) if text}
    files |= {f"table-{name}.tex": LATEX_NEEDS + text for name, text in tables.items()}
    files[PAGE] = page(chapters, pictures, notices)
    results = {
        "format": FORMAT_NAME,
        "format_version": FORMAT_VERSION,
        "files": sorted(files),
        "notices": notices,
        "studies": studies,
    }
    # The list of files goes first, so that a report that was stopped can be replaced.
    files = {RESULTS: json.dumps(results, indent=1, allow_nan=False), **files}
    outdated = {Path(name).name for name in _earlier_files(folder) or []} - files.keys()
    with _writing_to(folder):
        replace_all({folder / name: _encoded(content) for name, content in files.items()})
        for name in outdated:
            (folder / name).unlink(missing_ok=True)


def _suffix(number: int) -> str:
    return f"-{number}" if number > 1 else ""


def _encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else well_formed(content).encode()


def _writing_to(folder: Path) -> AbstractContextManager[None]:
    fix = "Make room there and close its files, or name another folder with --out."
    return failing_as(f"Cannot write the report to {folder}", fix)


def _earlier_files(folder: Path) -> list[str] | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        results = json.loads((folder / RESULTS).read_bytes())
        if results["format"] == FORMAT_NAME:
            return list(results["files"])
    return None


def _data(chapter: Chapter) -> dict[str, Any]:
    data: dict[str, Any] = {
        "title": chapter.title,
        "cautions": [caution.text for caution in chapter.cautions],
        "answer": chapter.answers,
        "summary": chapter.summary,
    }
    for section in chapter.sections:
        for key, value in section.data.items():
            data[key] = data[key] + value if key in data else value
    return dict(_with_full_names(data, chapter.study.full_names))


def _with_full_names(value: Any, names: Mapping[str, str]) -> Any:
    """Programs read these files, so a model's name must not depend on the others in the report."""
    if isinstance(value, list):
        return [_with_full_names(entry, names) for entry in value]
    if not isinstance(value, dict):
        return value
    named = {k: names.get(v, v) for k, v in value.items() if k in _OF_MODELS and isinstance(v, str)}
    return {key: _with_full_names(entry, names) for key, entry in value.items()} | named


def _score_rows(study: dict[str, Any]) -> Iterator[dict[str, Any]]:
    checks = {(row["model"], row["condition"]): row for row in study["completions"]}
    views = {
        view: {
            (row["model"], row["condition"], row["metric"]): row["mean"]
            for row in study.get(view, [])
        }
        for view in ("one_to_one", "answered_only")
    }
    for score in (*study["scores"], *study.get("baselines", ())):
        key = score["model"], score["condition"], score["metric"]
        yield {
            **score,
            "rank": score.get("rank"),
            **{view: means.get(key) for view, means in views.items()},
            **checks.get(key[:2], {}),
            "corpus": study["corpus"]["name"],
            **{key: study["corpus"][key] for key in ("model_written", "text_hash", "states_hash")},
            "template_hash": study["template_hash"],
            "signature": study["signatures"][
                ChoiceAnalysis.weighted.get(score["metric"], score["metric"])
            ],
            "kind": study["kind"],
        }


def _flat(comparison: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for key, value in comparison.items():
        if key.endswith("_ci"):
            flat[f"{key}_low"], flat[f"{key}_high"] = value or (None, None)
        else:
            flat[key] = value
    return flat
