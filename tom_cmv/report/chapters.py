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
from tom_cmv.report.first_screen import FirstScreen
from tom_cmv.report.five_replies.analysis import ReplyAnalysis
from tom_cmv.report.sections.breakdowns import groups_of
from tom_cmv.report.sections.cautions import cautions, naming
from tom_cmv.report.sections.methods import HASH_SHOWN
from tom_cmv.report.sections.reader import reader
from tom_cmv.results.study_results import StudyResults
from tom_cmv.results.table import Study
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
    first_screen: FirstScreen
    cautions: list[Caution]
    terms: Terms  # The terms that the first screen uses.
    sections: list[Section]
    results: StudyResults

    @property
    def blocks(self) -> list[Block]:
        """The first screen's table and plot, and then the blocks of every section."""
        in_sections = (block for section in self.sections for block in section.blocks)
        return [self.first_screen.table, self.first_screen.plot, *in_sections]


def analysed(studies: Sequence[Study], options: Options, reporter: Reporter) -> list[Analysis]:
    """Returns an analysis of each study, after checking the options against the logs.

    An option that fits no log raises an error or gives a notice. Logs that cannot be reported
    together also give a notice.
    """
    analyses = [_ANALYSES[study.kind](study, options) for study in studies]
    used = {ratings.plan.id for analysis in analyses for ratings in analysis.ratings}
    if any(ratings.plan.id not in used for ratings in options.ratings):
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
    kinds = len({study.kind for study in studies})
    if len(studies) > kinds:
        reporter.notice(
            f"The logs fall into {len(studies)} groups that differ in corpus, task version or "
            "metric signatures. Each is reported by itself."
        )
    versions = {(s.kind, s.runs[0].task_version) for s in studies if s.runs[0].task_version}
    if len(versions) > kinds:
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
        groups_of(analysis)  # This raises an error if --by makes too many groups.
        if options.against is not None and not analysis.against:
            reporter.notice(
                f"{title_of(analysis, analyses)} has no row {options.against}, so there every two "
                "models are compared."
            )
    return analyses


def chapter_of(analysis: Analysis, analyses: Sequence[Analysis], reporter: Reporter) -> Chapter:
    """Builds a study's chapter, with each term explained where it first appears."""
    study = analysis.study
    first = analysis.first_screen
    sections = analysis.sections(reporter)
    sections.insert(-1, _without_text(study))  # The methods stay last.
    if analysis.options.quotes and study.with_text:
        sections.insert(0, reader(analysis, study.with_text, len(analyses)))
    unexplained = _meanings(analysis)
    terms = _new_terms([first.table], unexplained)
    for section in sections:
        new_terms = _new_terms(section.blocks, unexplained)
        if new_terms.meanings:
            section.blocks.insert(0, new_terms)
    title = title_of(analysis, analyses)
    warnings = list(cautions(analysis))
    return Chapter(title, first, warnings, terms, sections, analysis.results)


def _without_text(study: Study) -> Section:
    cells = [cell for cell, runs in study.cells.items() if not any(run.has_text for run in runs)]
    text = (
        "These rows come from a file of scores, which holds no text, so they are absent from the "
        "reference rows, the lengths and the examples"
    )
    return Section("What a file of scores lacks", [*naming(text, (cell.model for cell in cells))])


def title_of(analysis: Analysis, analyses: Sequence[Analysis]) -> str:
    """Returns a chapter's title: its task, corpus and size, and what sets it apart from others."""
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
    """Returns the values that can tell two studies of the same task apart."""
    return {
        "text": study.corpus["text_hash"][:HASH_SHOWN],
        "states": study.corpus["states_hash"][:HASH_SHOWN],
        "task version": study.runs[0].task_version,
        **{name: signature.settings_text for name, signature in study.signatures.items()},
    }


def _meanings(analysis: Analysis) -> dict[str, str]:
    conditions = {cell.condition for cell in analysis.study.cells}
    meanings = {name: f"the prompt {text}" for name, text in MEANINGS.items() if name in conditions}
    return {**meanings, **analysis.terms}


def _new_terms(blocks: Sequence[Block], unexplained: dict[str, str]) -> Terms:
    """Removes from `unexplained` the terms that these blocks use, and returns them."""
    text = " ".join(_texts(blocks))
    used = [term for term in unexplained if re.search(rf"\b{re.escape(term)}\b", text)]
    return Terms({term: unexplained.pop(term) for term in used})


def _texts(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield from (block.title, *block.header)
            yield from (cell for row in block.rows for cell in row[: block.labels])
        elif isinstance(block, str):
            yield block
