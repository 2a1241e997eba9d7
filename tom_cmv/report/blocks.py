"""What a report is made of, whatever format it is written in. All strings are plain text."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tom_cmv.statistics import Difference, Estimate, Interval

ABSENT = "–"
NOT_RUN = "not run"
PUBLISHED = "The paper's models, published on other posts and prompts (scores not comparable)"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    labels: int = 2  # This many columns name a row, and the others hold figures.
    from_paper: bool = False
    name: str = ""  # Its file is named after this, if its title changes from report to report.
    published: Sequence[list[str]] = ()  # These rows stand apart, under PUBLISHED.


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

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


def with_margin(estimate: Estimate | None, before_interval: str = " ") -> str:
    if estimate is None or estimate.mean is None:
        return ABSENT
    ends = estimate.ci_low, estimate.ci_high
    return _with_interval(estimate.mean, *ends, "z.3f", before_interval)


def in_points(points: float | None, interval: Interval | None, before_interval: str = " ") -> str:
    if points is None:
        return ABSENT
    low, high = interval or (None, None)
    return _with_interval(points, low, high, "+z.1f", before_interval)


def _with_interval(
    value: float, low: float | None, high: float | None, form: str, before_interval: str
) -> str:
    """An interval that was cut at the end of the score's range has no one margin."""
    if low is None or high is None:
        return f"{value:{form}}"
    if math.isclose(high - value, value - low, abs_tol=1e-9):
        return f"{value:{form}} ± {high - value:{form.lstrip('+')}}"
    return f"{value:{form}}{before_interval}[{low:{form}}, {high:{form}}]"


def gap_text(gap: Difference | None, with_percent: bool = False) -> str:
    if gap is None or gap.points is None:
        return ABSENT
    interval = f" [{gap.t_ci[0]:+z.2f}, {gap.t_ci[1]:+z.2f}]" if gap.t_ci else ""
    lines = [f"{gap.points:+z.2f}{interval}"]
    if with_percent and gap.percent is not None:
        lines.append(f"{gap.percent:+z.1f}%")
    lines += [p_value(gap.p, bool(gap.direction)), gap.verdict]
    if gap.verdict == "unclear" and gap.detectable_points:
        lines.append(f"MDE {gap.detectable_points:.1f}")
    return "\n".join(lines)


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
