"""Finds the JSON in a model's answer, and mends what is nearly right."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import json_repair

_START = re.compile(r"""\{\s*(?:["']|//|\w+\s*:)|\[\s*\{""")
_STARTS_TRIED = 200  # Each try that fails may read to the end of the text.
_LONGEST_MENDED = 20_000  # In characters.


def json_values(text: str) -> list[Any]:
    """The outermost objects and the lists of objects. Sound ones go first, and then later ones."""
    sound, mended = list[Any](), list[Any]()
    end, is_cut_off = 0, False
    for start in (match.start() for match in islice(_START.finditer(text), _STARTS_TRIED)):
        if start < end:
            continue
        try:
            value, stop = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            # Mending would close an answer that was cut off, and so make up its end.
            closed = _up_to_closing_bracket(text[start : start + _LONGEST_MENDED])
            is_cut_off |= not closed
            mended += [] if is_cut_off else _mended(closed)
            continue
        if isinstance(value, dict):
            sound.append(value)
            end = stop
        elif not is_cut_off:
            sound.append(value)
    return sound[::-1] + mended[::-1]


def _up_to_closing_bracket(text: str) -> str:
    depth = 0
    for bracket in re.finditer(r"[][{}]", text):
        depth += 1 if bracket[0] in "[{" else -1
        if depth == 0:
            return text[: bracket.end()]
    return ""


def _mended(text: str) -> list[Any]:
    """A mend that loses an object, or adds one, has guessed at the answer."""
    with suppress(ValueError, RecursionError):
        value = json_repair.loads(text)
        if _objects_in(value) == text.count("{"):
            return [value]
    return []


def _objects_in(value: Any) -> int:
    if isinstance(value, dict):
        return 1 + _objects_in(list(value.values()))
    return sum(map(_objects_in, value)) if isinstance(value, list) else 0
