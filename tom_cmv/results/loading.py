"""`tom_cmv.load_results`: the figures of logs and score files, as pandas DataFrames."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

import pandas as pd

from tom_cmv.results import paper
from tom_cmv.results.comparisons import Comparison
from tom_cmv.results.figures import Figures
from tom_cmv.results.files import log_paths
from tom_cmv.results.grouping import read_studies
from tom_cmv.results.study_results import Record, StudyResults
from tom_cmv.results.table import Cell, Study
from tom_cmv.statistics import Difference
from tom_cmv.support.memory import cycle_collection
from tom_cmv.support.progress import logger


class Results:
    """The tables of a set of runs. Rows with the same `study` can be compared."""

    def __init__(self, studies: Sequence[StudyResults]) -> None:
        self._studies = studies

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each model, condition, item, epoch and metric."""
        parts = [part for n, one in enumerate(self._studies, 1) for part in _scores(n, one.study)]
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row for each model, condition and metric, as in results.csv."""
        return pd.DataFrame(mean_rows(self._studies))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each paired test, as in comparisons.csv."""
        rows = comparison_rows(self._studies)
        blank = Cell("", "")
        # With no tests, the frame still has its columns.
        no_test = self._studies[0].comparison_row(Comparison("", blank, blank, "", Difference(0)))
        return pd.DataFrame(rows, columns=None if rows else ["study", *no_test])

    @cached_property
    def paper(self) -> pd.DataFrame:
        """The paper's Tables 4 and 6 as `mean`, and its Table 7 as `points`."""
        return pd.DataFrame(paper.records())


class _Logging:
    def progress(self, stage: str, done: int, total: int | None) -> None:
        logger.debug("%s: %s of %s", stage, done, total)

    def notice(self, message: str) -> None:
        logger.warning(message)


def load_results(*logs_or_score_files: str | os.PathLike[str]) -> Results:
    """Reads logs, folders of logs and scores.csv files. It loads no model and writes nothing.

    With nothing named, it reads INSPECT_LOG_DIR, or else ./logs. Whatever is left out is logged as
    a warning.

    >>> results = tom_cmv.load_results("logs", "their/scores.csv")
    >>> results.comparisons.query("kind == 'baseline'")[["model", "metric", "points", "verdict"]]
    """
    paths = log_paths([str(path) for path in logs_or_score_files])
    with cycle_collection(is_on=False):
        studies = read_studies(paths, _Logging(), as_library=True)
    return Results([StudyResults(Figures(study)) for study in studies])


def mean_rows(studies: Sequence[StudyResults]) -> list[Record]:
    """Returns the rows of results.csv, with the studies numbered from 1."""
    return [{"study": n, **row} for n, one in enumerate(studies, 1) for row in one.mean_rows()]


def comparison_rows(studies: Sequence[StudyResults]) -> list[Record]:
    """Returns the rows of comparisons.csv, with the studies numbered from 1."""
    return [
        {"study": n, **one.comparison_row(test)}
        for n, one in enumerate(studies, 1)
        for test in one.comparisons
    ]


def _scores(number: int, study: Study) -> Iterator[pd.DataFrame]:
    """Yields a frame for each run. An answer that has no score has a value of NaN."""
    for cell, run in ((cell, run) for cell, runs in study.cells.items() for run in runs):
        answers = run.table.drop_duplicates(["item", "epoch"]).drop(columns=["metric", "value"])
        rows = answers.merge(pd.DataFrame({"metric": list(run.signatures)}), how="cross")
        rows = rows.merge(run.table[["item", "epoch", "metric", "value"]], how="left")
        items = [run.items[key] for key in rows.item]
        yield pd.DataFrame(
            {
                "study": number,
                "kind": study.kind.name,
                "model": study.full_names[cell.model],
                "condition": cell.condition,
                "id": [key.partition("~")[0] for key in rows.item],
                "post_id": [item["post_id"] for item in items],
                "epoch": rows.epoch,
                "metric": rows.metric,
                "value": rows.value,
                "probability": rows.probability,
                "weight": pd.Series([item.get("weight") for item in items], dtype=float),
                "replies": rows.answer_code,
                "no_answer": rows.no_answer.where(rows.no_answer != ""),
                "cut_off": rows.cut_off,
            }
        )
