"""The markers that models put around their thinking and answers, and what each one means.

Every model family has its own markers, so none is looked up in a list. A marker is known by its
shape, and its role by the words in it.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

_NAME = r"[^\W\d][\w:.▁-]{0,40}+"
_SPECIAL_TOKEN = (
    rf"<(?:[|｜]/?{_NAME}(?: {_NAME}){{0,3}}[|｜]?|/?{_NAME}\||/?unused\d+|(?:start|end)_of_\w+)>"
    rf"|\[(?:\|/?{_NAME}\||unused\d+|(?:BEGIN|START|END)[ _][A-Z_ ]+)\]|\[e~\["
    rf"|[◁⟨⟪⟦【]/?(?=[A-Za-z]){_NAME}[▷⟩⟫⟧】]"
)
# A token may be followed by the name of a speaker or channel, as in <|channel|>analysis.
_CHANNEL = (
    r" ?(?:think|thinking|thought|analysis|commentary|final|answer|response|message"
    r"|assistant|model|user|system)(?: to=\w+)?(?= ?(?:<|$))"
)
# These names are all that is left of some markers when a server strips the special tokens.
_BARE_WORDS = (
    r"assistant(?:final|answer|response|analysis|commentary| to=(?:self|user))"
    r"|thinkresponse|responsemessage\Z|\A\s*+(?:(?:analysis|final)(?=[A-Z<*#{])|to=(?:self|user))"
)
_TAG = (
    rf'<<?/?{_NAME}(?: {_NAME}="[^"<>\n]*+")*+ ?>>?'
    r"|\[(?:/?[A-Z][A-Z_ ]{2,30}|/[a-z_]{4,30})\]"
    r"|[\[{«]{1,2}/?(?i:think|thinking|thought|reasoning)[\]}»]{1,2}"
)
_MARKER = re.compile(rf"(?:{_SPECIAL_TOKEN})(?:{_CHANNEL})?|{_BARE_WORDS}|(?P<tag>{_TAG})", re.M)

_ANSWER_WORD = re.compile(
    r"final|answer|respons|repl[iy]|solution|output|result|verdict|argument|\b(?:list|json|to user)"
)
_THINKING_WORD = re.compile(
    r"think|thought|reason|analy[sz]|scratch|reflect|monolog|deliberat|commentary|思考"
    r"|\b(?:cot|inner|to self)\b"
)
_CLOSING_WORD = re.compile(r"\b(?:end|close|stop|suffix)|responsemessage")
_END_WORD = re.compile(r"\b(?:end ?of ?(?:text|turn|sentence)|im end|eo[st]|pad|return)\b")
_END_OF_MESSAGE = re.compile(r"eom(?: id)?|end(?: (?:of )?message)?|(?:assistant|message) end")
ASSISTANT_WORD = re.compile(r"assistant|chatbot|model")
CONTENT_WORD = re.compile(r"\b(?:message|content|text)\b")
_START_WORD = re.compile(rf"{ASSISTANT_WORD.pattern}|\b(?:bos|sentence)\b")
_HTML = re.compile(r"[a-z\d]{1,3}|strong|span|code|table|blockquote|html|body")


class Role(Enum):
    THINKING = auto()
    ANSWER = auto()
    PROMPT = auto()
    END_OF_TURN = auto()
    END_OF_MESSAGE = auto()  # Some models end their turn with it, and others their thinking.
    WRAPPER = auto()  # It encloses text, and says nothing of the text around it.
    DIVIDER = auto()
    UNKNOWN = auto()


class Marker(NamedTuple):
    written: str
    name: str
    role: Role
    closes: bool
    is_tag: bool  # Tags are also ordinary writing, so they are trusted less than special tokens.

    @property
    def may_be_writing(self) -> bool:
        """A citation in 【】 and [END RANT] have the shapes of special tokens."""
        return self.is_tag or self.written.startswith((*"⟨⟪⟦【", "[BEGIN", "[START", "[END"))


def find_markers(text: str) -> list[tuple[int, int, Marker]]:
    """The start and end of everything in a text that is shaped like a marker."""
    return [
        (*match.span(), marker)
        for match in _MARKER.finditer(text)
        if (marker := _marker(match[0], bool(match["tag"])))
    ]


@lru_cache(maxsize=256)
def _marker(written: str, is_tag: bool) -> Marker | None:
    """None for an HTML tag, which is only formatting."""
    label = written.split()[0] if '="' in written else written
    name = " ".join(re.findall(r"[^\W_]+", label.lower()))
    closes = bool("/" in label or _CLOSING_WORD.search(name) or re.match(r"<\w+\|>", label))
    # The later word decides, so <response_analysis> is thinking.
    if (answer_word := _ANSWER_WORD.search(name)) and not _THINKING_WORD.search(
        name, answer_word.end()
    ):
        role = Role.WRAPPER if is_tag and "final" not in name else Role.ANSWER
    elif _THINKING_WORD.search(name):
        role = Role.THINKING
    elif _END_WORD.search(name) or label in ("</s>", "<turn|>", "[e~[", "[END]", "<end>"):
        role = Role.END_OF_TURN
    elif not is_tag and _END_OF_MESSAGE.fullmatch(name):
        role = Role.END_OF_MESSAGE
    elif not is_tag and re.search(r"\b(?:user|system)\b", name):
        role = Role.PROMPT
    elif name.endswith(" box") or label == "<s>":
        role = Role.WRAPPER
    elif CONTENT_WORD.search(name) or _START_WORD.search(name):
        role = Role.WRAPPER if is_tag else Role.DIVIDER
    elif is_tag and _HTML.fullmatch(name):
        return None
    else:
        role = Role.UNKNOWN
    return Marker(written, name, role, closes, is_tag)
