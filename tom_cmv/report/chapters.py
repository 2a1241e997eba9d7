"""Puts a report together from its sections."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.prompts.conditions import MEANINGS
from tom_cmv.prompts.kind import Kind
from tom_cmv.report.analysis import Analysis, Options
from tom_cmv.report.blocks import Block, Caution, Section, Table, Terms
from tom_cmv.report.changed_view.analysis import ChoiceAnalysis
from tom_cmv.report.five_replies.analysis import ReplyAnalysis
from tom_cmv.report.sections.breakdowns import groups_of
from tom_cmv.report.sections.methods import HASH_SHOWN
from tom_cmv.report.sections.overview import cautions, overview, without_text
from tom_cmv.report.sections.reader import reader
from tom_cmv.results.table import Cell, Study
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import counted, listed

_ANALYSES: dict[Kind, Callable[[Study, Options], Analysis]] = {
    FIVE_REPLIES: ReplyAnalysis,
    CHANGED_VIEW: ChoiceAnalysis,
}


class Chapter(NamedTuple):
    """One study's part of the report. Nothing is compared across chapters."""

    title: str
    cautions: list[Caution]
    sections: list[Section]  # The first is the first screen.
    study: Study

    @property
    def answers(self) -> list[str]:
        return self.sections[0].answers

    @property
    def summary(self) -> list[str]:
        return self.answers + [text for section in self.sections for text in section.summary]

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]


def analysed(studies: Sequence[Study], options: Options, reporter: Reporter) -> list[Analysis]:
    """It checks that the options fit the logs, and the logs each other."""
    analyses = [_ANALYSES[study.kind](study, options) for study in studies]
    if options.ratings and not any(analysis.ratings for analysis in analyses):
        raise TomCmvError(
            "The ratings are of replies from another corpus or template than these logs. Name the "
            "logs that the plan was made from."
        )
    graders = {s.grader for study in studies for s in study.signatures.values()}
    if options.grader and options.grader_name not in graders:
        reporter.notice(
            f"No log has same_point from {options.grader}, so --grader adds nothing. First run "
            f"`tom-cmv score LOGS --grader {options.grader}`."
        )
    if len(studies) > (kinds := len({study.kind for study in studies})):
        reporter.notice(
            f"The logs fall into {len(studies)} groups that differ in corpus, template, task "
            "version or metric signatures. Each is reported by itself."
        )
    if len({(s.kind, s.runs[0].task_version) for s in studies if s.runs[0].task_version}) > kinds:
        reporter.notice(
            "`tom-cmv score LOGS` brings older logs up to today's task version. A file of scores "
            "must then be written again from them."
        )
    if options.against is not None and not any(analysis.against for analysis in analyses):
        models = dict.fromkeys(model for study in studies for model in study.models)
        raise TomCmvError(
            f"No row is {options.against}. Give --against one of: {'; '.join(models)}."
        )
    for analysis in analyses:
        groups_of(analysis)  # It refuses too many.
        if options.against is not None and not analysis.against:
            reporter.notice(
                f"{title_of(analysis, analyses)} has no row {options.against}, so there every two "
                "models are compared."
            )
    return analyses


def chapter_of(analysis: Analysis, analyses: Sequence[Analysis], reporter: Reporter) -> Chapter:
    study, sections = analysis.study, [analysis.headline(), *analysis.sections(reporter)]
    for row in sections[0].data["scores"]:
        ranks = analysis.ranking_of(row["condition"], row["metric"]).ranks
        row["rank"] = ranks.get(Cell(row["model"], row["condition"]))
    sections.insert(-1, without_text(analysis))
    front = [overview(analysis, sections)]
    if analysis.options.quotes and study.with_text:
        front.append(reader(analysis, study.with_text, len(analyses)))
    warnings = [*(caution for s in sections for caution in s.cautions), *cautions(analysis)]
    _explain(analysis, [*front, *sections], [*front[0].answers, *(c.text for c in warnings)])
    return Chapter(title_of(analysis, analyses), warnings, [*front, *sections], study)


def title_of(analysis: Analysis, analyses: Sequence[Analysis]) -> str:
    study = analysis.study
    others = [_identity(other.study) for other in analyses if other.kind is study.kind]
    apart = [
        f"{key} {value}"
        for key, value in _identity(study).items()
        if any(other.get(key, value) != value for other in others)
    ]
    label = " (model-written)" if study.corpus["model_written"] else ""
    size = counted(len(study.items), study.kind.unit)
    return f"{analysis.title} Corpus: {study.corpus['name']}{label}, {listed([size, *apart])}"


def _identity(study: Study) -> dict[str, str]:
    return {
        "text": study.corpus["text_hash"][:HASH_SHOWN],
        "states": study.corpus["states_hash"][:HASH_SHOWN],
        "template": study.runs[0].template_hash[:HASH_SHOWN],
        "task version": study.runs[0].task_version,
        **{name: signature.settings_text for name, signature in study.signatures.items()},
    }


def _explain(analysis: Analysis, sections: Sequence[Section], opening: Sequence[str]) -> None:
    """Adds each term's meaning to the section where it first appears."""
    conditions = {cell.condition for cell in analysis.study.cells}
    waiting = {name: f"the prompt {text}" for name, text in MEANINGS.items() if name in conditions}
    waiting |= {
        "Reading gain": "baseline, less the same run with the post withheld",
        **analysis.terms,
    }
    for section in sections:
        is_first = section is sections[0]
        text = " ".join([*_texts(section), *(opening if is_first else ())])
        if new := [term for term in waiting if re.search(rf"\b{re.escape(term)}\b", text)]:
            # The first screen leads with its figures.
            place = len(section.blocks) if is_first else 0
            section.blocks.insert(place, Terms({term: waiting.pop(term) for term in new}))


def _texts(section: Section) -> Iterator[str]:
    for block in section.blocks:
        if isinstance(block, Table):
            yield from (block.title, *block.header)
            yield from (cell for row in block.rows for cell in row[: block.labels])
        elif isinstance(block, str):
            yield block
