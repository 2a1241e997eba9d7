"""All that serves the corpora and id lists of earlier versions. Readers apply it once.

The second half is the cleaning of rules version 1, whose digests older id lists hold. It must never
change, so it shares no code with today's cleaning. No corpus is built with it.
"""

import html
import re
from itertools import islice
from typing import Any

from tom_cmv.corpus.records import Message, Submission
from tom_cmv.corpus.rules import RULES_VERSION
from tom_cmv.support.errors import TomCmvError

CORPUS_FORMAT = 2
ID_LIST_FORMAT = 2


def upgraded_manifest(stored: dict[str, Any], corpus_name: str) -> dict[str, Any]:
    """Returns a stored manifest with any missing fields added, and refuses a newer format."""
    if stored["format_version"] > CORPUS_FORMAT:
        raise TomCmvError(
            f"The corpus {corpus_name} has format {stored['format_version']}, and this tom-cmv "
            f"reads up to format {CORPUS_FORMAT}. Upgrade tom-cmv."
        )
    return {"pairs_hash": None, "pairs_states_hash": None} | stored  # Format 1 has no pairs.


def upgraded_header(stored: dict[str, Any]) -> dict[str, Any]:
    """Returns an id list's header with its versions filled in, and refuses a newer one.

    A list that was made under rules version 1 does not state its version.
    """
    header = {"format_version": 1, "rules_version": 1} | stored
    if header["format_version"] > ID_LIST_FORMAT or header["rules_version"] > RULES_VERSION:
        raise TomCmvError("The id list comes from a newer tom-cmv. Upgrade tom-cmv.")
    return header


def as_once_cleaned(record: Message, rules_version: int, strip_quotes: bool) -> list[str] | None:
    """Returns a post's title and body, or a reply's text, as an earlier version cleaned them.

    It returns None if that version of the rules cleaned as today's do.
    """
    if rules_version != 1:
        return None
    text = _clean_text(record.body)
    if isinstance(record, Submission):
        return [_clean_text(record.title), _without_edits(_without_boilerplate(text))]
    return [_QUOTATION.sub("", text).strip() if strip_quotes else text]


_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});")
_INVISIBLE_LINE = re.compile("^ *[\u200b\ufeff][ \u200b\ufeff]*$", re.M)
_MENTION = re.compile(
    r"(?:(?:https?://)?(?:\b\w{1,5}\.)?reddit\.com/u(?:ser)?/|(?<![^\W_])/?(?<![^\W_])u\\?/)"
    r"(?:\\?[A-Za-z\d_-]){2,}",
    re.I,
)
_FOOTER = re.compile(
    r"(?:hello,? (?:users|people) of cmv\b[^\n]{0,10}?)?"
    r"this is a footnote from (?:your|the)(?: cmv)? mod.*?(?:happy cmving!?[*_]*|\Z)",
    re.I | re.S,
)
_TEMPLATE_INSTRUCTIONS = re.compile(
    r"[*_]{0,3}please leave the footnote below[^\n]{0,200}?"
    r"body of your post\.?(?: thank you!?)?[*_]*",
    re.I,
)
_QUOTATION = re.compile(r"^ {0,3}>(?!!).*(?:\n[ \t]*\S.*)*\n*", re.M)
_SEPARATOR = re.compile(r"^[ \t]*(?:[-_*=~—–\\][ \t]*)+$", re.M)
_MAX_OPENING_EDITS = 20
_ORDINAL = (
    r"(?:final|last|late|quick|small|minor|major|big|important|another|first|second|third|\d\w\w)"
)
_COUNT = r"(?:[ \t]*(?:\#?\d{1,2}(?:[./]\d{1,4}){0,2}|[ivx]{1,4}|one|two|three|four|five)\b)?"
_ASIDE = r"(?:[ \t]*[(\[][^)\]\n]{0,60}[)\]])?"
# "Update your priors" and "Edited photos are lies" open paragraphs too, so the word is not enough.
_EDIT_MARKER = re.compile(
    rf"""
    ^[ \t*_\#~^(\[\\=—–-]{{0,20}}(?:
        (?:{_ORDINAL}[ ])?(?:edit(?:s|ed)?|update[sd]?){_COUNT}{_ASIDE}
            (?:[ \t*_\])]*(?:[:;,!—–]|\.(?!\d)|-(?![a-z])|=|$)
               | [*\])] | [ ]to[ ](?:add|clarify|say)\b)
        | (?-i:EDIT(?:S|ED)?|UPDATE[SD]?)(?![a-z])(?![ ](?-i:[A-Z]{{2}}))
        | edit[ ]?\#?\d{{1,2}}\b
        | edit(?:ed)?[ ]for[ ](?:clari|format|gramm|spell|typo)
        | (?-i:ETA)[*_]*:
    )
    | (?<=[.!?)])[ \t]{{1,3}}[*_(\[]{{0,3}}(?:edit|update){_COUNT}[*_]*:
    """,
    re.I | re.M | re.X,
)


def _clean_text(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), text)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ").replace("\0", "")
    return _MENTION.sub("[user]", _INVISIBLE_LINE.sub("", text).strip())


def _without_boilerplate(body: str) -> str:
    if footer := _FOOTER.search(body):
        before = re.sub(r"(?:^|(?<=\s))[> \t*_^]{1,12}\Z", "", body[: footer.start()])
        body = f"{_trimmed(before)}\n\n{_trimmed(body[footer.end() :])}"
    return _trimmed(_TEMPLATE_INSTRUCTIONS.sub("", body))


def _without_edits(body: str) -> str:
    """Cuts the poster's edits, which come after the replies and give them away."""
    if _EDIT_MARKER.match(body):
        lines = islice(_SEPARATOR.finditer(body), _MAX_OPENING_EDITS)
        below = (_trimmed(body[line.end() :]) for line in lines)
        post = next((text for text in below if not _EDIT_MARKER.match(text)), "")
        body = post or _after_marked_paragraphs(body)
    marker = _EDIT_MARKER.search(body)
    return _trimmed(body[: marker.start()]) if marker else body


def _after_marked_paragraphs(body: str) -> str:
    paragraphs = re.split(r"(?<=\n\n)(?!\n)", body)
    start = 0
    while start < len(paragraphs) and (marker := _EDIT_MARKER.match(paragraphs[start])):
        is_heading = not re.search(r"[^\W_]", paragraphs[start][marker.end() :])
        start += 2 if is_heading else 1
    return "".join(paragraphs[start:])


def _trimmed(text: str) -> str:
    """Removes the blank and separator lines that a cut leaves at either end."""
    lines = text.split("\n")
    kept = [i for i, line in enumerate(lines) if line.strip() and not _SEPARATOR.match(line)]
    return "\n".join(lines[kept[0] : kept[-1] + 1]).strip() if kept else ""
