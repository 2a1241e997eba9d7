"""Each metric's agreement with people's labels of stance and of the same point, in ArgKP."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from scipy import stats

from tom_cmv.five_replies.catalogue import GRADED
from tom_cmv.five_replies.completion import Discussion, PostText
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.ratings.resampling import grouped, share_of
from tom_cmv.report.blocks import Table
from tom_cmv.statistics import estimate
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from validity_shared import (
    REPLIES_A_CASE,
    MatrixRows,
    Pack,
    Scorers,
    check_known,
    matrix_rows,
    packed,
    read_records,
    shown,
)

CREDIT = "People's labels, from ArgKP (Bar-Haim et al., 2020; CDLA-Sharing-1.0)."
SAMPLED_LABELS = 200
STANCE_DRAWS = 3  # Each side of a topic gets this many sets of references.
REFERENCES = 5
OPPOSITE = {"1": "-1", "-1": "1"}


class Side(NamedTuple):
    topic: str
    stance: str

    def opposed_post(self) -> PostText:
        """Makes up a post that this side argues against.

        A grader matches only replies that argue against the poster.
        """
        if self.stance == "-1":
            return PostText(f"CMV: {self.topic}", f'I agree with the statement "{self.topic}".')
        return PostText(
            f"CMV: It is not true that {self.topic[0].lower()}{self.topic[1:]}",
            f'I disagree with the statement "{self.topic}".',
        )


class Label(NamedTuple):
    side: Side
    reply: str  # This is its id in a pack.
    is_yes: bool
    column: int | None = None  # Without one, the label is about the best of the references.
    draw: int = 0


class Check:
    def __init__(self, name: str, labels: Sequence[Label], packs: Sequence[Pack]) -> None:
        self.name, self.labels, self.packs = name, labels, packs
        # Two tables read one check, and a call that failed must not be paid for again.
        self._rows: dict[str, MatrixRows] = {}

    def scores(self, metric: str, scorers: Scorers, reporter: Reporter) -> dict[Label, float]:
        if metric not in self._rows:
            stage = f"argkp {self.name}, {metric}"
            self._rows[metric] = matrix_rows(scorers[metric], self.packs, reporter, stage)
        return {
            label: max(row) if label.column is None else row[label.column]
            for label in self.labels
            if (row := self._rows[metric].get(label.reply))
        }


class SamePointPrompt:
    """How often the grader agrees with people on whether an argument makes a key point."""

    def __init__(self, data: Path) -> None:
        self.folder = data / "argkp"
        self.arguments = self._texts_by_side("arguments", "arg_id", "argument")
        self._key_points = self._texts_by_side("key_points", "key_point_id", "key_point")
        self.labels = self._labels()
        drawn = [*self._drawn(is_yes=True), *self._drawn(is_yes=False)]
        self.sample = self.check_of("sample", drawn)
        self.graded_packs = self.sample.packs

    def check_of(self, name: str, labels: Sequence[Label]) -> Check:
        """Builds a check that scores the labelled arguments against their side's key points.

        Only labelled pairs are read from the matrix, since a pair with no label may still match.
        """
        packs = []
        for side, key_points in self._key_points.items():
            packs += packed(
                {a.reply: self.arguments[side][a.reply] for a in labels if a.side == side},
                Discussion([], [*key_points.values()], side.opposed_post()),
            )
        return Check(name, labels, packs)

    def tables(self, scorers: Scorers, reporter: Reporter) -> Iterator[Table]:
        scores = self.sample.scores("same_point", scorers, reporter)
        call_of = {key: str(n) for n, pack in enumerate(self.sample.packs) for key in pack.ids}
        rows = []
        for name, kinds in {
            "all": (True, False),
            "matches": (True,),
            "non-matches": (False,),
        }.items():
            asked = [label for label in self.sample.labels if label.is_yes in kinds]
            hits = [(call_of[a.reply], float(scores[a] == a.is_yes)) for a in asked if a in scores]
            share = share_of(grouped(hits))
            counts = (len(asked), len(asked) - len(hits), sum(hit for _, hit in hits))
            rows.append([name, *(f"{n:.0f}" for n in counts), shown(share.value, share.ci, ".1%")])
        yield Table(
            f"The same_point prompt on {SAMPLED_LABELS} of ArgKP's labels",
            ["Labels", "Asked", "Unscored", "Right", "Accuracy"],
            rows,
            "Accuracy is over the scored labels. A non-match is of the same topic and side. The "
            f"95% intervals resample the {len(self.sample.packs)} calls. {CREDIT}",
            labels=1,
        )

    def _read(self, name: str, *fields: str) -> list[dict[str, Any]]:
        paths = (self.folder / f"{name}_{split}.csv" for split in ("dev", "test"))
        return [record for path in paths for record in read_records(path, *fields)]

    def _texts_by_side(self, name: str, key: str, text: str) -> dict[Side, dict[str, str]]:
        records = self._read(name, key, text, "topic", "stance")
        check_known((record["stance"] for record in records), OPPOSITE, "stance", self.folder)
        texts: dict[Side, dict[str, str]] = defaultdict(dict)
        for record in records:
            texts[Side(record["topic"], record["stance"])][record[key]] = record[text]
        return texts

    def _labels(self) -> list[Label]:
        records = self._read("labels", "arg_id", "key_point_id", "label")
        cells = {
            f"{argument} {key_point}": (side, column)
            for side, key_points in self._key_points.items()
            for column, key_point in enumerate(key_points)
            for argument in self.arguments[side]
        }
        pairs = {f"{record['arg_id']} {record['key_point_id']}": record for record in records}
        check_known(pairs, cells, "pair", self.folder)
        check_known((record["label"] for record in records), "01", "label", self.folder)
        return [
            Label(
                cells[pair][0], pairs[pair]["arg_id"], pairs[pair]["label"] == "1", cells[pair][1]
            )
            for pair in seeded_order(pairs)
        ]

    def _drawn(self, is_yes: bool) -> list[Label]:
        labels = [label for label in self.labels if label.is_yes == is_yes]
        if len(labels) < SAMPLED_LABELS // 2:
            raise TomCmvError(
                f"{self.folder} has only {len(labels)} labels of {is_yes:d}, and the sample needs "
                f"{SAMPLED_LABELS // 2}. Use the whole files."
            )
        return labels[: SAMPLED_LABELS // 2]


class ArgKP:
    def __init__(self, data: Path) -> None:
        self._prompt = SamePointPrompt(data)
        self._stance = _stance_check(self._prompt.arguments, self._prompt.folder)
        self.graded_packs = [*self._stance.packs, *self._prompt.graded_packs]

    def tables(self, scorers: Scorers, reporter: Reporter) -> Iterator[Table]:
        every_label = self._prompt.check_of("labels", self._prompt.labels)
        checks = (self._stance, self._prompt.sample, every_label)
        rows = [
            [name]
            + [
                "not run"
                if name in GRADED and check is every_label
                else _auc(check.scores(name, scorers, reporter), len(check.labels))
                for check in checks
            ]
            for name in scorers
        ]
        yield Table(
            "ArgKP",
            [
                "Metric",
                f"Stance, {len(self._stance.labels):,} replies",
                f"Same point, {SAMPLED_LABELS} labels",
                f"Same point, all {len(every_label.labels):,}",
            ],
            rows,
            "AUC, where 0.5 is chance. Stance: an argument of the references' side scores above "
            "one of the other side. Same point: a pair of argument and key point that people "
            "matched scores above a pair that they did not. Scores are compared within one side "
            "of a topic. The means and Student's 95% intervals are over "
            f"the {len({side.topic for side in self._prompt.arguments})} topics. {CREDIT}",
            labels=1,
        )
        if "same_point" in scorers:
            yield from self._prompt.tables(scorers, reporter)


def _stance_check(arguments: Mapping[Side, Mapping[str, str]], folder: Path) -> Check:
    """Builds a check that scores arguments of either side against five others of one side."""
    labels, packs = [], []
    for side, texts in arguments.items():
        opposed = arguments.get(Side(side.topic, OPPOSITE[side.stance]), {})
        needed = STANCE_DRAWS * (REFERENCES + REPLIES_A_CASE)
        if min(len(texts), len(opposed)) < needed:
            raise TomCmvError(
                f"{folder} has under {needed} arguments on a side of {side.topic!r}. Use the "
                "whole files."
            )
        ours, theirs = (iter(seeded_order(keys, side.stance)) for keys in (texts, opposed))
        for draw in range(STANCE_DRAWS):
            references = [texts[next(ours)] for _ in range(REFERENCES)]
            replies = {}
            for key in (next(keys) for keys in (ours, theirs) for _ in range(REPLIES_A_CASE)):
                # An argument may be drawn for both sides, with a different label for each.
                labels.append(Label(side, f"{key} {side.stance}", key in texts, draw=draw))
                replies[labels[-1].reply] = texts[key] if key in texts else opposed[key]
            packs += packed(replies, Discussion([], references, side.opposed_post()))
    return Check("stance", labels, packs)


def _auc(scores: Mapping[Label, float], asked: int) -> str:
    """Formats the area under the ROC curve, averaged over topics, with its confidence interval.

    Scores are compared only against the same references, since their level varies by topic.
    """
    groups: dict[tuple[Side, int], tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for label, score in scores.items():
        groups[label.side, label.draw][label.is_yes].append(score)
    by_topic = grouped(
        (side.topic, stats.mannwhitneyu(yes, no).statistic / (len(yes) * len(no)))
        for (side, _), (no, yes) in groups.items()
        if yes and no
    )
    auc = estimate([*map(fmean, by_topic.values())])
    ends = None
    if auc.stderr and auc.ci_low is not None and auc.ci_high is not None:
        ends = max(auc.ci_low, 0.0), min(auc.ci_high, 1.0)
    unscored = f", {asked - len(scores)} unscored" if len(scores) < asked else ""
    return shown(auc.mean, ends) + unscored
