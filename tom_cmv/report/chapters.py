"""Puts a report together from its sections."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tom_cmv.choices import task as changed_view
from tom_cmv.logs.naming import shown_model
from tom_cmv.logs.records import Run
from tom_cmv.logs.studies import Study
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.ratings.collecting import Collection
from tom_cmv.report.cautions import cautions
from tom_cmv.report.document import Block, Caution, Section, Table, listed
from tom_cmv.report.measures import Measures, PairMeasures, measures_of
from tom_cmv.report.sections.accuracy import accuracy
from tom_cmv.report.sections.choosing import choosing
from tom_cmv.report.sections.completions import completions
from tom_cmv.report.sections.controls import controls
from tom_cmv.report.sections.described import described
from tom_cmv.report.sections.emotions import reply_emotions
from tom_cmv.report.sections.examples import examples
from tom_cmv.report.sections.gains import gains
from tom_cmv.report.sections.judge import model_judge
from tom_cmv.report.sections.methods import HASH_SHOWN, pair_methods, reply_methods
from tom_cmv.report.sections.models import model_comparisons, model_pairs
from tom_cmv.report.sections.overview import overview
from tom_cmv.report.sections.ratings import human_ratings
from tom_cmv.report.sections.reading import reading
from tom_cmv.report.sections.reciting import reciting
from tom_cmv.report.sections.reference_rows import reference_rows
from tom_cmv.report.sections.scores import headline, one_to_one
from tom_cmv.report.sections.texts import lengths_and_sentiment
from tom_cmv.report.sections.validity import metrics_against_ratings
from tom_cmv.report.stand_ins import Posts
from tom_cmv.report.terms import explained
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter

POSTS_ENCODED = 100


@dataclass(frozen=True)
class Options:
    full: bool = False
    ratings: Collection | None = None
    grader: str | None = None
    against: str | None = None
    quotes: bool = True
    quick: bool = False


@dataclass(frozen=True)
class Chapter:
    """One study's part of the report. Nothing is compared across chapters."""

    title: str
    cautions: list[Caution]
    sections: list[Section]  # The first is the first screen.
    runs: list[Run]

    @property
    def answers(self) -> list[str]:
        return self.sections[0].answers

    @property
    def summary(self) -> list[str]:
        return self.answers + [text for section in self.sections for text in section.summary]

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]


def check(studies: Sequence[Study], options: Options, reporter: Reporter) -> None:
    """Whether the options fit the logs, and the logs each other."""
    ratings = options.ratings
    if ratings and not any(_is_rated(study, ratings) for study in studies):
        raise TomCmvError(
            "The ratings are of replies from another corpus or template than these logs. Name the "
            "logs that the plan was made from."
        )
    graders = {s.grader for study in studies for s in study.signatures.values()}
    if options.grader and options.grader not in graders:
        reporter.notice(
            f"No log has same_point from {options.grader}, so --grader adds nothing. First run "
            f"`tom-cmv score LOGS --metrics same_point --grader {options.grader}`."
        )
    if len(studies) > len({study.kind for study in studies}):
        reporter.notice(
            f"The logs fall into {len(studies)} groups that differ in corpus, template, task "
            "version or metric signatures. Each is reported by itself."
        )
    if len({(s.kind, s.runs[0].task_version) for s in studies}) > len({s.kind for s in studies}):
        reporter.notice(
            "`tom-cmv score LOGS` brings older logs up to today's task version. A file of scores "
            "must then be written again from them."
        )
    models = list(dict.fromkeys(model for study in studies for model in study.models))
    if options.against is not None and not any(_model_named(s, options.against) for s in studies):
        raise TomCmvError(
            f"No row is {options.against}. Give --against one of: {'; '.join(models)}."
        )


def headlines(studies: Sequence[Study]) -> Iterator[tuple[str, Table]]:
    """Each chapter's title and table of scores, which take no model."""
    for study in studies:
        blocks = _scores(measures_of(study)).blocks
        yield _title(study, studies), next(block for block in blocks if isinstance(block, Table))


def chapters(studies: Sequence[Study], options: Options, reporter: Reporter) -> list[Chapter]:
    return [_chapter(study, studies, options, reporter) for study in studies]


def _chapter(
    study: Study, studies: Sequence[Study], options: Options, reporter: Reporter
) -> Chapter:
    measures = measures_of(study)
    against = options.against and _model_named(study, options.against)
    between_models = model_comparisons(measures, against)
    worth: list[Section]
    if isinstance(measures, PairMeasures):
        worth, details = [], [choosing(measures), pair_methods(study)]
    else:
        worth, details = _reply_sections(study, options, reporter)
    comparisons = [gains(measures), controls(measures), described(measures)]
    comparisons.append(model_pairs(measures, between_models))
    sections = [_scores(measures), *worth, *comparisons, *details]
    answers = [text for section in sections for text in section.answers]
    front = [overview(measures, between_models, against, answers)]
    if options.quotes and study.with_text:
        front.append(reading(study.with_text, measures.column_of(measures.lead), len(studies)))
    warnings = [*(caution for s in sections for caution in s.cautions), *cautions(study)]
    opening = [*front[0].answers, *(caution.text for caution in warnings)]
    sections = explained([*front, *sections], [cell.condition for cell in study.cells], opening)
    return Chapter(_title(study, studies), warnings, sections, study.runs)


def _scores(measures: Measures) -> Section:
    return accuracy(measures) if isinstance(measures, PairMeasures) else headline(measures.study)


def _model_named(study: Study, typed: str) -> str | None:
    """A row's whole label, or the name of a model that has only one row."""
    rows = {cell.model for cell in study.cells if cell.runs[0].model == shown_model(typed)}
    return typed if typed in study.models else rows.pop() if len(rows) == 1 else None


def _is_rated(study: Study, ratings: Collection) -> bool:
    return (
        study.corpus["text_hash"] == ratings.plan.corpus["text_hash"]
        and study.runs[0].template_hash == ratings.plan.template_hash
    )


def _reply_sections(
    whole: Study, options: Options, reporter: Reporter
) -> tuple[list[Section], list[Section]]:
    """Those that stand before the comparisons, and those that follow them."""
    checks = [completions(whole), reciting(whole)]
    if (study := whole.with_text) is None:
        return [], [*checks, reply_methods(whole, 0)]
    ratings = options.ratings if options.ratings and _is_rated(study, options.ratings) else None
    posts = _posts_to_encode(study, None if options.full else POSTS_ENCODED)
    metrics = [m for m in study.matrix_metrics if not (options.quick and _needs_model(study, m))]
    worth = [reference_rows(study, metrics, posts, options.grader, reporter)]
    if options.quick:
        worth.append(_left_out(study, metrics))
    return worth, [
        *([human_ratings(ratings), metrics_against_ratings(study, ratings)] if ratings else []),
        model_judge(study, ratings),
        one_to_one(study),
        *checks,
        lengths_and_sentiment(study),
        *([] if options.quick else [reply_emotions(study, posts, reporter)]),
        *([examples(study)] if options.quotes else []),
        reply_methods(whole, len(posts) if metrics else 0),
    ]


def _needs_model(study: Study, column: str) -> bool:
    signature = study.signatures[column]
    return bool(signature.grader or signature.get("model"))


def _left_out(study: Study, with_reference_rows: Sequence[str]) -> Section:
    metrics = [metric for metric in study.matrix_metrics if metric not in with_reference_rows]
    parts = [f"the reference rows for {listed(metrics)}"] if metrics else []
    if any(post["sentiment"] for post in study.posts.values()):
        parts.append("the replies' emotions")
    graded = any(study.signatures[metric].grader for metric in metrics)
    text = (
        f"--quick left out what needs a model: {'; '.join(parts)}. For those, report without "
        f"it{', and with --grader' * graded}."
    )
    return Section("Left out", [], answers=[text] if parts else [])


def _posts_to_encode(study: Study, limit: int | None) -> Posts:
    """Seeded, and first those that most runs have, so that the models stand on the same posts."""
    runs_with = Counter(key for run in study.runs for key in run.posts)
    chosen = sorted(seeded_order(study.posts, "encoded"), key=lambda key: -runs_with[key])[:limit]
    return {key: study.posts[key] for key in sorted(chosen)}


def _title(study: Study, studies: Sequence[Study]) -> str:
    label = " (model-written)" if study.corpus["model_written"] else ""
    identity, others = _identity(study), [_identity(s) for s in studies if s.kind == study.kind]
    apart = [
        f"{key} {value}"
        for key, value in identity.items()
        if any(other.get(key, value) != value for other in others)
    ]
    task, unit = (
        ("Which reply changed the view? ", "pair")
        if study.kind == changed_view.KIND
        else ("Five replies. ", "post")
    )
    posts = f"{len(study.posts):,} {unit}{'s' * (len(study.posts) != 1)}"
    return f"{task}Corpus: {study.corpus['name']}{label}, {listed([posts, *apart])}"


def _identity(study: Study) -> dict[str, str]:
    return {
        "text": study.corpus["text_hash"][:HASH_SHOWN],
        "states": study.corpus["states_hash"][:HASH_SHOWN],
        "template": study.runs[0].template_hash[:HASH_SHOWN],
        "task version": study.runs[0].task_version,
        **{name: signature.settings_text for name, signature in study.signatures.items()},
    }
