"""All the means and tests of one study, and their rows in results.csv and comparisons.csv."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.results import comparisons, reading_gain
from tom_cmv.results.comparisons import Comparison
from tom_cmv.results.completions import Checks, checks_of
from tom_cmv.results.counting_rules import rule_means
from tom_cmv.results.figures import Figures, Grid
from tom_cmv.results.table import Cell

Record = dict[str, Any]


class StudyResults:
    """The means, checks and paired tests of one study, each computed on first use.

    If `against` names a model, the others are tested against that one alone.
    """

    def __init__(self, figures: Figures, against: str | None = None) -> None:
        self.figures = figures
        self.study = figures.study
        self._against = against

    @property
    def stands_beside_paper(self) -> bool:
        """Whether the scores may be shown beside the paper's.

        Those of invented threads never are, since they mean nothing.
        """
        return self.study.kind is FIVE_REPLIES and not self.study.corpus["model_written"]

    @cached_property
    def arms(self) -> list[reading_gain.Arms]:
        """The scores with the post and without, from which the reading gains are computed."""
        return reading_gain.arms_of(self.figures)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Every paired test of the study, corrected within its family."""
        return [
            *reading_gain.reading_gains(self.figures, self.arms),
            *reading_gain.gains_between_models(self.figures, self.arms, self._against),
            *comparisons.between_conditions(self.figures),
            *comparisons.between_models(self.figures, self._against),
            *comparisons.against_chance(self.figures),
        ]

    def of_kind(self, kind: str) -> list[Comparison]:
        """Returns the comparisons of one kind, such as "models" or "chance"."""
        return [comparison for comparison in self.comparisons if comparison.kind == kind]

    @cached_property
    def checks(self) -> dict[Cell, Checks]:
        """Each cell's counts of completions and tokens, and its shares of faulty answers."""
        return checks_of(self.figures)

    @cached_property
    def rules(self) -> Grid:
        """The scores of the rules that only count words. Only changed_view has any."""
        return {} if self.study.kind is FIVE_REPLIES else rule_means(self.figures)

    @cached_property
    def one_to_one(self) -> Grid:
        """The scores when each human reply can be matched only once."""
        return self.figures.estimates(self.study.values("one_to_one"), self.study.matrix_metrics)

    @cached_property
    def answered_only(self) -> Grid:
        """The scores without the completions that have no reply."""
        if self.study.kind is not FIVE_REPLIES:
            return {}
        answered = self.study.table[self.study.table.answer_code != "0"]
        return self.figures.estimates(self.study.values(rows=answered))

    @cached_property
    def score_records(self) -> list[Record]:
        """A record for each model, condition and metric, with its mean and rank."""
        records = self.figures.records(self.figures.means)
        for record in records:
            ranks = self.figures.ranks(record["condition"], record["metric"])
            record["rank"] = ranks.get(Cell(record["model"], record["condition"]))
        return records

    def comparison_record(self, test: Comparison) -> Record:
        """Returns a test as a record: what was compared, and the result."""
        return {
            "kind": test.kind,
            **test.cell._asdict(),
            "against_model": test.against.model,
            "against_condition": test.against.condition,
            "metric": test.metric,
            **self.figures.record(test.gap),
            **test.details,
        }

    def mean_rows(self) -> Iterator[Record]:
        """Yields the rows of results.csv."""
        study = self.study
        for record in (*self.score_records, *self.figures.records(self.rules)):
            cell = Cell(record["model"], record["condition"])
            metric = record["metric"]
            one_to_one = self.one_to_one.get(cell, {}).get(metric)
            answered_only = self.answered_only.get(cell, {}).get(metric)
            run = study.cells[cell][0] if cell in study.cells else None
            corpus = run.corpus if run else study.corpus
            yield study.with_full_names(
                {
                    **record,
                    "rank": record.get("rank"),
                    "one_to_one": one_to_one.mean if one_to_one else None,
                    "answered_only": answered_only.mean if answered_only else None,
                    **self.checks.get(cell, {}),
                    "corpus": corpus["name"],
                    **{key: corpus[key] for key in ("model_written", "text_hash", "states_hash")},
                    "template_hash": run.template_hash if run else study.template_hash,
                    "signature": str(study.signatures[self.figures.column_of(metric)]),
                    "kind": study.kind.name,
                }
            )

    def comparison_row(self, test: Comparison) -> Record:
        """Returns the test's row of comparisons.csv."""
        row: Record = {}
        for key, value in self.comparison_record(test).items():
            if key == "t_ci":
                row["t_ci_low"], row["t_ci_high"] = value or (None, None)
            else:
                row[key] = value
        return dict(self.study.with_full_names(row))
