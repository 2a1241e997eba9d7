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
    """A table of text cells, with its title and the note that goes under it."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    labels: int = 2  # This many columns name a row, and the others hold figures.
    from_paper: bool = False
    name: str = ""  # A stable file name, for a table whose title varies from report to report.
    published: Sequence[list[str]] = ()  # These rows stand apart, under PUBLISHED.


class Dot(NamedTuple):
    """A point with its interval, labelled by `group` and `name`, in the panel `column`."""

    group: str
    name: str
    column: str
    value: float
    low: float | None = None
    high: float | None = None
    is_square: bool = False


class Plot(NamedTuple):
    """The data of a dot plot or of curves, with a panel for each of `columns`."""

    name: str
    description: str
    dots: Sequence[Dot]
    columns: Sequence[str]
    axis: str
    lines: Mapping[str, float | None] = {}  # A column may have a line at some value.
    is_curve: bool = False  # If so, the dots' names are numbers, and each group's are joined.


class Caution(NamedTuple):
    """A warning about how far the results can be trusted."""

    text: str


class Quotable(NamedTuple):
    """A paragraph of methods, written to be pasted into a paper."""

    text: str


class Example(NamedTuple):
    """A post with a model's replies. It holds Reddit's text, so only the page shows it."""

    heading: str
    post: str
    table: Table


class Reader(NamedTuple):
    """Items with their answers, for the page's script. Like an example, it holds Reddit's text."""

    data: dict[str, Any]


class Terms(NamedTuple):
    """A glossary, which maps each term to its meaning."""

    meanings: dict[str, str]


Block = str | Table | Plot | Caution | Quotable | Example | Reader | Terms


@dataclass
class Section:
    """A titled part of a chapter: the blocks that it shows, and the data behind them."""

    title: str
    blocks: list[Block] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)  # This goes into results.json.

    @property
    def tables(self) -> list[Table]:
        """The blocks that are tables, in order."""
        return [block for block in self.blocks if isinstance(block, Table)]


def with_margin(estimate: Estimate | None, before_interval: str = " ") -> str:
    """Formats a mean with its interval, as in "0.512 ± 0.020", or as a dash if there is no mean."""
    if estimate is None or estimate.mean is None:
        return ABSENT
    ends = estimate.ci_low, estimate.ci_high
    return _with_interval(estimate.mean, *ends, "z.3f", before_interval)


def in_points(points: float | None, interval: Interval | None, before_interval: str = " ") -> str:
    """Formats a difference in points with its sign and interval, as in "+1.2 ± 0.8"."""
    if points is None:
        return ABSENT
    low, high = interval or (None, None)
    return _with_interval(points, low, high, "+z.1f", before_interval)


def _with_interval(
    value: float, low: float | None, high: float | None, form: str, before_interval: str
) -> str:
    """Formats a value with ± its margin, or with both ends if the interval is asymmetric.

    An interval is asymmetric if it was clipped to the score's range.
    """
    if low is None or high is None:
        return f"{value:{form}}"
    if math.isclose(high - value, value - low, abs_tol=1e-9):
        return f"{value:{form}} ± {high - value:{form.lstrip('+')}}"
    return f"{value:{form}}{before_interval}[{low:{form}}, {high:{form}}]"


def gap_text(gap: Difference | None, with_percent: bool = False) -> str:
    """Formats a tested difference as a cell, with a line each for its size, p-value and verdict.

    An unclear verdict is followed by the minimum detectable effect (MDE).
    """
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
    """Formats a proportion as a whole percentage, without ever rounding it to 0% or 100%."""
    if value is None:
        return ABSENT
    if 0 < value < 0.01:
        return "<1%"
    if 0.99 < value < 1:
        return ">99%"
    return f"{value:.0%}"


def coefficient(value: float | None) -> str:
    """Formats a coefficient to three decimals, or as "undefined" if there is none."""
    return "undefined" if value is None else f"{value:z.3f}"


def p_value(p: float | None, is_marked: bool) -> str:
    """Formats a p-value to three decimals, followed by a star if `is_marked`."""
    if p is None:
        return "p undefined"
    text = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    return f"{text} *" if is_marked else text


def counts(values: Iterable[int]) -> str:
    """Formats counts as one number if they are all equal, and otherwise as their range."""
    ordered = sorted(set(values)) or [0]
    return f"{ordered[0]:,}" if len(ordered) == 1 else f"{ordered[0]:,} to {ordered[-1]:,}"
