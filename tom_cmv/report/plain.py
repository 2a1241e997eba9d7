"""The report that any kind of task gets. A kind subclasses it to add sections of its own."""

from tom_cmv.prompts.conditions import CONTRASTS, CONTROLS
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Section
from tom_cmv.report.sections import breakdowns, comparisons
from tom_cmv.report.sections.answers import answers_section
from tom_cmv.report.sections.methods import methods
from tom_cmv.report.sections.reading_gain import reading_gain
from tom_cmv.support.progress import Reporter


class PlainAnalysis(Analysis):
    scores_title = "Scores"

    def headline(self) -> Section:
        means, axis = self.means(self.scores), "Mean score, with its 95% interval"
        if any(cell.condition in CONTROLS for cell in self.study.cells):
            axis += ". Squares are controls."
        description = "The scores of each model and condition"
        table = means.table(self.scores_title, " ".join([self.margins, *self.caveats()]))
        plot = means.plot("scores", description, axis, lambda _, condition: condition in CONTROLS)
        return Section("Scores of every condition", [table, plot], {"scores": means.records()})

    def sections(self, reporter: Reporter) -> list[Section]:
        answers = answers_section(self.study, "Answers", "Every epoch counts.", {}, {})
        asked = methods(self, "", "about each", [])
        return [*self.comparisons().values(), answers, asked]

    def comparisons(self) -> dict[str, Section]:
        return {
            "reading": reading_gain(self),
            "baseline": comparisons.gains(self),
            **{declared.family: comparisons.contrast(self, declared) for declared in CONTRASTS},
            "placebo": comparisons.placebo_labels(self.study),
            "models": comparisons.models(self),
            "curves": breakdowns.curves(self),
            "groups": breakdowns.by_group(self),
        }

    def caveats(self) -> list[str]:
        return []
