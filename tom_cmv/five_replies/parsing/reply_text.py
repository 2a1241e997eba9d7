"""A reply's own words, without the labels and markup around them."""

import re

from tom_cmv.five_replies.parsing.headings import is_bold, is_item_title
from tom_cmv.five_replies.parsing.lists import LABEL

_BULLET = re.compile(r"^(?:[-*+•>]|#{1,6}|\d{1,2}[.)]) +")  # "- ", "## " or "1. "
_EMPHASIS = re.compile(r"\*{2,3}|(?<!\w)__|__(?!\w)")  # "**", or "__" at the edge of a word
# For example "Reply: " or "*My response:* ".
_REPLY_LABEL = re.compile(
    r"""
      [*_]? (?: (?:my|your|the) [ ] )? (?:reply|replies|response) [*_]? : [*_]? \s*
    | "replies:" \s*        # the label, copied with its quotes
    """,
    re.I | re.X,
)
# For example "Rationale:" or "*Why it works*:".
_COMMENTARY = re.compile(r"[*_(]?(?:reasoning|rationale|explanation|why it works)[*_]?:", re.I)
# For example "This reply challenges".
_SELF_DESCRIPTION = re.compile(r"[*_(]?this (?:reply|response) \w+s\b", re.I)
# For example "(48 words)" or "*[about 50 words]*", at the end of a reply.
_WORD_COUNT = re.compile(r"[*_]? [(\[] (?:about[ ]|~)? \d+ [ ]words [)\]] [*_]? \Z", re.I | re.X)
_NO_WORDS = re.compile(
    r"""
      [\s.…*_:=\"'“”-]*                             # nothing but punctuation, such as "..."
    | [\[<] (?:your[ ])? reply [ \w]{0,12} [\]>]    # a placeholder, such as "[Your reply here]"
    """,
    re.I | re.X,
)
_QUOTES = (('"', '"'), ("“", "”"), ("‘", "’"), ("«", "»"), ("*", "*"), ("_", "_"))


def reply_text(item: str, is_surely_a_reply: bool = False) -> str:
    """Returns an item's reply, or "" if it holds none.

    An item that opens with a label such as "Explanation:" holds none, unless `is_surely_a_reply`.
    """
    lines = [_plain(line) for line in item.split("\n")]
    labelled = [i for i, line in enumerate(lines) if _REPLY_LABEL.match(line)]
    if labelled:  # The lines above "Reply:" are a title or reasoning.
        lines = lines[labelled[0] :]
        lines[0] = _REPLY_LABEL.sub("", lines[0], count=1)
    lines = [line for line in lines if not _NO_WORDS.fullmatch(line)]
    has_title = (
        not labelled and is_bold(item.partition("\n")[0]) and is_item_title("".join(lines[:1]))
    )
    kept = 0
    if is_surely_a_reply:
        kept = 2 if has_title else 1
    text = "\n".join(_before_commentary(lines, kept))
    return _unquoted(_WORD_COUNT.sub("", text).strip()).strip()


def opens_as_comment(item: str) -> bool:
    """Returns whether an item opens with a label such as "Reasoning:"."""
    return bool(_COMMENTARY.match(_plain(item.strip().partition("\n")[0])))


def _before_commentary(lines: list[str], kept: int) -> list[str]:
    """Returns the lines above the model's comment on its reply.

    A label such as "Explanation:" starts a comment, except in the first `kept` lines. A line such
    as "This response…" starts one only if a reply stands above it.
    """
    has_title = bool(lines) and is_item_title(lines[0]) and not _SELF_DESCRIPTION.match(lines[0])
    reply_start = 1 if has_title else 0
    for i, line in enumerate(lines):
        if i >= kept and _COMMENTARY.match(line):
            return lines[:i]
        if i > reply_start and _SELF_DESCRIPTION.match(line):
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
            # This finds the first closing mark that is not inside a word, as an apostrophe is,
            # with the character before it.
            first_quote = re.search(rf"(.?){re.escape(closing)}(?!(?<=\w.)\w)", inner, re.S)
            opens_again = opening != closing and 0 <= inner.find(opening) < inner.find(closing)
            if not first_quote or first_quote[1].isspace() or opens_again:
                return inner
    if len(text) > 1 and text[0] == text[-1] == "'" and not re.search(r"'(?!\w)", text[1:-1]):
        return text[1:-1]
    return text
