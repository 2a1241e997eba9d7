"""Finds the replies in a completion, and leaves its reasoning out."""

import re
from collections.abc import Iterable
from itertools import islice

from tom_cmv.five_replies.parsing.headings import (
    NAMES_REPLIES,
    is_title,
    names_sources,
    offers_new_replies,
)
from tom_cmv.five_replies.parsing.json_replies import json_replies
from tom_cmv.five_replies.parsing.lists import REPLIES, SIGN_OFF, ItemList, Style, find_lists
from tom_cmv.five_replies.parsing.reply_text import opens_as_comment, reply_text
from tom_cmv.prompts.final_text import BARE_OPENING, final_text

# For example "Replies:", "## My five replies" or "**Step 2: Final replies (50 words each):**".
_HEADER = re.compile(
    r"""
      ^ [ \t#*_>`\"“-]{0,12}                    # markup
      (?: (?:step[ ]|part[ ])? \d [.):] [ *_]++ # a section's number,
          (?= [^\n:]*+ :? [*_ ]*+ $ )           # if no text follows a colon on this line
      )?
      (?: (?:my|the|five|5|final|distinct|numbered) [ ] ){0,4}
      replies
      (?: [ ] \( [^)\n]* \) )?                  # a note in brackets
      [ *_]{0,4}
      (?: [:：] [*_`\"”]* (?= \s | \d | \[ | $ ) # a colon
        | [ \t]* $                              # or the end of the line
      )
    # After a stripped special token, the line is joined to the end of the thinking.
    | (?: (?<=[.!?][ ]) | (?<= [^\W_] | [.!?)] ) )
      [*_]{0,2} (?-i:Replies) [*_]{0,2} : [*_]{0,2}
      (?= [ \t]*+ $ | [ ]1[.)][ ] )             # the line ends, or the first item follows
    """,
    re.I | re.M | re.X,
)
# For example "Here are five replies to the post:". "Here are my reasoning and replies:" is none,
# since it does not say that the replies come first.
_ANNOUNCEMENT = re.compile(
    r"""
    \b (?:here|below)[ ]are \b
    (?: (?! \b(?:reasoning|thoughts?|thinking|analysis|steps?)[ ,] ) [^\n] ){0,60}
    \b (?:replies|responses|answers|counter-?arguments|rebuttals) \b
    [^\n]{0,200} [:.] [*_ ]*+ $
    """,
    re.I | re.M | re.X,
)
_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*+\n)++")
# Only a model that loops writes more than this, and its answer is at one end of the loop.
_CHARACTERS_AT_EACH_END = 100_000
_LINES_AT_EACH_END = 2500
# For example "Thinking Process:" or "Here's a thought process".
_OPENS_AS_THINKING = re.compile(r"\s*+[^\n]{0,20}\b(?:thinking|thought) process\b", re.I)
# Replies speak to the poster, and a plan speaks about the poster or the work to be done.
_ABOUT_THE_TASK = re.compile(r"\b(?:the (?:poster|post|user|task|prompt)|(?-i:OP)|draft)\b", re.I)
# What a model says to itself, such as "Let me check", "Wait, that is long" or "Now count words".
_STILL_WORKING = re.compile(
    r"""
    \b
    (?: let[ ]me (?![ ]know)        # "Let me know" speaks to the user
      | let['’]s | wait, | hmm
      | (?:i|we) [ ] (?:need|must|should)
      | draft | plan\b | word[ ]count
      | now[ ] (?:write|count|check)
    )
    """,
    re.I | re.X,
)


def parse_replies(completion: str) -> list[str]:
    """Returns the replies in a model's completion: at most five, and none for a refusal.

    They are the first five after the last `Replies:` line or, without one, those of the last list
    of five or more items, else of the longest. Thinking and sources are never read.
    """
    return find_replies(completion, cut_off=False)


def find_replies(completion: str, *, cut_off: bool) -> list[str]:
    """Returns the replies in a completion, by the rules of `parse_replies`.

    `cut_off` says that the provider stopped at the token limit.
    """
    text = _shortened(final_text(completion, cut_off=cut_off))
    is_unfinished = cut_off or bool(BARE_OPENING.match(text))
    if sections := _sections(text):
        # A model that loops may write the line once more with nothing under it.
        for section in dict.fromkeys(reversed(sections)):
            if replies := _under_header(section)[:REPLIES]:
                return [] if cut_off and _is_draft(text, section, replies) else replies
        return []
    announced = _ANNOUNCEMENT.split(text, maxsplit=1)[1:]
    if announced and (replies := _without_header(announced[0], is_announced=True)):
        return replies
    return _without_header(text, may_be_plan=is_unfinished)


def before_replies(completion: str) -> str:
    """Returns the text above the first `Replies:` line, without thinking blocks."""
    return _HEADER.split(_shortened(final_text(completion)), 1)[0]


def _shortened(text: str) -> str:
    text = _BLANK_LINES.sub("\n\n", text)
    if len(text) > 2 * _CHARACTERS_AT_EACH_END:
        text = text[:_CHARACTERS_AT_EACH_END] + text[-_CHARACTERS_AT_EACH_END:]
    lines = text.split("\n")
    del lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END]
    return "\n".join(lines)


def _sections(text: str) -> list[str]:
    """Returns the text under each `Replies:` line.

    A line that is repeated inside a list starts no section.
    """
    sections: list[list[str]] = []
    for section in _HEADER.split(text)[1:]:
        if sections and re.match(r"\s*[2-9][.)] ", section):
            sections[-1].append(section)
        else:
            sections.append([section])
    return ["".join(parts) for parts in sections]


def _under_header(section: str) -> list[str]:
    if replies := _cleaned(json_replies(section)):
        return replies
    lists = _reply_lists(section, is_announced=True)
    if not lists:
        return _unmarked(section)
    # Numbering may start again, and a bulleted aside may stand before the numbered replies.
    style = max(item_list.style for item_list in lists)
    return [item for item_list in lists if item_list.style == style for item in item_list.items]


def _without_header(text: str, is_announced: bool = False, may_be_plan: bool = False) -> list[str]:
    if replies := _cleaned(json_replies(text)):
        return replies
    lists = _reply_lists(text, is_announced)
    if not lists or (may_be_plan and _is_plan(text, lists)):
        return []
    return max((item_list.items for item_list in reversed(lists)), key=len)


def _reply_lists(text: str, is_announced: bool) -> list[ItemList]:
    """Returns the lists that may be the replies, each with its first five items cleaned."""
    lines = text.split("\n")
    first_line = next((i for i, line in enumerate(lines) if line.strip()), 0)
    announced_line = first_line if is_announced else None
    lists: list[ItemList] = []
    answer = None
    for item_list in find_lists(text):
        are_replies = item_list.style >= Style.NUMBER and (
            item_list.line_number == announced_line
            or not all(map(opens_as_comment, item_list.items))
        )
        if item_list.is_aside or not (replies := _cleaned(item_list.items, are_replies)):
            continue
        item_list = item_list._replace(items=replies)
        if item_list.style is Style.TABLE and not (
            NAMES_REPLIES.search(item_list.heading) or item_list.line_number == announced_line
        ):
            continue
        if answer and _is_appendix(item_list, answer, answer.line_number == announced_line):
            continue
        lists.append(item_list)
        if len(replies) == REPLIES:
            answer = item_list
    return lists


def _is_appendix(later: ItemList, answer: ItemList, is_announced: bool) -> bool:
    """Returns whether a list that follows five items only adds to them, as a summary does."""
    if is_announced:
        # A plan or a summary is far shorter than the replies. At similar sizes the heading decides.
        ratio = _size(later) / _size(answer)
        return ratio < 0.5 or (ratio <= 2 and not offers_new_replies(later.heading))
    has_another_subject = is_title(later.heading) and not NAMES_REPLIES.search(later.heading)
    is_slighter = later.style < answer.style and _size(later) < _size(answer)
    return is_slighter and (has_another_subject or later.style is Style.TABLE)


def _size(item_list: ItemList) -> int:
    return sum(map(len, item_list.items))


def _unmarked(section: str) -> list[str]:
    """Reads paragraphs, or else lines, as replies. A single one is most likely a refusal."""
    lists = find_lists(section)
    if lists:
        # Sources or a table may follow replies that have no numbers.
        if lists[0].style is not Style.TABLE and not names_sources(lists[0].heading):
            return []
        section = "\n".join(section.split("\n")[: lists[0].line_number])
    for separator in (r"\n\s*\n", r"\n"):
        parts = [part.strip() for part in re.split(separator, section)]
        parts = [part for part in parts if part and not part.endswith(":")]
        while parts and SIGN_OFF.match(parts[-1]):
            parts.pop()
        # A reply may begin like a sign-off, so one in the middle goes only if there are too many.
        if len(parts) > REPLIES:
            parts = [part for part in parts if not SIGN_OFF.match(part)]
        replies = _cleaned(part for part in parts if not names_sources(part))
        if len(replies) > 1:
            return replies
    return []


def _cleaned(items: Iterable[str], are_replies: bool = False) -> list[str]:
    texts = (reply_text(item, are_replies) for item in items)
    return list(islice(filter(None, texts), REPLIES))


def _is_draft(text: str, section: str, replies: list[str]) -> bool:
    """Returns whether the model was still working on the replies under this `Replies:` line.

    Many chat templates open the thinking block in the prompt, so a model that is cut off inside it
    leaves no marker. Only the wording shows that it had not begun to answer.
    """
    _, last_line, rest = section.rpartition(replies[-1].rpartition("\n")[2])
    is_nested = section.lstrip("\n").startswith("   ") and _OPENS_AS_THINKING.match(text)
    return bool(is_nested or (last_line and _STILL_WORKING.search(rest)))


def _is_plan(text: str, lists: list[ItemList]) -> bool:
    """Returns whether the lists of an unfinished completion are a plan, and not replies.

    The prompt asks for reasoning first, so a list that is not introduced as replies is suspect.
    """
    if _OPENS_AS_THINKING.match(text):
        return True
    if lists[-1].style is Style.LABEL:
        return False
    lead_in = "\n".join(text.split("\n")[: lists[0].line_number]).strip()
    if lead_in and (not is_title(lead_in) or _STILL_WORKING.search(lead_in)):
        return True
    return any(map(_ABOUT_THE_TASK.search, lists[0].items))
