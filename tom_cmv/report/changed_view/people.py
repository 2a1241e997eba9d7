"""Turns people's choices into runs like a model's, and reports how far the raters agree."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from tom_cmv.pair_choice.answers import pair_score
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.pair_choice.scorers import SIGNATURE
from tom_cmv.pair_choice.weights import add_missing_weights
from tom_cmv.ratings.agreement import INTERVALS, MEANINGS, agreement
from tom_cmv.ratings.collecting import Collection
from tom_cmv.ratings.plan import PEOPLE, PLAN_FILE, ChoicePlan
from tom_cmv.report.blocks import ABSENT, Quotable, Section, Table, Terms, coefficient
from tom_cmv.results.table import Cell, Run, Study, table_of

_ONE_ANSWER = "lack_of_a_second_answer"  # The cause given for a pair with only one answer.
THESE_RATERS = (
    "The intervals and tests for people hold for these raters only: they allow for other pairs, "
    "and not for other raters."
)
_METHOD = (
    "People were shown one pair from each post. Under each condition, a pair went to two raters "
    "in opposite orders and scored the mean of the two; with one answer it was unscored. Nobody "
    f"saw a post twice. {THESE_RATERS}"
)
_NOTE = (
    "Two raters agree if they chose the same reply. They saw opposite orders, so for people "
    f"“Same letter twice” is the share of pairs on which they disagreed. {INTERVALS}"
)


def runs_of(plan: ChoicePlan, collection: Collection, folder: Path) -> list[Run]:
    """Turns people's choices into runs, one for each condition in which a pair has both answers.

    The runs name no rater.
    """
    given: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(lambda: ["", ""]))
    for rating in collection.ratings:
        item = plan.items[rating.item]
        given[item.condition][item.pair_id][item.number - 1] = plan.scale.typed(rating.value)
    path = folder / PLAN_FILE
    add_missing_weights(plan.pairs, plan.corpus["text_hash"])
    return [
        Run(
            path=str(path),
            modified=path.stat().st_mtime,
            kind=CHANGED_VIEW.name,
            model=PEOPLE,
            settings={"study": plan.name},
            condition=condition,
            definition={},
            template_hash="",
            task_version="",
            corpus=plan.corpus,
            created=path.stat().st_mtime,
            versions={"tom-cmv": plan.package_version},
            items={key: plan.pairs[key] for key in letters},
            table=table_of(_row(key, plan.pairs[key], both) for key, both in letters.items()),
        )
        for condition, letters in given.items()
        if any(all(both) for both in letters.values())
    ]


def _row(key: str, pair: dict[str, Any], letters: list[str]) -> dict[str, Any]:
    row = {"item": key, "outputs": letters, "answer_code": "".join(one or "x" for one in letters)}
    if not all(letters):
        return row | {"no_answer": _ONE_ANSWER}
    score = {"metric": SIGNATURE.column, "signature": str(SIGNATURE)}
    return {**row, **score, "value": pair_score(pair, letters)}


def cells_of_people(study: Study) -> list[Cell]:
    """Returns the cells whose answers come from people rather than from a model."""
    return [cell for cell, runs in study.cells.items() if runs[0].model == PEOPLE]


def people_section(study: Study) -> Section:
    """Returns the section on how far the raters agree, which is empty if the study has no people.

    It needs only the chosen letters, so it also works from a file of scores.
    """
    rows, records = [], []
    for cell in cells_of_people(study):
        both = study.answers[cell].query("no_answer == ''")
        # One reply is A in the first order and B in the second.
        choices = zip(both.item, both.answer_code, strict=True)
        agreed = agreement([(key, said[0] == "A", said[1] == "B") for key, said in choices])
        name = study.cells[cell][0].settings.get("study", ABSENT)
        rows.append([*cell, str(name), *agreed.figures, coefficient(agreed.alpha)])
        figures = asdict(agreed)
        pairs = figures.pop("replies")
        records.append({**cell._asdict(), "study": name, "pairs": pairs, **figures})
    if not rows:
        return Section("")
    header = ["Row", "Condition", "Study", "Pairs", "Cohen's kappa", "Overlap"]
    table = Table("Agreement between raters", [*header, "Krippendorff's alpha"], rows, _NOTE, 3)
    return Section("The people", [Terms(MEANINGS), table, Quotable(_METHOD)], {"people": records})


def raters_table(plan: ChoicePlan, collection: Collection) -> Table:
    """Returns a table of each rater's accuracy under each condition.

    It names the raters, so it is for the researcher alone and goes into no report.
    """
    marks = defaultdict(list)
    for rater, index, value, _ in collection.ratings:
        item = plan.items[index]
        marks[rater, item.condition].append(plan.scale.typed(value) == item.right_letter)
    rows = [
        [*key, f"{len(right):,}", f"{fmean(right):.3f}"] for key, right in sorted(marks.items())
    ]
    return Table("Each rater, for you alone", ["Rater", "Condition", "Answers", "Accuracy"], rows)
