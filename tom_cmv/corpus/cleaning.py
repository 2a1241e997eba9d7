"""Takes out of Reddit's text what its authors did not write, or wrote after the replies."""

import html
import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from tom_cmv.corpus.edits import trimmed, without_edits
from tom_cmv.support.text import well_formed

# The semicolon is required, because html.unescape alone would change "&copy=1" in a link.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});")
_INVISIBLE_LINE = re.compile("^ *[\u200b\ufeff][ \u200b\ufeff]*$", re.M)
_MENTION = re.compile(
    r"(?:(?:https?://)?(?:\b\w{1,5}\.)?reddit\.com/u(?:ser)?/|(?<![^\W_])/?(?<![^\W_])u\\?/)"
    r"(?:\\?[A-Za-z\d_-]){3,}",  # No user name is shorter, but "mL" and "kg" are.
    re.I,
)
# A short plain word after a quantity or a capital U is a unit, as in "40 u/day" and "U/mol".
_UNIT = re.compile(r"(?:(?<=\d[ ])u|U)\\?/[a-z][a-zA-Z]{2,5}(?![\w\\-])")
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
# A quoted line keeps its label, which shows that it quotes one of the poster's edits.
_EDIT_IN_A_SENTENCE = re.compile(r"^(?![ \t]*>)(.*?) [*_]*E(?:dit|DIT) ?\d?[*_]*:.*", re.M)
_MARKDOWN = MarkdownIt("commonmark", {"html": False})


def plain_text(text: str) -> str:
    """Undoes entities, and makes line ends and spaces plain."""
    # Some sources escape an entity twice and others once, and the text must not depend on which.
    text = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), well_formed(text))
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ").replace("\0", "")
    return _INVISIBLE_LINE.sub("", text).strip()


def clean_text(text: str) -> str:
    """Returns plain text with each mention of a user replaced by "[user]".

    Titles, bodies and replies all get this cleaning.
    """
    text = plain_text(text)
    if "/" not in text:  # The search is slow, and most texts need none.
        return text
    return _MENTION.sub(lambda at: at[0] if _UNIT.match(text, at.start()) else "[user]", text)


def clean_body(body: str) -> str:
    """Returns a post's cleaned body, without the subreddit's boilerplate or the poster's edits."""
    return without_edits(without_boilerplate(clean_text(body)))


def clean_reply(reply: str, strip_quotes: bool) -> str:
    """Returns a reply's cleaned text, without its block quotations if `strip_quotes` is set."""
    return without_quotations(clean_text(reply)) if strip_quotes else clean_text(reply)


def clean_paired_reply(reply: str, strip_quotes: bool) -> str:
    """Cleans a reply of a pair and cuts its edits, which may thank the poster for the delta."""
    text = _EDIT_IN_A_SENTENCE.sub(r"\1", without_edits(clean_text(reply))).strip()
    return without_quotations(text) if strip_quotes else text


def without_boilerplate(body: str) -> str:
    """Cuts the moderators' footer and the submission template's instructions."""
    if "footnote" not in body.lower():  # Both searches are slow, and need this word.
        return trimmed(body)
    if footer := _FOOTER.search(body):
        before = re.sub(r"(?:^|(?<=\s))[> \t*_^]{1,12}\Z", "", body[: footer.start()])
        body = f"{trimmed(before)}\n\n{trimmed(body[footer.end() :])}"
    return trimmed(_TEMPLATE_INSTRUCTIONS.sub("", body))


def without_quotations(reply: str) -> str:
    """Returns a reply without its Markdown block quotations."""
    # As in Markdown, a quotation runs on to the next blank line; ">!" opens a spoiler.
    unquoted = re.sub(r"^ {0,3}>(?!!).*(?:\n[ \t]*\S.*)*\n*", "", reply, flags=re.M)
    return unquoted.strip()


class Passages(NamedTuple):
    """Paragraphs without their markup. Code is in neither list."""

    said: list[str]
    quoted: list[str]


def passages_of(text: str) -> Passages:
    """Separates what a comment says from what it quotes, as Markdown shows them."""
    passages, depth = Passages([], []), 0
    for block in _MARKDOWN.parse(text):
        if block.tag == "blockquote":
            depth += block.nesting
        elif block.children:
            parts = (
                "\n" if part.tag == "br" else part.content
                for part in block.children
                if part.tag != "code"
            )
            (passages.quoted if depth else passages.said).append("".join(parts))
    return passages
