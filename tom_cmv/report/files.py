"""Writes a report's files."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from tom_cmv.report.blocks import Plot
from tom_cmv.report.chapters import Chapter
from tom_cmv.report.page import page
from tom_cmv.report.plots import drawn
from tom_cmv.report.text_formats import LATEX_NEEDS, as_csv, latex, markdown
from tom_cmv.results import paper
from tom_cmv.results.figures import BASELINE
from tom_cmv.results.loading import comparison_rows, mean_rows
from tom_cmv.results.score_writing import FILE_NAME, score_file
from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.support.paths import make_folder
from tom_cmv.support.text import well_formed
from tom_cmv.support.whole_files import replace_all, staged

FORMAT_NAME = "tom-cmv results"
FORMAT_VERSION = 2
PAGE, RESULTS = "report.html", "results.json"
_TABLES = ("results.csv", "comparisons.csv", FILE_NAME, "paper.csv", "tables.md", "tables.tex")
_FILE_PATTERNS = ("plot-*.svg", "plot-*.pdf", "table-*.tex")


def prepare_folder(folder: Path) -> None:
    """Creates the output folder and checks that the report can be written there.

    An earlier report may be replaced, but any other file with a report's file name is refused.
    """
    make_folder(folder, "--out")
    taken = [
        *(folder / name for name in (PAGE, RESULTS, *_TABLES)),
        *(path for pattern in _FILE_PATTERNS for path in folder.glob(pattern)),
    ]
    earlier = _earlier_files(folder)
    ours = set() if earlier is None else {RESULTS, *earlier}
    if foreign := next((path for path in taken if path.exists() and path.name not in ours), None):
        raise TomCmvError(
            f"{foreign} is not from a tom-cmv report. Name another folder with --out."
        )
    # A trial write finds an unwritable folder before the slow work starts.
    with _writing_to(folder), staged(folder / RESULTS, b" "):
        pass


def write_report(folder: Path, chapters: Sequence[Chapter], notices: Sequence[str]) -> None:
    """Writes the page, tables, plots and results.json, and removes outdated report files."""
    studies = [_data(chapter) for chapter in chapters]
    study_results = [chapter.results for chapter in chapters]
    tables: dict[str, str] = {}
    pictures: dict[tuple[int, str], bytes] = {}
    names: Counter[str] = Counter()
    files: dict[str, str | bytes] = {}
    for number, (chapter, study) in enumerate(zip(chapters, studies, strict=True), 1):
        name = re.sub("[^a-z0-9]+", "-", f"{study['kind']} {study['corpus']['name']}".lower())[:60]
        names[name] += 1
        prefix = name + _suffix(names[name])
        tables |= latex(chapter, prefix)
        for plot in (block for block in chapter.blocks if isinstance(block, Plot)):
            svg, pdf = drawn(plot, "svg", "pdf")
            pictures[number, plot.name] = svg
            files[f"plot-{plot.name}{_suffix(number)}.svg"] = svg
            files[f"plot-{prefix}-{plot.name}.pdf"] = pdf
    texts: tuple[str | bytes, ...] = (
        as_csv(mean_rows(study_results)),
        as_csv(comparison_rows(study_results)),
        score_file(run for one in study_results for run in one.study.runs),
        as_csv(paper.records() if any(one.stands_beside_paper for one in study_results) else []),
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
    """Returns the file names that an earlier report in the folder lists, or None without one."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        results = json.loads((folder / RESULTS).read_bytes())
        if results["format"] == FORMAT_NAME:
            return list(results["files"])
    return None


def _data(chapter: Chapter) -> dict[str, Any]:
    """Returns a chapter's entry in results.json."""
    results = chapter.results
    lead = results.figures.lead
    scores = results.score_records
    ranked = [s for s in scores if s["rank"] and (s["condition"], s["metric"]) == (BASELINE, lead)]
    data: dict[str, Any] = {
        "title": chapter.title,
        "cautions": [caution.text for caution in chapter.cautions],
        "ranking": sorted(ranked, key=lambda score: score["rank"]),
        "scores": scores,
        "comparisons": [*map(results.comparison_record, results.comparisons)],
    }
    for section in chapter.sections:
        for key, value in section.data.items():
            data[key] = data[key] + value if key in data else value
    return dict(results.study.with_full_names(data))
