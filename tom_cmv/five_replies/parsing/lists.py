"""Finds the top-level lists in a completion. Whatever is nested stays with its item."""

import re
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from tom_cmv.five_replies.parsing.headings import (
    REASONING_HEADING,
    ends_sentence,
    is_bold,
    is_item_title,
    names_sources,
)
from tom_cmv.five_replies.parsing.tables import table_at

REPLIES = 5

_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = rf"(?P<number>\d{{1,2}}|{'|'.join(_NUMBER_WORDS)})"
# The Markdown before an item's marker, such as "### **" or "> ". It needs re.X.
_DECORATION = r"(?: \#{1,6}[ ]* | >[ ]* )? (?P<bold>[*_]{0,3})"


class Style(IntEnum):
    """How a list marks its items.

    A list of a lower style, inside one of a higher, is nested even when it is not indented.
    """

    TABLE = -1
    BULLET = 0
    LETTER = 1
    NUMBER = 2
    STEP = 3
    LABEL = 4


# For example "Reply 1:", "### Response two" or "- **Counter-argument #3 (cost)**".
LABEL = re.compile(
    rf"""
    (?:[-*•][ ]+)? {_DECORATION}
    (?:reply|response|answer|comment|option|(?:counter-?)?argument)
    [ ]* \#? {_NUMBER} \b
    (?: [ ]* \( [^)\n]* \) )?               # a note in brackets
    (?: [*_]* [ ]* (?: [:：.)–—-] | $ )     # punctuation, or the end of the line
      | [*_]{{2}}                           # or the end of bold text
    )
    """,
    re.I | re.X,
)
_MARKERS = {
    Style.LABEL: LABEL,
    # For example "Step 1:" or "## **Step two**".
    Style.STEP: re.compile(
        rf"""
        (?:[-*•][ ]+)? {_DECORATION}
        step [ ]* {_NUMBER} \b
        [*_]* [ ]* (?: [:.)–—-] | $ )       # punctuation, or the end of the line
        """,
        re.I | re.X,
    ),
    # For example "1.", "**2)", "[3]" or "4 - ".
    Style.NUMBER: re.compile(
        rf"""
        {_DECORATION} [(\[\#]? (?P<number>\d{{1,2}}) [*_]{{0,2}}
        (?: \\? \. \)? (?!\d)       # a full stop, perhaps escaped, but not "1.5 million"
          | [)\]、]
          | : (?!\d)                # not "2:30"
          | [ ] [–—-] [ ]           # not "5-10 years"
        )
        """,
        re.X,
    ),
    # For example "A." or "(b)", before a space.
    Style.LETTER: re.compile(rf"{_DECORATION} \(? (?P<number>[A-Ja-j]) [.)] (?= [*_]* [ ] )", re.X),
    # The bullet of "- Text" or "* **Text**", but not of a rule such as "* * *".
    Style.BULLET: re.compile(r"[-*+•–] (?= [ ]+ [^\s*-] | [ ]+ \*+ \w )", re.X),
}
# The start of a closing remark, such as "I hope this helps" or "Each of these replies is short".
SIGN_OFF = re.compile(
    r"""
    [\W_]*
    (?: (?:i[ ])? hope[ ] (?:this|these|that|they) \b
      | let[ ]me[ ]know \b
      | feel[ ]free[ ]to \b
      | note:
      | (?: these | all[ ](?:five|of[ ]these) | each(?:[ ]of[ ]these)? ) [ ]
        (?:five[ ])? (?:repl|respons)       # "reply", "replies" or "responses"
      | would[ ]you[ ]like[ ] (?:me|more) \b
      | good[ ]luck \b
      | best[ ]regards \b
    )
    """,
    re.I | re.X,
)
_RULE = re.compile(r"\s*+(?:[-*_=][ ]*+){3,}+")  # A horizontal rule, such as "---" or "* * *".
# Each level of nesting may read the rest of the text again, so the levels are limited.
_DEEPEST_INDENT = 24


class ItemList(NamedTuple):
    """A list or table in a completion, with the line that stands above it."""

    style: Style
    items: list[str]
    heading: str  # For a table, this is its header.
    line_number: int
    is_aside: bool  # Reasoning and sources are never replies.


class _Marker(NamedTuple):
    style: Style
    indent: int
    number: int
    rest: str


def find_lists(text: str) -> list[ItemList]:
    """Returns the top-level lists and tables of a text, in order."""
    lines = [part for line in text.expandtabs(4).split("\n") for part in _split_inline_list(line)]
    markers = [_marker(line) for line in lines]
    lists = []
    position = end_of_steps = 0
    while position < len(lines):
        first = markers[position]
        if first is None:
            if table := table_at(lines, position):
                heading = _heading(lines, position)
                is_aside = bool(REASONING_HEADING.fullmatch(heading)) or names_sources(heading)
                lists.append(ItemList(Style.TABLE, table.items, table.header, position, is_aside))
            position = table.end if table else position + 1
            continue
        starts = _item_starts(lines, markers, position, first)
        spans = list(pairwise(starts))
        end = _end_of_last_item(lines, markers, starts[-1], [lines[a:b] for a, b in spans])
        items = []
        for item_start, item_end in pairwise([*starts, end]):
            if marker := markers[item_start]:
                items.append("\n".join([marker.rest, *lines[item_start + 1 : item_end]]))
        heading = _heading(lines, position)
        is_aside = (
            first.style is Style.STEP
            or bool(REASONING_HEADING.fullmatch(heading))
            or names_sources(heading)
            or (position < end_of_steps and len(items) < REPLIES)
        )
        lists.append(ItemList(first.style, items, heading, position, is_aside))
        if first.style is Style.STEP:  # The last step may hold the replies.
            position, end_of_steps = starts[-1] + 1, end
        else:  # A lone item may be only a heading over the real list.
            position = end if spans or is_aside else position + 1
    return lists


def _heading(lines: list[str], position: int) -> str:
    return next((lines[i] for i in range(position - 1, -1, -1) if lines[i].strip()), "")


def _split_inline_list(line: str) -> list[str]:
    if not re.match(r"\s*1[.)] ", line):
        return [line]
    cuts = [0]
    for match in re.finditer(r"(?<=[.!?\"”]) +(\d)[.)] ", line):
        if int(match[1]) == len(cuts) + 1:
            cuts.append(match.start(1))
    if len(cuts) <= 2:
        return [line]
    return [line[start:end].strip() for start, end in pairwise([*cuts, len(line)])]


def _marker(line: str) -> _Marker | None:
    text = line.lstrip()
    for style, pattern in _MARKERS.items():
        if match := pattern.match(text):
            groups = match.groupdict()
            rest = text[match.end() :]
            bold = groups.get("bold") or ""
            if bold and match[0].count(bold) < 2:  # The emphasis closes later in the line.
                rest = rest.replace(bold, "", 1)
            return _Marker(style, _indent(line), _value(groups.get("number") or "0"), rest)
    return None


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    word = number.casefold()
    if word in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(word) + 1
    return ord(word[0]) - ord("a") + 1


def _item_starts(
    lines: list[str], markers: list[_Marker | None], position: int, first: _Marker
) -> list[int]:
    starts = [position]
    number = first.number
    after_prose = False
    for i in range(position + 1, len(lines)):
        marker = markers[i]
        if not lines[i].strip() or _indent(lines[i]) > first.indent + 1:
            continue
        if marker is None:
            after_prose |= not lines[i - 1].strip() or _ends_in_colon(lines[i])
        elif marker.style > first.style or marker.indent < first.indent - 1:
            break
        elif marker.style == first.style:
            # Bullets, and a list numbered 1, 1, 1, go on until other text comes between.
            repeats = marker.number == number == first.number and not after_prose
            if not (repeats or number < marker.number <= number + 2):
                break
            starts.append(i)
            number, after_prose = marker.number, False
    return starts


def _end_of_last_item(
    lines: list[str], markers: list[_Marker | None], start: int, others: list[list[str]]
) -> int:
    """Returns the index of the first line after a list's last item.

    No marker ends the last item, so it is taken to have the shape of the others.
    """
    item = markers[start]
    assert item is not None
    paragraphs = min(map(_paragraph_count, others), default=1)
    lengths = {sum(map(_is_filled, other)) for other in others}
    # A greater length may come from wrapped lines, and says nothing of the last item's.
    usual_length = max(lengths) if len(others) > 1 and lengths in ({1}, {2}) else None
    paragraphs_seen = lines_seen = 1
    previous = item.rest
    has_text = bool(item.rest.strip("*_: ")) and not _ends_in_colon(item.rest)
    is_in_own_list = False
    for i in range(start + 1, len(lines)):
        line, marker = lines[i], markers[i]
        if not line.strip():
            continue
        new_paragraph = not lines[i - 1].strip()
        paragraphs_seen += new_paragraph
        is_title = is_item_title(previous) or is_bold(previous)
        is_under_title = is_title and lines_seen < min(lengths, default=0)
        is_nested = bool(marker) or line.lstrip().startswith(">")
        is_in_own_list = is_nested and (is_in_own_list or _ends_in_colon(previous))
        # A title needs its text, and a colon needs its list or quotation.
        may_end = has_text and not is_under_title and not is_in_own_list
        if may_end and SIGN_OFF.match(line):
            return i
        if _indent(line) <= item.indent + 1:
            is_heading = line.lstrip().startswith("#") or REASONING_HEADING.fullmatch(line)
            if is_heading or _RULE.fullmatch(line) or (marker and marker.style >= item.style):
                return i
            introduces_list = not marker and _ends_in_colon(line)
            is_remark = lines_seen == usual_length and ends_sentence(previous) and not marker
            starts_other_text = paragraphs == 1 and (introduces_list or table_at(lines, i))
            if may_end and (paragraphs_seen > paragraphs or is_remark or starts_other_text):
                return i
        has_text, previous = True, line
        lines_seen += 1
    return len(lines)


def _ends_in_colon(line: str) -> bool:
    return line.rstrip("*_ ").endswith(":")


def _paragraph_count(lines: list[str]) -> int:
    filled = map(_is_filled, lines)
    return sum(now and not before for before, now in pairwise([False, *filled]))


def _is_filled(line: str) -> bool:
    return bool(line.strip()) and not _RULE.fullmatch(line)


def _indent(line: str) -> int:
    return min(len(line) - len(line.lstrip()), _DEEPEST_INDENT)
