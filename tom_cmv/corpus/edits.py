"""Cuts a poster's edits, which come after the replies and give them away.

An edit opens with a label, such as "Edit 2:". Where it ends depends on how it is set off:

- in brackets, or in emphasis inside a line or around a whole paragraph, it ends where they close;
- otherwise, inside a line, it ends with the line;
- at the top of the post, it ends at a separator line, or else with its paragraph;
- at the start of any later line, it runs to the end of the post.
"""

import re
from itertools import islice

SHORTEST_POST = 500  # The subreddit asks for this many characters.
_LONGEST_HEADING = 100  # characters
_MAX_OPENING_EDITS = 20

_ORDINAL = (
    r"(?:(?:final|last|late|quick|small|minor|major|big|important|another|first|second|third"
    r"|\d\w\w|(?-i:[A-Z]{2,12}(?=[ ]EDIT)))[ ])?"
)
_COUNT = r"(?:[ \t_]*(?:\#?\d{1,2}(?:[./]\d{1,4}){0,2}|[ivx]{1,4}|one|two|three|four|five)\b)?"
_NUMBER_AND_DATE = rf"{_COUNT}(?:[ \t]*[(\[][^)\]\n]{{0,60}}[)\]])?"
_CLOSERS = r"[ \t*_\])]{0,20}"
_PURPOSE = (
    r"edit(?:ed)?[ ](?:(?:the[ ]|my[ ])?post[ ])?"
    r"(?:to[ ](?:add|clarify|fix|include|link|say)\b|for[ ](?:clari|format|gramm|spell|typo))"
)
_NEW_SENTENCE = r"(?:i|thanks?|ok|okay|wow|sorry|deltas?)\b"
# A label stands apart from the sentence after it. In "Updates, as I see them" and "UPDATE
# statements" the word is part of the sentence. Plurals usually are, so they need more to count.
_LABEL = rf"""(?:
    {_ORDINAL}(?:edit(?:s|ed)?|update[sd]?){_NUMBER_AND_DATE}[ \t*_\]):.!=—–-]{{0,20}}$
    | {_ORDINAL}(?:edit(?:s|ed)?|updated?){_NUMBER_AND_DATE}{_CLOSERS}:
    | {_ORDINAL}(?:edit|update){_NUMBER_AND_DATE}{_CLOSERS}(?:[!=—–]|\.(?!\d)|-(?![a-z]))
    | {_ORDINAL}(?:edit{_NUMBER_AND_DATE}[*\])]|update{_NUMBER_AND_DATE}[*\])]++(?![ ](?-i:[a-z])))
    | (?:edit|update){_COUNT}{_CLOSERS}[,; ][ ]?{_NEW_SENTENCE}
    | (?-i:EDIT[,;]?[ ]+[A-Z][a-z])
    | edit[ _]?\#?\d{{1,2}}\b
    | {_PURPOSE}
    | (?-i:ETA)[*_]*:
)"""
_INLINE_LABEL = rf"(?:(?:edit|update){_COUNT}[*_]{{0,3}}(?::|[ ][—–-])|{_PURPOSE})"
_FLAGS = re.I | re.M | re.X
_OPENS_LINE = re.compile(rf"^[ \t*_\#~^(\[\\=—–-]{{0,20}}{_LABEL}", _FLAGS)
_IN_BRACKETS = re.compile(
    rf"""[ ]?[*_]{{0,3}}(?:
        \([*_]{{0,3}}{_INLINE_LABEL}(?=[ *_]*[^ *_)])(?:[^()\n]|\([^()\n]{{0,500}}\)){{1,2000}}+\)
        | \[[*_]{{0,3}}{_INLINE_LABEL}(?=[ *_]*[^ *_\]])
            (?:[^\[\]\n]|\[[^\[\]\n]{{0,500}}\]){{1,2000}}+\](?!\()
    )[*_]{{0,3}}""",
    _FLAGS,
)
_IN_EMPHASIS = re.compile(
    rf"(?<=[^\s*\#>-])[ ]{{1,3}}(\*{{1,3}}|_{{1,3}}){_INLINE_LABEL}(?![*_])[^\n]{{1,2000}}?\1",
    _FLAGS,
)
_EMPHASISED_PARAGRAPH = re.compile(r"(\*{1,3}|_{1,3})(?:(?!\1).)+(?<!:)\1\s*")
_TO_LINE_END = re.compile(
    rf"(?<=[.!?)~\"”])[ \t]{{1,3}}[*_(\[]{{0,3}}(?:edit|update){_COUNT}[*_\])]{{0,3}}:.*", _FLAGS
)
_SEPARATOR = re.compile(r"^[ \t]*(?:[-_*=~—–\\][ \t]*)+$", re.M)


def without_edits(body: str) -> str:
    """Returns a post's body with the poster's edits cut out.

    It is empty if the edits cannot be cut without taking the poster's view too.
    """
    lowered = body.lower()
    if not ("edit" in lowered or "update" in lowered or "ETA" in body):
        return body
    top, rest = _split_opening(body)
    rest = _IN_EMPHASIS.sub("", _IN_BRACKETS.sub("", rest))
    rest = "".join(part for part in _paragraphs_of(rest) if not _is_closed_edit(part))
    label = _OPENS_LINE.search(rest)
    middle, bottom = (rest[: label.start()], rest[label.start() :]) if label else (rest, "")
    view = trimmed(_TO_LINE_END.sub("", middle))

    # Text that was cut but carries no label of its own may have been the view.
    above, below = _unlabelled_length(top), _unlabelled_length(bottom)
    inline = sum(len(match[0]) for match in _TO_LINE_END.finditer(middle))
    doubtful = above + below + inline if len(view) < SHORTEST_POST else above
    return "" if doubtful > 2 * len(view) else view


def _unlabelled_length(text: str) -> int:
    return sum(len(part) for part in _paragraphs_of(text) if not _OPENS_LINE.match(part))


def _split_opening(body: str) -> tuple[str, str]:
    """Splits a post into the edits at its top and the rest."""
    if not opens_with_edit(body):
        return "", body
    for line in islice(_SEPARATOR.finditer(body), _MAX_OPENING_EDITS):
        below = trimmed(body[line.end() :])
        if below and not opens_with_edit(below):
            return body[: line.start()], below
    paragraphs, start = _paragraphs_of(body), 0
    while start < len(paragraphs) and opens_with_edit(paragraphs[start]):
        label_is_alone = not re.search(r"[^\W_]", _OPENS_LINE.sub("", paragraphs[start], 1))
        start += 2 if label_is_alone else 1
    return "".join(paragraphs[:start]), "".join(paragraphs[start:])


def opens_with_edit(text: str) -> bool:
    """Returns whether the text starts with the label of an edit.

    It is False if the edit is in brackets and the post goes on after it in the same line.
    """
    bracketed = _IN_BRACKETS.match(text)
    goes_on = bracketed and text[bracketed.end() :].partition("\n")[0].strip()
    return bool(_OPENS_LINE.match(text)) and not goes_on


def _is_closed_edit(paragraph: str) -> bool:
    """Returns whether the paragraph is a complete edit, set in emphasis from start to end.

    A short one, or one that ends in a colon, is the heading of an edit that goes on below.
    """
    return (
        len(paragraph) > _LONGEST_HEADING
        and _OPENS_LINE.match(paragraph) is not None
        and _EMPHASISED_PARAGRAPH.fullmatch(paragraph) is not None
    )


def _paragraphs_of(text: str) -> list[str]:
    """Splits text into paragraphs.

    Each keeps the blank lines after it, so that joining them gives the text back.
    """
    return re.split(r"(?<=\n\n)(?!\n)", text)


def trimmed(text: str) -> str:
    """Removes the blank and separator lines that a cut leaves at either end."""
    lines = text.split("\n")
    kept = [i for i, line in enumerate(lines) if line.strip() and not _SEPARATOR.match(line)]
    return "\n".join(lines[kept[0] : kept[-1] + 1]).strip() if kept else ""
