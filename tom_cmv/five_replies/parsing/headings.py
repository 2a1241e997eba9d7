"""What a heading over a list, or a title over an item, says about the text below it."""

import re

REASONING_HEADING = re.compile(
    r"[\W_]*+(?:here(?: is|['’]s| are) (?=\w+ \w+ (?:process|steps)))?"
    r"(?:(?:my|the|a|step[- ]by[- ]step) )*"
    r"(?:reasoning|analysis|thinking|thoughts?|steps|plan|notes?|explanations?)"
    r"(?: process| steps|,? \(?step[- ]by[- ]step\)?)?[\W_]*+",
    re.I,
)
_SOURCES = re.compile(
    r"[\W_]*+(?:here are |for )?(?:\w++ ){0,2}"
    r"(?:sources?|references?|citations|bibliography|(?:further|suggested|recommended) reading|"
    r"works cited|footnotes|links)(?: \(?[\w&]++\)?){0,3}[\W_]*+",
    re.I,
)
_TITLE = re.compile(r"\s*+(?:#.*|\*\*.*\*\*|.*[:：][*_]*+)\s*+")
_TITLE_WORDS = 6
NAMES_REPLIES = re.compile(r"repl(?:y|ies)|response|answer|argument|rebuttal|comment", re.I)
# For example "Better responses:", "**Final Answer:**" or "Here are five shorter replies:".
_NEW_REPLIES = re.compile(
    r"""
    [\W_]*+ (?:now,?[ ])?
    (?: here[ ]are[ ] (?:[\w-]+,?[ ]){0,3} (?:replies|responses) \b .*
      | (?:(?:my|the|five|5|final|new|better|shorter|\w+ed)[ ])+
        (?:replies|responses|answers?|(?:counter-?)?arguments|rebuttals|comments) [\W_]*+
    )
    """,
    re.I | re.X,
)


def offers_new_replies(line: str) -> bool:
    """Returns whether a heading presents replies, where others only speak of earlier ones."""
    return bool(_NEW_REPLIES.fullmatch(line))


def is_title(line: str) -> bool:
    return len(line) < 100 and bool(_TITLE.fullmatch(line))


def is_bold(line: str) -> bool:
    """Returns whether the whole line is in bold."""
    return bool(re.fullmatch(r"\s*+\*\*[^*]++\*\*[:\s]*+", line))


def ends_sentence(line: str) -> bool:
    return line.rstrip("*_\"'”’) ").endswith(tuple(".!?…。！？"))


def is_item_title(line: str) -> bool:
    return len(line.split()) <= _TITLE_WORDS and not (
        ends_sentence(line) or line.endswith(('"', "”"))
    )


def names_sources(line: str) -> bool:
    return len(line) < 100 and bool(_SOURCES.fullmatch(line)) and not NAMES_REPLIES.search(line)
