"""The report's sections for five replies."""

from collections.abc import Iterator
from functools import cached_property
from importlib.metadata import version
from typing import Any, ClassVar

from tom_cmv.five_replies.catalogue import GRADED, caveat_of
from tom_cmv.five_replies.checks import FIVE_REPLIES_AT_LEAST
from tom_cmv.metrics.catalogue import METRICS
from tom_cmv.prompts.conditions import CONTROLS
from tom_cmv.prompts.kind import Item
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Block, Caution, Section, Table
from tom_cmv.report.first_screen import FirstScreen
from tom_cmv.report.five_replies import (
    checks,
    emotions,
    finding,
    judge,
    paper,
    ratings,
    reference_rows,
    self_inferred,
    texts,
    validity,
)
from tom_cmv.report.five_replies.first_screen import first_screen
from tom_cmv.report.sections.cautions import naming
from tom_cmv.report.sections.differences import comparing_sections
from tom_cmv.report.sections.methods import methods
from tom_cmv.report.sections.reader import sampled_items
from tom_cmv.results.completions import Checks
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import listed

POSTS_ENCODED = 100
EMPTY_AT_MOST = 0.01  # A change of this share moves a score by less than a point.
_EMPTY = "Empty answers score 0, so a gain may come from fewer of them"
_RECITING = "Repeats the human replies word for word, so has probably seen them"


class ReplyAnalysis(Analysis):
    """The analysis of a study in which models write five replies to a post."""

    title = "Five replies."
    terms: ClassVar = {
        **{name: metric.meaning for name, metric in METRICS.items() if metric.meaning},
        **{name: metric.meaning for name, metric in GRADED.items() if metric.meaning},
        "a stock rebuttal": "one fixed, empty objection, written around the post's title",
        "the pasted post": "the post itself, given as the reply",
        "another post's replies": "the human replies to a different post",
        "max-mapped": "each reply takes its best score against the five human replies",
    }

    @cached_property
    def first_screen(self) -> FirstScreen:
        return first_screen(self.results, self.against)

    @cached_property
    def _recited(self) -> list[dict[str, Any]]:
        return checks.recited(self.study)

    def lacks_answers(self, checks: Checks) -> bool:
        return bool(checks["five_replies"] < FIVE_REPLIES_AT_LEAST)

    def cautions(self) -> Iterator[Caution]:
        of_cells = self.results.checks.values()
        yield from naming(_EMPTY, (c["model"] for c in of_cells if c["no_replies"] > EMPTY_AT_MOST))
        yield from naming(_RECITING, (r["model"] for r in self._recited if r["is_common"]))

    def _scores(self) -> Section:
        means = self.drawn(self.means)
        axis = "Mean score, with its 95% confidence interval"
        if any(cell.condition in CONTROLS for cell in self.study.cells):
            axis += ". Squares are controls."
        description = "The scores of each model and condition"
        table = means.table("Scores, max-mapped", " ".join([self.margins, *self.caveats()]))
        plot = means.plot("scores", description, axis, lambda _, condition: condition in CONTROLS)
        section = Section("Scores of every condition", [table, plot])
        if self.results.stands_beside_paper:
            section.blocks.insert(1, paper.scores_table())
        return section

    def sections(self, reporter: Reporter) -> list[Section]:
        compared = comparing_sections(self)
        if self.results.stands_beside_paper:
            finding.add_to(compared["baseline"], self)
            if compared["models"].blocks:
                compared["models"].blocks.append(paper.p_values_table())
        sections = list(compared.values())
        answers = [checks.completions(self), checks.reciting(self, self._recited)]
        study = self.study.with_text
        if study is None:
            return [self._scores(), *sections, *answers, self._methods(0)]
        logs = self if study is self.study else ReplyAnalysis(study, self.options)
        posts = sampled_items(study, "encoded")
        if not self.options.full:
            posts = posts[:POSTS_ENCODED]
        worth = reference_rows.reference_rows(logs, sorted(posts), reporter)
        for number, rated in enumerate(logs.ratings, 1):
            of_plan = [ratings.human_ratings(rated), validity.against_ratings(study, rated)]
            sections += [
                _of_plan(section, number) if number > 1 else section for section in of_plan
            ]
        ordered = [
            self._scores(),
            worth,
            *sections,
            self_inferred.agreement(study),
            judge.model_judge(logs),
            checks.one_to_one(self),
            *answers,
            texts.lengths_and_sentiment(study),
        ]
        if self.options.emotions:
            ordered.append(emotions.emotions(study, sorted(posts), reporter))
        if self.options.quotes:
            ordered.append(texts.examples(logs))
        ordered.append(self._methods(len(posts) if worth.blocks else 0))
        return ordered

    def shown_item(self, item: Item) -> dict[str, list[str]]:
        return {"The five human replies": item["references"]}

    def caveats(self) -> list[str]:
        """Returns the caveat of each of the study's metrics that has one."""
        metrics = dict.fromkeys(signature.metric for signature in self.study.signatures.values())
        return [*filter(None, map(caveat_of, metrics))]

    def _methods(self, posts_encoded: int) -> Section:
        contents = ", each with its five best replies"
        question = "for five replies in one call"
        return methods(self, contents, question, self._scoring(posts_encoded))

    def _scoring(self, posts_encoded: int) -> Iterator[str]:
        yield (
            "Each reply took its best score against the human replies, and a post the mean of "
            "these; a completion with no reply scored 0, and a post that the model never got to "
            "answer was left out."
        )
        yield f"The metrics were {listed(map(str, self.study.signatures.values()))}."
        yield from self.caveats()
        if posts_encoded:
            yield f"Reference rows used {posts_encoded:,} posts."
        ours = [name for name in CONTROLS if any(c.condition == name for c in self.study.cells)]
        ablations = f" and adding ablations ({listed(ours)})" if ours else ""
        yield (
            f"The analysis was made with tom-cmv {version('tom-cmv')}. We differ from the paper in "
            "the corpus, which it did not publish; in the prompts' wording; in the classifiers' "
            "weights; in cutting posters' later edits; in giving intent as key phrases; and in "
            "correcting for many tests"
            f"{ablations}. It names no "
            "settings for its metrics, and its ROUGE-L and MoverScore are on another scale, so "
            "absolute scores cannot be compared with its tables."
        )


def _of_plan(section: Section, number: int) -> Section:
    """Numbers a further rating plan's section. Plans are not pooled, since scales may differ."""
    blocks: list[Block] = []
    for block in section.blocks:
        if not isinstance(block, Table):
            blocks.append(block)
        elif not block.from_paper:  # The first plan's section already shows the paper's tables.
            blocks.append(block._replace(title=f"{block.title} (plan {number})"))
    data = {f"{key}_{number}": value for key, value in section.data.items()}
    return Section(f"{section.title} (plan {number})", blocks, data)
