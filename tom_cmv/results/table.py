"""The table of scores, into which logs and files of scores are both read.

It has a row for each run, item, epoch and metric. An answer with no score has one row, whose
metric is empty. A kind adds columns of its own.
"""

import marshal
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tom_cmv.metrics.signature import Signature
from tom_cmv.prompts.kind import Item, Kind

# These are the columns, each with its value where a row does not say.
COLUMNS: dict[str, Any] = {
    "item": "",
    "epoch": 1,
    "no_answer": "",  # This is the cause, if the model never got to answer.
    "cut_off": False,
    "tokens_in": np.nan,
    "tokens_out": np.nan,
    "outputs": (),  # These are the replies or letters. A file of scores has none.
    "answer_code": "none",  # This is the answer in one word that quotes nothing.
    "recited": 0,  # This many of its texts repeat a person's word for word.
    "probability": np.nan,  # Under answer=logprobs, this is the winner's against the loser.
    "on_letters": np.nan,  # This is the probability that went to A or B.
    "block": None,  # This is what the prompt said of the poster, if that came from a file.
    "block_digest": None,
    "metric": "",
    "signature": "",
    "value": np.nan,
    "details": None,  # A large report reads few matrices, so each stays packed until then.
}
_NUMBERS = {
    "epoch": int,
    "cut_off": bool,
    **dict.fromkeys(("tokens_in", "tokens_out", "probability", "on_letters", "value"), float),
}
_OF_MODELS = ("model", "against_model", "source")  # These keys of a record name a model.

Values = NDArray[np.float64]  # There is one for each of a study's items, and NaN where it has none.


def table_of(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Builds a table of scores from rows, with the defaults of COLUMNS for what they lack."""
    rows = list(rows)
    columns = {}
    for name in dict.fromkeys(chain(COLUMNS, *rows)):
        default = COLUMNS.get(name, np.nan)
        cells = [row.get(name, default) for row in rows]
        columns[name] = pd.Series(cells, dtype=_NUMBERS.get(name, object))
    return pd.DataFrame(columns)


def details_of(row: Any) -> dict[str, Any]:
    """Unpacks the `matrix`, `verdicts` and `reasons` of a row's score, where it has them."""
    return dict(marshal.loads(row.details)) if row.details else {}


@dataclass(frozen=True, eq=False)
class Run:
    """One model's answers under one condition, from one file."""

    path: str
    modified: float
    kind: str
    model: str
    settings: dict[str, Any]
    condition: str
    definition: dict[str, Any]  # It tells apart two conditions that a user gave one name.
    template_hash: str  # It is empty for people's runs, as is task_version, so they match any.
    task_version: str
    corpus: dict[str, Any]
    created: float
    versions: dict[str, str]
    items: dict[str, Item]
    table: pd.DataFrame
    has_text: bool = True  # A run from a file of scores has only facts about its items.
    template_file: str = ""  # This is the file's name. It is empty for ours, or if it is unknown.
    is_incomplete: bool = False  # The run was stopped, failed, or is still going.
    task_id: str = ""  # A retry has the same one.
    servers: Sequence[str] = ()
    metric_options: dict[str, dict[str, Any]] = field(default_factory=dict)
    not_shown: Sequence[str] = ()  # These are the signatures of metrics that it has twice.

    @property
    def corpus_key(self) -> tuple[str, str]:
        """The hashes of the corpus's text and states, which together identify it."""
        return self.corpus["text_hash"], self.corpus["states_hash"]

    @property
    def corpus_name(self) -> str:
        """The corpus's name, followed by the start of each of its two hashes."""
        return f"{self.corpus['name']} {'/'.join(str(digest)[:6] for digest in self.corpus_key)}"

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        """The signature of each metric in the run's table, by the metric's column name."""
        columns = dict(zip(self.table.metric.tolist(), self.table.signature.tolist(), strict=True))
        return {column: Signature.parse(text) for column, text in columns.items() if column}

    @cached_property
    def answered_items(self) -> int:
        """The number of items that have an answer in at least one epoch."""
        return int(self.table.item[self.table.no_answer == ""].nunique())


def _weighted_size(run: Run) -> tuple[int, bool, str]:
    """Returns the number of items that the run's weights were fitted on, and what breaks a tie."""
    corpus_size = next(iter(run.items.values())).get("corpus_pairs")
    return corpus_size or len(run.items), bool(corpus_size), run.corpus["text_hash"]


class Cell(NamedTuple):
    """One model under one condition, which is a row of the report's tables."""

    model: str  # It includes the settings that tell it from other rows of the same model.
    condition: str


@dataclass(frozen=True, eq=False)
class Study:
    """Runs that share a kind, a task version, their signatures and some items."""

    kind: Kind
    cells: dict[Cell, list[Run]]  # No two runs of a cell share an item.
    signatures: dict[str, Signature]  # These are the columns of the main tables.
    servers: dict[str, list[str]]  # For each model, the addresses that answered for it.
    full_names: dict[str, str]  # A model is shown without its provider, but files name it.

    @cached_property
    def runs(self) -> list[Run]:
        """Every cell's runs. People's come last, so that the first has the task version."""
        runs = (run for runs in self.cells.values() for run in runs)
        return sorted(runs, key=lambda run: not run.template_hash)

    @cached_property
    def models(self) -> list[str]:
        """The models' names as the report shows them, in the order of its rows."""
        return list(dict.fromkeys(cell.model for cell in self.cells))

    @cached_property
    def items(self) -> dict[str, Item]:
        """Every run's items by key, merged so that each has all that any run knows of it.

        Where runs disagree, logs win over files of scores, and then a corpus that names its
        classifiers wins.
        """
        runs = sorted(self.runs, key=lambda run: (run.has_text, bool(run.corpus["classifiers"])))
        merged: dict[str, Item] = {}
        for items in {id(run.items): run.items for run in runs}.values():
            for key, item in items.items():
                earlier = merged.get(key, {})
                missing = {name: v for name, v in earlier.items() if item.get(name) is None}
                merged[key] = {**item, **missing}
        return merged

    @cached_property
    def table(self) -> pd.DataFrame:
        """All the runs' tables, joined. Its `cell` and `place` number a row's cell and item."""
        places = {key: place for place, key in enumerate(self.items)}
        parts = [
            run.table.assign(cell=number, has_text=run.has_text, **cell._asdict())
            for number, (cell, runs) in enumerate(self.cells.items())
            for run in runs
        ]
        table = pd.concat(parts, ignore_index=True).astype(dict.fromkeys(Cell._fields, "category"))
        return table.assign(place=table.item.map(places).astype(int))

    @cached_property
    def answers(self) -> dict[Cell, pd.DataFrame]:
        """Each cell's part of the table, with one row for each item and epoch."""
        return self.by_cell(self.table.drop_duplicates(["cell", "place", "epoch"]))

    def answered_by(self, model: str) -> pd.DataFrame:
        """Returns a row for each item and epoch that the model answered, under any condition."""
        answers = pd.concat(self.answers[cell] for cell in self.cells_of(model).values())
        return answers[answers.no_answer == ""]

    def by_cell(self, rows: pd.DataFrame) -> dict[Cell, pd.DataFrame]:
        """Splits rows of the study's table by their cell."""
        cells = list(self.cells)
        return {cells[number]: group for number, group in rows.groupby("cell")}

    def values(
        self, column: str = "value", rows: pd.DataFrame | None = None
    ) -> dict[Cell, dict[str, Values]]:
        """Returns each item's mean of `column` over epochs, for each cell and metric.

        It uses only `rows` if they are given, and otherwise the whole table.
        """
        values = {
            cell: {m: np.full(len(self.items), np.nan) for run in runs for m in run.signatures}
            for cell, runs in self.cells.items()
        }
        if rows is None:
            rows = self.table
        cells = list(self.cells)
        numbers = rows.reindex(columns=[column])[column].astype(float)
        means = numbers.groupby([rows.cell, rows.metric, rows.place]).mean()
        for (number, metric), group in means.groupby(level=[0, 1]):
            of_cell = values[cells[number]]
            if metric in of_cell:
                places = group.index.get_level_values(2)
                of_cell[metric][places] = group
        return values

    @cached_property
    def weights(self) -> dict[Cell, Values]:
        """Each cell's weights, which are those that its own runs store."""
        return {
            cell: self.aligned(
                {key: item.get("weight") for run in runs for key, item in run.items.items()}
            )
            for cell, runs in self.cells.items()
        }

    def shared_weights(self, cells: Iterable[Cell]) -> Values:
        """Returns the one set of weights under which these cells are compared.

        They are the weights of the cell with the largest corpus.
        """
        largest = max(cells, key=lambda cell: max(map(_weighted_size, self.cells[cell])))
        return self.weights[largest]

    def aligned(self, by_item: Mapping[str, float | None]) -> Values:
        """Returns the values as an array in the order of `items`, with NaN for any missing."""
        return np.array([by_item.get(key, np.nan) for key in self.items], float)

    def metrics_of(self, cell: Cell) -> list[str]:
        """Returns the metrics of the main tables that any of the cell's runs has."""
        return [m for m in self.signatures if any(m in run.signatures for run in self.cells[cell])]

    def cells_of(self, model: str) -> dict[str, Cell]:
        """Returns a model's cells by their condition."""
        return {cell.condition: cell for cell in self.cells if cell.model == model}

    @property
    def plainest_cells(self) -> list[Cell]:
        """Each model's baseline, or else its first condition."""
        return [next(iter(self.cells_of(model).values())) for model in self.models]

    @cached_property
    def with_text(self) -> "Study | None":
        """The part that comes from logs, and not from files of scores."""
        if all(run.has_text for run in self.runs):
            return self
        logs = {cell: [run for run in runs if run.has_text] for cell, runs in self.cells.items()}
        cells = {cell: runs for cell, runs in logs.items() if runs}
        kept = {column for runs in cells.values() for run in runs for column in run.signatures}
        signatures = {column: s for column, s in self.signatures.items() if column in kept}
        return replace(self, cells=cells, signatures=signatures) if cells else None

    @property
    def corpus(self) -> dict[str, Any]:
        """The corpus's description, from a run that has it in full if there is one.

        A run that was split from a mixed log knows only the corpus's name and hashes.
        """
        return next((r.corpus for r in self.runs if r.corpus["rules"]), self.runs[0].corpus)

    @property
    def template_hash(self) -> str | None:
        """The hash of the runs' template, or None if they had several."""
        hashes = {run.template_hash for run in self.runs} - {""}
        return None if len(hashes) > 1 else self.runs[0].template_hash

    @cached_property
    def all_signatures(self) -> dict[str, Signature]:
        """The signature of every metric in any run, including the side metrics."""
        return {name: s for run in self.runs for name, s in run.signatures.items()}

    @cached_property
    def matrix_metrics(self) -> list[str]:
        """The columns whose scores come with a matrix of replies against references."""
        have = self.table.reindex(columns=["metric", "one_to_one"]).dropna().metric.unique()
        return [metric for metric in self.signatures if metric in have]

    def with_full_names(self, value: Any) -> Any:
        """Returns a copy of nested records in which each model's name includes its provider.

        A name in a file then does not depend on the other models in the report.
        """
        if isinstance(value, list):
            return [self.with_full_names(entry) for entry in value]
        if not isinstance(value, dict):
            return value
        named = {}
        for key, entry in value.items():
            if key in _OF_MODELS and isinstance(entry, str):
                named[key] = self.full_names.get(entry, entry)
            else:
                named[key] = self.with_full_names(entry)
        return named

    @property
    def post_count(self) -> int:
        """The number of distinct posts among the items. Several pairs may share one."""
        return len({item["post_id"] for item in self.items.values()})
