"""The markers that models put around their thinking and answers, and what each one means.

Every model family has its own markers, so none is looked up in a list. A marker is known by its
shape, and its role by the words in it.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

# These fragments are in verbose syntax, so a pattern that includes one needs re.X.

# The name inside a token or tag, such as "im_end", "seed:think" or "end▁of▁sentence".
_NAME = r"[^\W\d] [\w:.▁-]{0,40}+"
# A tokenizer's special token. Each branch has an example beside it.
_SPECIAL_TOKEN = rf"""
      < (?: [|｜] /? {_NAME} (?:[ ]{_NAME}){{0,3}} [|｜]?     # <|im_end|>
          | /? {_NAME} \|                                   # <turn|>
          | /? unused \d+                                   # <unused94>
          | (?:start|end) _of_ \w+                          # <end_of_turn>
        ) >
    | \[ (?: \| /? {_NAME} \|                               # [|assistant|]
           | unused \d+                                     # [unused16]
           | (?:BEGIN|START|END) [ _] [A-Z_ ]+              # [BEGIN FINAL RESPONSE]
         ) \]
    | \[e~\[                                                # [e~[, which ends a turn
    | [◁⟨⟪⟦【] /? (?=[A-Za-z]) {_NAME} [▷⟩⟫⟧】]               # ◁/think▷
"""
# A token may be followed by the name of a speaker or channel, as in <|channel|>analysis.
_CHANNEL = r"""
    [ ]?
    (?: think | thinking | thought | analysis | commentary | final | answer | response | message
      | assistant | model | user | system
    )
    (?: [ ]to= \w+ )?           # a recipient, as in "assistant to=user"
    (?= [ ]? (?: < | $ ) )      # another token follows, or the line ends
"""
# These names are all that is left of some markers when a server strips the special tokens.
# For example "assistantfinal", or the "analysis" of a completion that opens "analysisWe need".
_BARE_WORDS = r"""
      assistant (?: final | answer | response | analysis | commentary | [ ]to=(?:self|user) )
    | thinkresponse
    | responsemessage \Z
    | \A \s*+       # these count only at the start of the text
      (?: (?:analysis|final) (?=[A-Z<*#{]) | to=(?:self|user) )
"""
# A tag in ordinary characters. Each branch has examples beside it.
_TAG = rf"""
      <<? /? {_NAME} (?: [ ] {_NAME} = "[^"<>\n]*+" )*+ [ ]? >>?    # </think>, <reply n="1">
    | \[ (?: /? [A-Z] [A-Z_ ]{{2,30}} | / [a-z_]{{4,30}} ) \]       # [THINK], [/answer]
    | [\[{{«]{{1,2}} /? (?i:think|thinking|thought|reasoning) [\]}}»]{{1,2}}    # [[think]], «think»
"""
_MARKER = re.compile(
    rf"(?:{_SPECIAL_TOKEN}) (?:{_CHANNEL})? | {_BARE_WORDS} | (?P<tag>{_TAG})", re.M | re.X
)

# The patterns below read a marker's name: its words in lower case, with spaces between them.

# For example "final answer", "replies" or "assistant to user".
_ANSWER_WORD = re.compile(
    r"""
      final | answer | respons | repl[iy] | solution | output | result | verdict | argument
    | \b (?: list | json | to[ ]user )      # only at the start of a word
    """,
    re.X,
)
# For example "thinking", "scratchpad" or "assistant to self".
_THINKING_WORD = re.compile(
    r"""
      think | thought | reason | analy[sz] | scratch | reflect | monolog | deliberat | commentary
    | 思考                                  # "thinking" in Chinese
    | \b (?: cot | inner | to[ ]self ) \b   # only as whole words
    """,
    re.X,
)
_CLOSING_WORD = re.compile(r"\b(?:end|close|stop|suffix)|responsemessage")
# For example "endoftext", "end of turn" or "eot id".
_END_WORD = re.compile(
    r"\b (?: end [ ]? of [ ]? (?:text|turn|sentence) | im[ ]end | eo[st] | pad | return ) \b", re.X
)
_END_OF_MESSAGE = re.compile(
    r"""
      eom (?:[ ]id)?                        # "eom id"
    | end (?: [ ] (?:of[ ])? message )?     # "end", "end of message"
    | (?:assistant|message) [ ] end         # "assistant end"
    """,
    re.X,
)
ASSISTANT_WORD = re.compile(r"assistant|chatbot|model")
CONTENT_WORD = re.compile(r"\b(?:message|content|text)\b")
_START_WORD = re.compile(rf"{ASSISTANT_WORD.pattern}|\b(?:bos|sentence)\b")
_HTML = re.compile(r"[a-z\d]{1,3}|strong|span|code|table|blockquote|html|body")


class Role(Enum):
    """What a marker says about the text around it."""

    THINKING = auto()
    ANSWER = auto()
    PROMPT = auto()
    END_OF_TURN = auto()
    END_OF_MESSAGE = auto()  # Some models end their turn with it, and others their thinking.
    WRAPPER = auto()  # It encloses text, and says nothing of the text around it.
    DIVIDER = auto()
    UNKNOWN = auto()


class Marker(NamedTuple):
    """A token or tag as it was written, with its name and what it means."""

    written: str
    name: str
    role: Role
    closes: bool
    is_tag: bool  # Tags are also ordinary writing, so they are trusted less than special tokens.

    @property
    def may_be_writing(self) -> bool:
        """Whether the marker could also be ordinary writing.

        A citation in 【】 and [END RANT] have the shapes of special tokens.
        """
        ambiguous_starts = ("⟨", "⟪", "⟦", "【", "[BEGIN", "[START", "[END")
        return self.is_tag or self.written.startswith(ambiguous_starts)


def find_markers(text: str) -> list[tuple[int, int, Marker]]:
    """Returns everything in a text that is shaped like a marker, with its start and end."""
    markers = []
    for match in _MARKER.finditer(text):
        if marker := _marker(match[0], is_tag=bool(match["tag"])):
            markers.append((match.start(), match.end(), marker))
    return markers


@lru_cache(maxsize=256)
def _marker(written: str, is_tag: bool) -> Marker | None:
    """Classifies a marker by its name, or returns None for HTML, which is only formatting."""
    label = written.split()[0] if '="' in written else written
    name = " ".join(re.findall(r"[^\W_]+", label.lower()))
    closes = bool("/" in label or _CLOSING_WORD.search(name) or re.match(r"<\w+\|>", label))
    # The later word decides, so <response_analysis> is thinking.
    answer_word = _ANSWER_WORD.search(name)
    if answer_word and not _THINKING_WORD.search(name, answer_word.end()):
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
