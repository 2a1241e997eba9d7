"""Finds the JSON in a model's answer, and mends what is nearly right."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import json_repair

# The start of an object or of a list of objects, valid or not: '{"', "{ replies:" or "[{".
_START = re.compile(
    r"""
      \{ \s* (?: ["'] | // | \w+ \s* : )    # then a quoted key, a comment or a bare key
    | \[ \s* \{
    """,
    re.X,
)
_STARTS_TRIED = 200  # Each try that fails may read to the end of the text.
_LONGEST_MENDED = 20_000  # In characters.


def json_values(text: str) -> list[Any]:
    """Returns the outermost JSON objects in a text, and its lists of objects.

    Valid values come before mended ones, and within each group the last in the text comes first.
    """
    valid: list[Any] = []
    mended: list[Any] = []
    end = 0
    is_cut_off = False
    for match in islice(_START.finditer(text), _STARTS_TRIED):
        start = match.start()
        if start < end:
            continue
        try:
            value, stop = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            # Mending would close an answer that was cut off, and so make up its end.
            closed = _up_to_closing_bracket(text[start : start + _LONGEST_MENDED])
            is_cut_off |= not closed
            if not is_cut_off:
                mended += _mended(closed)
            continue
        if isinstance(value, dict):
            valid.append(value)
            end = stop
        elif not is_cut_off:
            valid.append(value)
    return valid[::-1] + mended[::-1]


def _up_to_closing_bracket(text: str) -> str:
    depth = 0
    for bracket in re.finditer(r"[][{}]", text):
        depth += 1 if bracket[0] in "[{" else -1
        if depth == 0:
            return text[: bracket.end()]
    return ""


def _mended(text: str) -> list[Any]:
    """Returns a list of the one repaired value, or an empty list if the repair is unsafe.

    A repair that loses an object, or adds one, has guessed at the answer.
    """
    with suppress(ValueError, RecursionError):
        value = json_repair.loads(text)
        if _objects_in(value) == text.count("{"):
            return [value]
    return []


def _objects_in(value: object) -> int:
    if isinstance(value, dict):
        return 1 + _objects_in(list(value.values()))
    return sum(map(_objects_in, value)) if isinstance(value, list) else 0
