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
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?:([, .'’\u00a0\u202f])\d{3})(?:\1\d{3})*(?=(?!\1)[.,]\d+$|$)"
)
NUMERIC_DATE = re.compile(r"\s*(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d{2})(?!\d)")
_ADDRESS = re.compile(r"(?:/comments/|\bredd\.it/)(\w+)(?![\w.])(?:/[^/?#]*/(\w+))?")


def is_blank(value: object) -> bool:
    return value is None or str(value).strip().lower() in _NOTHING


def flag(value: object) -> bool:
    return value is not None and str(value).strip().lower() not in _NO


def bare_id(value: object, what: str = "id") -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    typed = "" if isinstance(value, list | dict) or is_blank(value) else str(value).strip()
    if not typed or len(typed.split()) > 1:
        raise DamagedRecordError(f"it has no {what}")
    # If a column of numbers has a gap, pandas writes 4401 as 4401.0.
    typed = typed.removesuffix(".0")
    return well_formed(typed[3:] if typed.startswith(("t1_", "t3_")) else typed)


def whole_number(value: object) -> int | None:
    if type(value) is int and abs(value) <= 2**53:  # Dumps hold millions that need no parsing.
        return value
    if is_blank(value):
        return None
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.000", value.strip()):
        raise DamagedRecordError(f"its score {value!r} could be in ones or in thousands")
    score = number(
        value.removesuffix("s").removesuffix(" point") if isinstance(value, str) else value
    )
    if score is None or not score.is_integer() or abs(score) > 2**53:
        raise DamagedRecordError(f"its score {str(value)[:40]!r} is not a whole number")
    return int(score)


def number(value: object) -> float | None:
    """Scores and times are whole, so three digits after a comma or a point are thousands."""
    typed = str(value).strip()
    if isinstance(value, str) and not typed.isdigit():
        typed = re.sub(r"^\((.*)\)$", r"-\1", typed.lstrip("'").replace("−", "-"))
        if grouped := _GROUPED.match(typed):
            typed = typed.replace(grouped[1], "")
    try:
        parsed = float(typed.replace(",", "."))
    except ValueError:
        return None
    return parsed if math.isfinite(parsed) else None


def timestamp(value: object) -> int | None:
    """Seconds since 1970. A time with no zone is UTC."""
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
    """True for 25/02/2024, False for 02/25/2024, and None if the date does not show the order."""
    if not (match := NUMERIC_DATE.match(text)):
        return None
    first, second = int(match[1]), int(match[3])
    return True if first > 12 or match[2] == "." else False if second > 12 else None


def is_ambiguous_date(text: str) -> bool:
    match = NUMERIC_DATE.match(text)
    return match is not None and int(match[1]) != int(match[3]) and day_comes_first(text) is None


def read_date(text: str, day_first: bool | None = None) -> datetime:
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
    post_id: str | None = None
    comment_id: str | None = None


def address_in(*cells: object) -> Address:
    """Reads the first cell that holds a permalink."""
    matches = (
        _ADDRESS.search(cell.removesuffix(".json")) for cell in cells if isinstance(cell, str)
    )
    return next((Address(*match.groups()) for match in matches if match), Address())
