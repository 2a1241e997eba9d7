"""Tells the notices that stand in place of a text that was deleted, removed or overwritten.

Reddit and the tools that overwrite comments word them in many ways. What they share is that the
text says of itself, in its first or last line, that it is gone.
"""

import re

_LONGEST_LINE = 600  # characters
_THING = r"(?:comment|post|submission|content|text|message|reply)"
_GONE_WORDS = "deleted removed redacted erased wiped purged scrubbed shredded unavailable"
_REPLACED_WORDS = "overwritten anonymized anonymised"
_KEY_WORDS = f"{_GONE_WORDS} {_REPLACED_WORDS} edited replaced".split()
_GONE = f"(?:{_GONE_WORDS.replace(' ', '|')})"
_REPLACED = f"(?:{_REPLACED_WORDS.replace(' ', '|')}|mass.deleted|mass.edited)"
_ITSELF = rf"(?:sorry, )?(?:(?:the|original) (?:\w+ ){{1,3}})?this {_THING}(?:'s \w+)? "
_HAS_BEEN = rf"(?:{_ITSELF}(?:\w+ ){{0,4}}?|{_THING} (?:\w+ly )?)"
_CAUSE = r"(?:by|with|using|via|in|for|on|at|as|due|because|to)\b"
_TOOL_OR_PROTEST = (
    r"(?:protest|\bAPI\b|third.party app|\bscript\b|\bredact\b|power ?delete|shreddit|ereddicator)"
)
_IN_BRACKETS = re.compile(
    rf"\[ ?{_HAS_BEEN}?(?:{_GONE}|{_REPLACED})(?: {_CAUSE}(?:[^\[\]]|\[[^\]]*\])*)?\.? ?\]", re.I
)
_WHOLE_TEXT = re.compile(
    rf"{_HAS_BEEN}{_GONE}(?: {_CAUSE}(?: [\w']+){{1,6}})?\.?|(?:{_GONE}|{_REPLACED})\.?", re.I
)
# "This post was removed before" opens real posts too, so a plain word needs the tool or the reason.
_OVERWRITTEN = re.compile(
    rf"\[? ?(?:{_HAS_BEEN}{_REPLACED}"
    rf"|(?:{_HAS_BEEN}(?:{_GONE}|edited|replaced)|(?:{_GONE}|{_REPLACED}|edited) {_CAUSE})"
    rf"(?:[^.]{{0,100}}{_TOOL_OR_PROTEST}|.*redact\.dev))",
    re.I,
)


def is_notice(text: str) -> bool:
    """Returns whether a text is a notice that the original was deleted, removed or overwritten."""
    text = text.strip()
    first, last = text[:_LONGEST_LINE].partition("\n")[0], text[-_LONGEST_LINE:].rpartition("\n")[2]
    ends = f"{first} {last}".lower()
    if not any(word in ends for word in _KEY_WORDS):  # This spares most texts the slow patterns.
        return False
    is_one_line = first == text
    first, last = _unmarked(first), _unmarked(last)
    return bool(
        _IN_BRACKETS.fullmatch(first)
        or (is_one_line and _WHOLE_TEXT.fullmatch(first))
        or _OVERWRITTEN.match(first)
        or _OVERWRITTEN.match(last)
    )


def _unmarked(line: str) -> str:
    """Removes emphasis and escapes. The mark of a quotation stays, since that is someone else's."""
    return " ".join(re.sub(r"[*_^\\#]", "", line).replace("’", "'").split())
