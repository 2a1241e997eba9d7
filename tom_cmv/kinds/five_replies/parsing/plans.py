"""Tells replies from a plan or draft, in a completion that was cut off with no thinking marker.

Many chat templates open the thinking block in the prompt, so a model that is cut off inside it
leaves no marker at all. Only the wording shows that it had not begun to answer.
"""

import re

from tom_cmv.kinds.five_replies.parsing.headings import is_title
from tom_cmv.kinds.five_replies.parsing.lists import ItemList, Style

_OPENS_AS_THINKING = re.compile(r"\s*+[^\n]{0,20}\b(?:thinking|thought) process\b", re.I)
# Replies speak to the poster, and a plan speaks about the poster or the work to be done.
_ABOUT_THE_TASK = re.compile(r"\b(?:the (?:poster|post|user|task|prompt)|(?-i:OP)|draft)\b", re.I)
_STILL_WORKING = re.compile(
    r"\b(?:let me(?! know)|let['’]s|wait,|hmm|(?:i|we) (?:need|must|should)|draft|plan\b|"
    r"word count|now (?:write|count|check))",
    re.I,
)


def is_draft(text: str, section: str, replies: list[str]) -> bool:
    """Whether the model was still working on the replies under its last `Replies:` line."""
    _, last_line, rest = section.rpartition(replies[-1].rpartition("\n")[2])
    is_nested = section.lstrip("\n").startswith("   ") and _OPENS_AS_THINKING.match(text)
    return bool(is_nested or (last_line and _STILL_WORKING.search(rest)))


def is_plan(text: str, lists: list[ItemList]) -> bool:
    """The prompt asks for reasoning first, so lists that nothing calls replies are suspect."""
    if _OPENS_AS_THINKING.match(text):
        return True
    if lists[-1].style is Style.LABEL:
        return False
    lead_in = "\n".join(text.split("\n")[: lists[0].line_number]).strip()
    if lead_in and (not is_title(lead_in) or _STILL_WORKING.search(lead_in)):
        return True
    return any(map(_ABOUT_THE_TASK.search, lists[0].items))
