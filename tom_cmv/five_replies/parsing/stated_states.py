"""The mental states that a model names itself, under `self_inferred`."""

import re
from collections.abc import Collection

from tom_cmv.five_replies.parsing.parser import before_replies

# For example "Sentiment: negative" or "2. **The poster's emotions:** anger".
_STATEMENT = re.compile(
    r"""
    ^ [ \t>#*_•-]*+ (?: \d[.)] [ ]++ )? [*_]*+      # markup, and an item's number
    (?: (?:the[ ])? poster['’]s [ ] )?
    (sentiment|emotion|intent) (?:s|ion)?           # group 1: the state
    [*_ ]*+ [:：] [*_ ]*
    (.*) $                                          # group 2: what is said of it
    """,
    re.I | re.M | re.X,
)


def stated_states(completion: str) -> dict[str, str]:
    """Returns what follows the first `Sentiment:`, `Emotion:` and `Intent:`, by state."""
    return {state: line[2].strip() for state, line in _statements(completion).items()}


def named_label(statement: str, labels: Collection[str]) -> str | None:
    """Returns the one label that a statement names, or None if it names none or several.

    A model that copies the instruction names several.
    """
    named = {word for word in re.findall(r"[a-z]+", statement.lower()) if word in labels}
    return named.pop() if len(named) == 1 else None


def without_stated_states(completion: str) -> str:
    """Returns the completion without its lines of stated states, if it has two or more.

    The stated states are often a list too, and must not be taken for replies.
    """
    if len(lines := _statements(completion)) > 1:
        for line in lines.values():
            if line[2]:  # Every copy goes, since the thinking may hold a draft of the same line.
                completion = completion.replace(line[0], "")
            else:
                completion = completion.replace(line[0], "", 1)
    return completion


def _statements(completion: str) -> dict[str, re.Match[str]]:
    lines = list(_STATEMENT.finditer(before_replies(completion)))
    return {line[1].lower(): line for line in reversed(lines)}
