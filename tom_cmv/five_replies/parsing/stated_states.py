"""The mental states that a model names itself, under `self_inferred`."""

import re
from collections.abc import Collection

from tom_cmv.five_replies.parsing.parser import before_replies

_STATEMENT = re.compile(
    r"^[ \t>#*_•-]*+(?:\d[.)] ++)?[*_]*+(?:(?:the )?poster['’]s )?(sentiment|emotion|intent)"
    r"(?:s|ion)?[*_ ]*+[:：][*_ ]*(.*)$",
    re.I | re.M,
)


def stated_states(completion: str) -> dict[str, str]:
    """What follows `Sentiment:`, `Emotion:` and `Intent:`, where each first stands."""
    return {state: line[2].strip() for state, line in _statements(completion).items()}


def named_label(statement: str, labels: Collection[str]) -> str | None:
    """The one label named. A model that copies the instruction names several, and gets None."""
    named = {word for word in re.findall(r"[a-z]+", statement.lower()) if word in labels}
    return named.pop() if len(named) == 1 else None


def without_stated_states(completion: str) -> str:
    """The stated states are often a list too, and must not be taken for replies."""
    if len(lines := _statements(completion)) > 1:
        for line in lines.values():
            # The model's thinking may hold a draft of the same line.
            completion = completion.replace(line[0], "", -1 if line[2] else 1)
    return completion


def _statements(completion: str) -> dict[str, re.Match[str]]:
    lines = list(_STATEMENT.finditer(before_replies(completion)))
    return {line[1].lower(): line for line in reversed(lines)}
