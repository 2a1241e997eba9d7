"""What a report is made of, whatever format it is written in. All strings are plain text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tom_cmv.statistics import Difference, Estimate

ABSENT = "–"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    labels: int = 2  # This many columns name a row, and the others hold figures.
    from_paper: bool = False
    name: str = ""  # Its file is named after this, if its title changes from report to report.


class Dot(NamedTuple):
    group: str
    name: str
    column: str
    value: float
    low: float | None = None
    high: float | None = None
    is_square: bool = False


class Plot(NamedTuple):
    name: str
    description: str
    dots: Sequence[Dot]
    columns: Sequence[str]
    axis: str
    lines: Mapping[str, float | None] = {}  # A column may have a line at some value.
    is_curve: bool = False  # If so, the dots' names are numbers, and each group's are joined.


class Column(NamedTuple):
    """A figure for each model, in the first screen's table."""

    heading: str
    gaps: dict[str, Any]  # Each is a Difference, or an Estimate.
    is_plotted: bool = False


class Caution(NamedTuple):
    text: str


class Quotable(NamedTuple):
    text: str


class Example(NamedTuple):
    """It holds Reddit's text, so only the page shows it."""

    heading: str
    post: str
    table: Table


class Reader(NamedTuple):
    """Every item with its answers, for the page's script. It holds Reddit's text too."""

    data: dict[str, Any]


class Terms(NamedTuple):
    meanings: dict[str, str]


Block = str | Table | Plot | Caution | Quotable | Example | Reader | Terms


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)  # This goes into results.json.
    summary: list[str] = field(default_factory=list)  # These are its findings, in sentences.
    answers: list[str] = field(default_factory=list)  # These go on the first screen.
    cautions: list[Caution] = field(default_factory=list)  # So do these, above them.
    columns: list[Column] = field(default_factory=list)  # And these, in its table.

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


def with_margin(estimate: Estimate | None) -> str:
    if estimate is None or estimate.mean is None:
        return ABSENT
    margin = "" if estimate.ci_high is None else f" ± {estimate.ci_high - estimate.mean:.3f}"
    return f"{estimate.mean:z.3f}{margin}"


def gap_text(gap: Difference | None, with_percent: bool = False) -> str:
    if gap is None or gap.points is None:
        return ABSENT
    interval = f" [{gap.t_ci[0]:+z.2f}, {gap.t_ci[1]:+z.2f}]" if gap.t_ci else ""
    percent = [f"{gap.percent:+z.1f}%"] if with_percent and gap.percent is not None else []
    return "\n".join(
        [f"{gap.points:+z.2f}{interval}", *percent, p_value(gap.p, bool(gap.direction))]
    )


def in_words(gap: Difference | None) -> str:
    """To stand between two names, as in "combined is 2.1 points above baseline"."""
    if gap is None or gap.points is None or gap.p is None:
        return "on too few items to be tested against"
    if not gap.direction:
        return f"not significantly different ({gap.points:+z.1f} points) from"
    return f"{abs(gap.points):.1f} points {'above' if gap.direction > 0 else 'below'}"


def share(value: float | None) -> str:
    """Never rounded to none or all."""
    if value is None:
        return ABSENT
    return "<1%" if 0 < value < 0.01 else ">99%" if 0.99 < value < 1 else f"{value:.0%}"


def coefficient(value: float | None) -> str:
    return "undefined" if value is None else f"{value:z.3f}"


def p_value(p: float | None, is_marked: bool) -> str:
    if p is None:
        return "p undefined"
    text = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    return f"{text} *" if is_marked else text


def counts(values: Iterable[int]) -> str:
    """One number, or their range where metrics differ in their items."""
    ordered = sorted(set(values)) or [0]
    return f"{ordered[0]:,}" if len(ordered) == 1 else f"{ordered[0]:,} to {ordered[-1]:,}"
