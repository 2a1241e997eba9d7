"""The values in a JSON file: one a line, or laid out over many lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count

from tom_cmv.support.errors import TomCmvError
from tom_cmv.tabular.containers import MAX_LINE, too_long
from tom_cmv.tabular.damage import FileHealth

_NESTS = (list, dict)
# This matches how a file of JSON records starts, such as '{"id"' or '[{', but not '[deleted]'.
_START = re.compile(
    r"""
    \s*
    (?: \{ \s* (?: ["'}] | $ )      # an object, then a key, its end or the end of the line
      | \[ \s* (?: [\[{\]] | $ )    # an array, then an array, an object, its end or the line's end
    )
    """,
    re.X,
)
# This decoder accepts lone surrogates and raw tabs. NaN is how pandas marks an empty cell.
_DECODER = json.JSONDecoder(
    strict=False, parse_constant=lambda name: None if name == "NaN" else float(name)
)

PlacedValues = Iterator[tuple[str, object]]  # Each value comes with its place in the file.


def first_json_line(first_lines: list[str]) -> int | None:
    """Returns the index of the line that opens the JSON, or None if there is none.

    It may be a later line, if the first is damaged.
    """
    filled = [index for index, line in enumerate(first_lines) if line.strip()]
    if filled and _START.match(first_lines[filled[0]]):
        return filled[0]
    return next((index for index in filled if first_lines[index].startswith('{"')), None)


def json_values(
    first_lines: list[str], rest: Iterable[str], health: FileHealth, max_nesting: int
) -> PlacedValues:
    """Yields each value of a JSON or JSON Lines text with its place.

    An array is split into its items, so that one bad record does not spoil the rest.
    """
    lines = chain(first_lines, rest)
    try:
        read = _one_a_line if _is_one_a_line(first_lines) else _laid_out
        for place, value in read(lines, health):
            check_nesting(value, max_nesting)
            if isinstance(value, list):
                yield from ((f"{place}, item {n}", item) for n, item in enumerate(value, 1))
            else:
                yield place, value
    except RecursionError:
        raise TomCmvError(
            f"{health.name} has a value that nests deeper than the limit of {max_nesting:,} "
            "levels. Flatten it or take it out."
        ) from None


def _is_one_a_line(first_lines: list[str]) -> bool:
    def is_whole(line: str) -> bool:
        try:
            _DECODER.decode(line)
        except ValueError:
            return False
        return True

    opening, *later = (line for line in first_lines if line.strip())
    objects = [line for line in later if line.startswith("{")]
    if is_whole(opening):
        return True
    if opening.lstrip().startswith("["):  # In an array, only the last item has no comma after it.
        return sum(map(is_whole, objects)) > 1
    return any(map(is_whole, objects)) or len(objects) > len(later) / 2


def _one_a_line(lines: Iterable[str], health: FileHealth) -> PlacedValues:
    for number, line in enumerate(lines, 1):
        if not (line := line.strip("\0\x1a \t\n,")):
            continue
        try:
            yield f"line {number}", _DECODER.decode(line)
        except ValueError:
            health.skip(f"line {number}", "it is not valid JSON")


def _laid_out(lines: Iterable[str], health: FileHealth) -> PlacedValues:
    kept = []
    size = 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if size > MAX_LINE:
            raise too_long(health.name)
    text = "".join(kept).rstrip("\0\x1a \t\n")
    position = 0
    numbers = count(1)
    while start := re.compile(r"\S").search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise TomCmvError(
                f"{health.name} is not valid JSON at line {error.lineno}, column {error.colno} "
                f"({error.msg}). Mend it or save it again."
            ) from error
        for item in value if isinstance(value, list) else [value]:
            yield f"item {next(numbers)}", item


def check_nesting(value: object, max_nesting: int) -> None:
    """Raises RecursionError if a value nests more than `max_nesting` levels deep.

    The parser may manage a value that is still too deep for the code that reads it.
    """
    level = [value]
    for _ in range(max_nesting + 1):
        holders = [v.values() if isinstance(v, dict) else v for v in level if isinstance(v, _NESTS)]
        if not holders:
            return
        level = list(chain.from_iterable(holders))
    raise RecursionError("it nests too deep")
