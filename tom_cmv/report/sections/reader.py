"""Any item, whole, with every model's answers: the data of the page's reader."""

import math
from collections import Counter, defaultdict
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from tom_cmv.calls.outcome import cause_text
from tom_cmv.prompts.conditions import STATES, in_table_order
from tom_cmv.prompts.kind import Item
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Reader, Section
from tom_cmv.results.kinds import metrics_of
from tom_cmv.results.table import Study, details_of
from tom_cmv.states.intent import OUT_OF_SCOPE
from tom_cmv.support.markdown import rendered

PAGE_MEGABYTES = 10  # The readers of one page hold this much text between them.


def sampled_items(study: Study, seed: str) -> list[str]:
    """Returns all item ids in a seeded order, starting with those that the most runs have.

    A sample taken from the start therefore shows the models on the same items.
    """
    runs_with = Counter(key for run in study.runs for key in run.items)
    return sorted(seeded_order(study.items, seed), key=lambda key: -runs_with[key])


def reader(analysis: Analysis, with_text: Study, readers_on_page: int) -> Section:
    """Returns the section in which any item can be read with every row's answers and scores.

    It holds only items that have text, and a sample of them if they exceed its share of the page.
    """
    study = analysis.study
    rows = defaultdict(list)
    for row in study.table.itertuples():
        rows[row.item].append(row)
    items: list[dict[str, Any]] = []
    room = PAGE_MEGABYTES * 1e6 / readers_on_page
    for key in sampled_items(with_text, "reader"):
        entry = {"id": key, **_entry(analysis, study.items[key], rows[key])}
        room -= len(htmlsafe_json_dumps([entry]))
        if room < 0 and items:
            break
        items.append(entry)
    lead = analysis.column_of(analysis.lead)
    data = {
        "unit": study.kind.unit,
        "chance": dict.fromkeys(metrics_of(study.kind), analysis.scoring.chance),
        "condition": in_table_order(cell.condition for cell in with_text.cells)[0],
        "cells": [cell._asdict() for cell in study.cells],
        "metrics": sorted(study.signatures, key=lambda metric: metric != lead),
        "posts": sorted(items, key=lambda item: (item["title"], item["id"])),
    }
    section = Section(f"Read any {study.kind.unit}", [Reader(data)])
    if len(items) < len(with_text.items):
        section.blocks.insert(
            0,
            f"This page holds a seeded sample of {len(items):,} of the {len(with_text.items):,} "
            f"{study.kind.unit}s, since it keeps to {PAGE_MEGABYTES} MB of text. To read the "
            "others, report on fewer logs, or use `inspect view`.",
        )
    return section


def _entry(analysis: Analysis, item: Item, rows: list[Any]) -> dict[str, Any]:
    """Returns an item's texts and states, and its answer and scores for each cell and epoch."""
    answers: dict[tuple[int, int], dict[str, Any]] = {}
    for row in rows:
        if (row.cell, row.epoch) not in answers:
            answers[row.cell, row.epoch] = {
                "cell": row.cell,
                "epoch": row.epoch,
                "stopped": row.no_answer and cause_text(row.no_answer),
                "block": row.block,
                "hasText": row.has_text,
                "lines": analysis.shown_answer(item, row),
                "scores": {},
            }
        if signature := analysis.study.signatures.get(row.metric):
            answers[row.cell, row.epoch]["scores"][row.metric] = _score(row, bool(signature.grader))
    texts = analysis.shown_item(item)
    return {
        "title": item["title"],
        "body": rendered(item["body"]),
        "texts": [(heading, [*map(rendered, texts[heading])]) for heading in texts],
        "states": [(s, item[s]) for s in STATES if item.get(s) and item[s] != OUT_OF_SCOPE],
        "answers": list(answers.values()),
    }


def _score(row: Any, is_graded: bool) -> list[Any]:
    """Returns a row's score, and for each reply its score, its human matches and the reason."""
    details = details_of(row)
    lines: list[Any] = [[verdict, [], ""] for verdict in details.get("verdicts", [])]
    for number, scores in enumerate(details.get("matrix", [])):
        reasons = details["reasons"][number] if "reasons" in details else []
        matched = {human: reason for human, reason in enumerate(reasons, 1) if reason is not None}
        humans = list(matched) if is_graded else [scores.index(max(scores)) + 1]
        lines.append([round(max(scores), 3), humans, "; ".join(dict.fromkeys(matched.values()))])
    return [None if math.isnan(row.value) else round(row.value, 4), lines]
