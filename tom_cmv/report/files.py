"""Writes a report's files."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tom_cmv.logs.score_writing import FILE_NAME, score_file_text
from tom_cmv.report.blocks import Plot
from tom_cmv.report.chapters import Chapter
from tom_cmv.report.page import page
from tom_cmv.report.plots import drawn
from tom_cmv.report.text_formats import as_csv, latex, markdown
from tom_cmv.running.kind import Kind, Kinds
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.paths import make_folder
from tom_cmv.support.text import well_formed
from tom_cmv.support.whole_files import replace_all, staged

FORMAT_NAME = "tom-cmv results"
FORMAT_VERSION = 1
PAGE, RESULTS = "report.html", "results.json"
_TABLES = ("results.csv", "comparisons.csv", FILE_NAME, "tables.md", "tables.tex")


def prepare_folder(folder: Path) -> None:
    """Before the work starts. An earlier report may be replaced, and nothing else."""
    make_folder(folder, "--out")
    taken = [*(folder / name for name in (PAGE, RESULTS, *_TABLES)), *folder.glob("plot-*.svg")]
    ours = {RESULTS, *earlier} if (earlier := _earlier_files(folder)) is not None else set()
    if foreign := next((path for path in taken if path.exists() and path.name not in ours), None):
        raise TomCmvError(
            f"{foreign} is not from a tom-cmv report. Name another folder with --out."
        )
    try:
        with staged(folder / RESULTS, b" "):
            pass
    except OSError as error:
        raise _cannot_write(folder, error) from error


def write_report(
    folder: Path, chapters: Sequence[Chapter], kinds: Kinds, notices: Sequence[str]
) -> None:
    studies = [_data(chapter) for chapter in chapters]
    scores = [
        {"study": number, **row}
        for number, study in enumerate(studies, 1)
        for row in _score_rows(study, kinds[study["kind"]])
    ]
    comparisons = [
        {"study": number, **_flat(row)}
        for number, study in enumerate(studies, 1)
        for row in study["comparisons"]
    ]
    tables = (
        as_csv(scores),
        as_csv(comparisons),
        score_file_text((run for chapter in chapters for run in chapter.study.runs), kinds),
        markdown(chapters),
        latex(chapters),
    )
    files = {name: text for name, text in zip(_TABLES, tables, strict=True) if text}
    pictures = {}
    for number, chapter in enumerate(chapters, 1):
        suffix = f"-{number}" if number > 1 else ""
        for plot in (block for block in chapter.blocks if isinstance(block, Plot)):
            files[f"plot-{plot.name}{suffix}.svg"] = pictures[number, plot.name] = drawn(plot)
    files[PAGE] = page(chapters, pictures, notices)
    results = {
        "format": FORMAT_NAME,
        "format_version": FORMAT_VERSION,
        "files": sorted(files),
        "notices": notices,
        "studies": studies,
    }
    # The list of files goes first, so that a report that was stopped can be replaced.
    texts = {RESULTS: json.dumps(results, indent=1, allow_nan=False), **files}
    outdated = {Path(name).name for name in _earlier_files(folder) or []} - texts.keys()
    try:
        replace_all({folder / name: well_formed(text).encode() for name, text in texts.items()})
        for name in outdated:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(folder, error) from error


def _cannot_write(folder: Path, error: OSError) -> TomCmvError:
    return TomCmvError(
        f"Cannot write the report to {folder} ({error.strerror}). Make room there and close its "
        "files, or name another folder with --out."
    )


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
    return data


def _score_rows(study: dict[str, Any], kind: Kind) -> Iterator[dict[str, Any]]:
    checks = {(row["model"], row["condition"]): row for row in study["completions"]}
    views = {
        view: {
            (row["model"], row["condition"], row["metric"]): row["mean"]
            for row in study.get(view, [])
        }
        for view in ("one_to_one", "answered_only")
    }
    for score in study["scores"]:
        key = score["model"], score["condition"], score["metric"]
        yield {
            **score,
            **{view: means.get(key) for view, means in views.items()},
            **checks[score["model"], score["condition"]],
            "corpus": study["corpus"]["name"],
            **{key: study["corpus"][key] for key in ("model_written", "text_hash", "states_hash")},
            "template_hash": study["template_hash"],
            "signature": study["signatures"][kind.weighted.get(score["metric"], score["metric"])],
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
