"""A reply's own words, without the labels and markup around them."""

import re

from tom_cmv.five_replies.parsing.headings import is_bold, is_item_title
from tom_cmv.five_replies.parsing.lists import LABEL

_BULLET = re.compile(r"^(?:[-*+•>]|#{1,6}|\d{1,2}[.)]) +")
_EMPHASIS = re.compile(r"\*{2,3}|(?<!\w)__|__(?!\w)")
_REPLY_LABEL = re.compile(
    r'[*_]?(?:(?:my|your|the) )?(?:reply|replies|response)[*_]?:[*_]?\s*|"replies:"\s*', re.I
)
_COMMENTARY = re.compile(r"[*_(]?(?:reasoning|rationale|explanation|why it works)[*_]?:", re.I)
_SELF_DESCRIPTION = re.compile(r"[*_(]?this (?:reply|response) \w+s\b", re.I)
_WORD_COUNT = re.compile(r"[*_]?[(\[](?:about |~)?\d+ words[)\]][*_]?\Z", re.I)
_NO_WORDS = re.compile(r"[\s.…*_:=\"'“”-]*|[\[<](?:your )?reply[ \w]{0,12}[\]>]", re.I)
_QUOTES = (('"', '"'), ("“", "”"), ("‘", "’"), ("«", "»"), ("*", "*"), ("_", "_"))


def reply_text(item: str, is_surely_a_reply: bool = False) -> str:
    """Returns an item's reply, or "" if it holds none.

    An item that opens as a comment does, with "Explanation:", has none unless it surely is a reply.
    """
    lines = [_plain(line) for line in item.split("\n")]
    labelled = [i for i, line in enumerate(lines) if _REPLY_LABEL.match(line)]
    if labelled:  # The lines above "Reply:" are a title or reasoning.
        lines = [_REPLY_LABEL.sub("", lines[labelled[0]], count=1), *lines[labelled[0] + 1 :]]
    lines = [line for line in lines if not _NO_WORDS.fullmatch(line)]
    has_title = (
        not labelled and is_bold(item.partition("\n")[0]) and is_item_title("".join(lines[:1]))
    )
    text = "\n".join(_before_commentary(lines, kept=1 + has_title if is_surely_a_reply else 0))
    return _unquoted(_WORD_COUNT.sub("", text).strip()).strip()


def opens_as_comment(item: str) -> bool:
    """Returns whether an item opens with a label such as "Reasoning:"."""
    return bool(_COMMENTARY.match(_plain(item.strip().partition("\n")[0])))


def _before_commentary(lines: list[str], kept: int) -> list[str]:
    """Cuts off a comment on the reply. No label makes one of the first `kept` lines a comment.

    A line such as "This response…" is a comment only if a reply stands above it.
    """
    has_title = bool(lines) and is_item_title(lines[0]) and not _SELF_DESCRIPTION.match(lines[0])
    for i, line in enumerate(lines):
        if (i >= kept and _COMMENTARY.match(line)) or (
            i > has_title and _SELF_DESCRIPTION.match(line)
        ):
            return lines[:i]
    return lines


def _plain(line: str) -> str:
    line = _BULLET.sub("", line.strip())
    if label := LABEL.match(line):
        line = line[label.end() :].lstrip("*_")
    return _EMPHASIS.sub("", line).strip()


def _unquoted(text: str) -> str:
    """Removes only quotes that enclose the whole, so `"Free" is not "fair"` is unchanged."""
    for opening, closing in _QUOTES:
        inner = text[1:].removesuffix(closing)
        is_cut_off = opening in '"“' and closing not in text[1:]
        if text.startswith(opening) and (is_cut_off or text.endswith(closing)):
            first_quote = re.search(rf"(.?){re.escape(closing)}(?!(?<=\w.)\w)", inner, re.S)
            opens_again = opening != closing and 0 <= inner.find(opening) < inner.find(closing)
            if not first_quote or first_quote[1].isspace() or opens_again:
                return inner
    if len(text) > 1 and text[0] == text[-1] == "'" and not re.search(r"'(?!\w)", text[1:-1]):
        return text[1:-1]
    return text
