"""What a heading over a list, or a title over an item, says about the text below it."""

import re

# For example "**Reasoning:**", "## Step-by-step analysis" or "Here's my thought process:".
REASONING_HEADING = re.compile(
    r"""
    [\W_]*+
    (?: here (?:[ ]is|['’]s|[ ]are) [ ]
        (?= \w+[ ] \w+[ ] (?:process|steps) )   # only before words such as "my reasoning steps"
    )?
    (?: (?: my | the | a | step[- ]by[- ]step ) [ ] )*
    (?:reasoning|analysis|thinking|thoughts?|steps|plan|notes?|explanations?)
    (?: [ ]process | [ ]steps | ,?[ ] \(? step[- ]by[- ]step \)? )?
    [\W_]*+
    """,
    re.I | re.X,
)
# For example "Sources:", "Here are some useful links:" or "**References (APA style)**".
_SOURCES = re.compile(
    r"""
    [\W_]*+ (?: here[ ]are[ ] | for[ ] )?
    (?:\w++[ ]){0,2}                        # up to two words before
    (?: sources? | references? | citations | bibliography
      | (?:further|suggested|recommended) [ ]reading
      | works[ ]cited | footnotes | links
    )
    (?: [ ] \(? [\w&]++ \)? ){0,3}          # up to three words after
    [\W_]*+
    """,
    re.I | re.X,
)
_TITLE = re.compile(
    r"""
    \s*+
    (?: \# .*               # "## Summary"
      | \*\* .* \*\*        # "**Summary**"
      | .* [:：] [*_]*+     # "Summary:"
    )
    \s*+
    """,
    re.X,
)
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
    """Returns whether a line is short, and is a heading, is in bold or ends in a colon."""
    return len(line) < 100 and bool(_TITLE.fullmatch(line))


def is_bold(line: str) -> bool:
    """Returns whether the whole line is in bold."""
    return bool(re.fullmatch(r"\s*+\*\*[^*]++\*\*[:\s]*+", line))


def ends_sentence(line: str) -> bool:
    """Returns whether a line ends as a sentence does, ignoring closing quotes and markup."""
    return line.rstrip("*_\"'”’) ").endswith(tuple(".!?…。！？"))


def is_item_title(line: str) -> bool:
    """Returns whether a line has only a few words, and ends no sentence or quotation."""
    return len(line.split()) <= _TITLE_WORDS and not (
        ends_sentence(line) or line.endswith(('"', "”"))
    )


def names_sources(line: str) -> bool:
    """Returns whether a line is a heading over sources or links, with no word for replies."""
    return len(line) < 100 and bool(_SOURCES.fullmatch(line)) and not NAMES_REPLIES.search(line)
