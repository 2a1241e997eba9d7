"""Ids, addresses, scores, flags and dates, however a file spells them."""

import math
import re
from datetime import date, datetime
from typing import NamedTuple

from tom_cmv.corpus.window import unix_time
from tom_cmv.support.text import well_formed
from tom_cmv.tabular.damage import DamagedRecordError

_NOTHING = frozenset({"", "none", "null", "nan", "na", "n/a", "#n/a", "<na>", "nat", "-", "\\n"})
_NO = _NOTHING | {"false", "no", "n", "f", "0", "0.0", "falsch", "faux", "falso"}
_YEAR_2100 = 4_102_444_800
# Spreadsheets count days from 1899, so these are the years 2004 to 2099.
_SPREADSHEET_DAYS = (38_000, 73_000)
_SPREADSHEET_1970 = 25_569
# This matches the whole part of a number with thousands separators: "1,234" or "-1.234.567,0".
_GROUPED = re.compile(
    r"""
    [+-]? [1-9] \d{0,2}                    # the leading digits
    (?: ([, .'’\u00a0\u202f]) \d{3} )      # a separator and three digits
    (?: \1 \d{3} )*                        # more groups, with the same separator
    (?= (?!\1) [.,] \d+ $ | $ )            # then decimals after a different mark, or the end
    """,
    re.X,
)
# This matches a date that ends with its year: "25/02/2024", "2-25-24" or "25.2.2024".
NUMERIC_DATE = re.compile(
    r"""
    \s* (\d{1,2})                  # the day or the month
    ([/.-])                        # the separator
    (\d{1,2}) \2                   # the month or the day, and the same separator
    (?: \d{4} | \d{2} ) (?!\d)     # the year
    """,
    re.X,
)
# This matches the ids in a permalink: "/comments/1abc2/some_title/kx9z8" or "redd.it/1abc2".
_ADDRESS = re.compile(
    r"""
    (?: /comments/ | \bredd\.it/ )
    (\w+) (?![\w.])                # the post's id, but not a file's name such as "abc.jpg"
    (?: / [^/?#]* / (\w+) )?       # the title's slug and the comment's id
    """,
    re.X,
)


def is_blank(value: object) -> bool:
    """Returns whether a value is None, empty or a mark for a missing value, such as "N/A"."""
    return value is None or str(value).strip().lower() in _NOTHING


def flag(value: object) -> bool:
    """Reads a value as a boolean: true unless it is blank or spells false, no or zero."""
    return value is not None and str(value).strip().lower() not in _NO


def bare_id(value: object, what: str = "id") -> str:
    """Returns an id without its t1_ or t3_ prefix.

    If the value is no id, it raises DamagedRecordError, whose message calls the field `what`.
    """
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    typed = "" if isinstance(value, list | dict) or is_blank(value) else str(value).strip()
    if not typed or len(typed.split()) > 1:
        raise DamagedRecordError(f"it has no {what}")
    # If a column of numbers has a gap, pandas writes 4401 as 4401.0.
    typed = typed.removesuffix(".0")
    return well_formed(typed[3:] if typed.startswith(("t1_", "t3_")) else typed)


def whole_number(value: object) -> int | None:
    """Parses a score. It returns None for a blank, and refuses what is not clearly whole."""
    if type(value) is int and abs(value) <= 2**53:  # Dumps hold millions that need no parsing.
        return value
    if is_blank(value):
        return None
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.000", value.strip()):
        raise DamagedRecordError(f"its score {value!r} could be in ones or in thousands")
    unitless = value.removesuffix("s").removesuffix(" point") if isinstance(value, str) else value
    score = number(unitless)
    if score is None or not score.is_integer() or abs(score) > 2**53:
        raise DamagedRecordError(f"its score {str(value)[:40]!r} is not a whole number")
    return int(score)


def number(value: object) -> float | None:
    """Parses a finite number in any common local format, or returns None.

    Scores and times are whole, so three digits after a comma or a point are read as thousands.
    """
    typed = str(value).strip()
    if isinstance(value, str) and not typed.isdigit():
        # Spreadsheets may put an apostrophe before a number, and a negative one in brackets.
        typed = re.sub(r"^\((.*)\)$", r"-\1", typed.lstrip("'").replace("−", "-"))
        if grouped := _GROUPED.match(typed):
            typed = typed.replace(grouped[1], "")
    try:
        parsed = float(typed.replace(",", "."))
    except ValueError:
        return None
    return parsed if math.isfinite(parsed) else None


def timestamp(value: object) -> int | None:
    """Converts a date, a Unix time or a spreadsheet's day number to seconds since 1970.

    It returns None for a blank. A time with no zone is taken as UTC.
    """
    if type(value) is int and _SPREADSHEET_DAYS[1] <= value <= _YEAR_2100:
        return value
    if is_blank(value):
        return None
    if (seconds := number(value)) is None:
        moment = read_date(value.isoformat() if isinstance(value, date) else str(value))
        return unix_time(moment)
    if _SPREADSHEET_DAYS[0] < seconds < _SPREADSHEET_DAYS[1]:
        return round((seconds - _SPREADSHEET_1970) * 86_400)
    while abs(seconds) > _YEAR_2100:  # It is in milli-, micro- or nanoseconds.
        seconds /= 1000
    return int(seconds)


def day_comes_first(text: str) -> bool | None:
    """Returns True for 25/02/2024, False for 02/25/2024, and None if the order does not show.

    A date with points, such as 01.02.2024, always has its day first.
    """
    if not (match := NUMERIC_DATE.match(text)):
        return None
    first, second = int(match[1]), int(match[3])
    if first > 12 or match[2] == ".":
        return True
    if second > 12:
        return False
    return None


def is_ambiguous_date(text: str) -> bool:
    """Returns whether a date such as 01/02/2024 could be either of two days."""
    match = NUMERIC_DATE.match(text)
    return match is not None and int(match[1]) != int(match[3]) and day_comes_first(text) is None


def read_date(text: str, day_first: bool | None = None) -> datetime:
    """Parses a date in ISO or another common format, or raises DamagedRecordError.

    A date such as 01/02/2024 is refused unless `day_first` gives the order.
    """
    from dateutil import parser

    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        pass
    if day_first is None and is_ambiguous_date(text):
        raise DamagedRecordError(f"its date {text[:40]!r} could be day or month first")
    try:
        day_first = bool(day_first or day_comes_first(text))
        moment = parser.parse(text[:100], default=datetime(1, 1, 1), dayfirst=day_first)
    except (ValueError, OverflowError):
        moment = datetime.min
    if moment.year < 1970:
        raise DamagedRecordError(f"its date {text[:40]!r} cannot be read")
    return moment


class Address(NamedTuple):
    """The ids in a Reddit permalink, which are None where it has none."""

    post_id: str | None = None
    comment_id: str | None = None


def address_in(*cells: object) -> Address:
    """Returns the ids in the first cell that holds a permalink."""
    for cell in cells:
        if isinstance(cell, str) and (match := _ADDRESS.search(cell.removesuffix(".json"))):
            return Address(*match.groups())
    return Address()
