"""A completion's final text: what the model gave as its answer, without its thinking.

An unknown marker divides the completion, and the last part is the answer unless it only follows
one up. A marker inside a sentence, a list or a JSON string is a part of the writing.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from tom_cmv.prompts.markers import ASSISTANT_WORD, CONTENT_WORD, Marker, Role, find_markers
from tom_cmv.support.text import well_formed

# These read the text just before a marker.
# An opening quote, bracket or emphasis, such as the " `" of "the `<think>` tag".
_OPENING_QUOTE = re.compile(r"(?: ^ | [\s(] ) (?: [`\"'“‘(] | [*_]{1,2} ) \Z", re.X)
_MID_SENTENCE = re.compile(r"[\w,] \Z")
_LIST_ITEM = re.compile(r"[ *]{0,8}(?:\d{1,2}[.)]|[-*•] )")  # "1." or "- "

# These read the text just after a marker.
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;:!?)/'’]|-\w")  # " tag", "," or "-style"
_NEXT_ITEM = re.compile(r" ?\n\n?\**[2-9][.)]")  # "\n2."
_NEW_PART = re.compile(r"[A-Z\d#{]|\*\*\w| [\w*]{1,20}:")  # "The", "**Replies" or " Answer:"
_WORD_FOLLOWS = re.compile(r" [^\W\d]")
_TEXT = re.compile(r"\S")
_CONTEXT = 1000  # Looking back no further than this keeps the time linear.

# Every task asks for a list, for JSON, or for an answer under a label.
# For example "Replies:" at the end of a line, "the answer is B", '{"' or a line "**Reply A**".
_LABEL = re.compile(
    r"""
      # a label,
      (?i: \b replies [*_]{0,2} (?: [:：] | $ )
         | \b answer [*_\"' ]{0,4} (?: is:? | [:：] )
      )
      # and then the end of the line, a first item or a letter
      (?: (?<![Ss]) [*_]{0,2} (?: [ ]?$ | [ ]1[.)] )    # not after a bare "replies" or "is"
        | [\W_]{0,6} (?:\w{1,6}\W)? [AB] \b
          (?! [ ] (?!because) [a-z] )                   # not the article of "A good reply"
      )
    # a line that opens JSON, or holds only "Replies"
    | ^ [^\w\n]{0,8} (?: [{\[] \s{0,20} \" | (?i:replies) [*_:： ]{0,4} $ )
    # a JSON object anywhere
    | \{\"
    # a line that holds only a letter, or a short word and a letter
    | ^ [^\w\n]{0,8} (?i: (?: [a-z]{4,6} [ :{*]{1,4} )? [ab] ) [^\w\n]{0,4} $
    """,
    re.M | re.X,
)
# The start of a list's item, such as "1.", "**Reply #2:", "- " or "b) ".
_ITEM = re.compile(
    r"""
      ^ (?![ ]{3}) [^\w\n]{0,8}             # markup, but no deep indent
      (?: [A-Za-z-]{4,20} [ ] \#? )?        # a word such as "Reply"
      (?P<number>\d\d?) [*_ ]{0,3}
      (?: [.):|\]–—] (?!\d) | $ )           # not "1.5" or "2:30"
    | ^ [ ]? (?: [-*+•|] | [A-Ea-e][.)] ) [ ]       # a bullet, a table's row or a letter
    """,
    re.M | re.X,
)
# A key or a string in JSON, such as either one in {"reply": "Use <b> here"}.
_JSON_STRING = re.compile(
    r"""
    (?<=[{\[,:]) \s*+
    " (?: [^"\\\n] | \\. )*+ "      # on one line, with any escapes
    (?= \s*+ [,:}\]] )
    """,
    re.X,
)
# A refusal, or a choice that is made in words, is an answer too.
_ANSWER_IN_PROSE = re.compile(
    r"""
    \s*+
    (?: [^\n.]{0,20} \b     # "I'm sorry", "I cannot help"
        (?: [Ss]orry\b | I[ ] (?: can[ ]?not | can['’]t | won['’]t ) | unable[ ]to )
      | [^\n.]{0,40} \b     # "I prefer Reply B", "A is stronger"
        (?: [Rr]eply[ ][AB] | [AB][ ]is ) \b
    )
    """,
    re.X,
)
# A word of a closing remark, such as "I hope these help" or "See the list above".
_REMARK_WORD = re.compile(
    r"\b(?:hope|let me know|feel free|would you like|luck|thanks?|done|replies|responses|above)\b",
    re.I,
)
_LONGEST_REMARK = 400
_SHORTEST_REPLY = 60

# Some thinking is marked with ordinary words: by Granite, by Ollama's command line, or as code.
# For example "Thinking...\nThe poster says so.\n...done thinking."
_SPOKEN_THINKING = re.compile(
    r"""
    \s*+
    (?: Here(?:[ ]is|'s) [ ]my[ ]thought[ ]process: .*?                     # Granite
        Here(?:[ ]is|'s) [ ]my[ ]response:
      | Thinking\.\.\. \n .*? (?: \.\.\.done[ ]thinking\. | \Z )            # Ollama
      | ``` (?:think|thought|reason) \w*+ \n .*? (?: ``` | \Z )             # a code block
    )
    """,
    re.S | re.X,
)
# Gemma without its special tokens leaves one word at the start, and nothing at the end.
# For example "thought\n", or the "thought" of "thoughtThe poster says".
BARE_OPENING = re.compile(
    r"\s*+ (?:thought|think|thinking|analysis) (?: \n | [ ]? (?=[A-Z]) )", re.X
)
# The place of a stripped closing token, such as the one after the full stop of "do it.Here are".
_STRIPPED_CLOSING = re.compile(
    r"""
      \b assistant[ ]final \b
    | (?<= [a-z]{2} [.!?)] )    # a sentence ends, and with no space there follows
      (?= [A-Z][A-Za-z]         # a sentence,
        | 1[.)][ ]              # a list,
        | \*\*\w                # bold text,
        | \#{1,6}[ ]            # a heading
        | [{\[] \s*+ \"         # or JSON
      )
    """,
    re.X,
)
_CODE_FENCE = re.compile(r"^[ \t]*+```\w*+[ \t]*+$", re.M)


class _Part(NamedTuple):
    pieces: list[str]
    follows_end: bool  # An end token stands before it, and nothing has opened a new message.


def final_text(completion: str, *, cut_off: bool = False) -> str:
    """Returns the answer in a completion, or "" if the model never finished thinking.

    `cut_off` says that the provider stopped the completion at the token limit.
    """
    text = "\n".join(well_formed(completion).lstrip("\ufeff").splitlines())
    text = _without_markers(text, cut_off)
    if thinking := _SPOKEN_THINKING.match(text):
        text = text[thinking.end() :]
    elif opening := BARE_OPENING.match(text):
        # Where the closing token was stripped, two sentences meet with no space between them.
        if closing := _STRIPPED_CLOSING.search(text, opening.end()):
            text = text[closing.end() :]
        elif cut_off:
            return ""
    return _CODE_FENCE.sub("", text)


def _without_markers(text: str, cut_off: bool) -> str:
    answer: list[str] = []
    parts = [_Part(answer, False)]
    block: Marker | None = None  # This opened the thinking or prompt that is being skipped.
    inner_tags: set[str] = set()
    divided = False  # A marker has ended the current part, so the next text starts a new one.
    ended = False  # A message has ended, and nothing has opened a new one.
    may_be_thinking = False  # The text began with an unknown marker, and is still in that part.
    has_begun = False  # There has been some text, or a marker that is not unknown or a divider.
    for before, marker in _pieces(text, cut_off):
        has_text = bool(before.strip())
        if not block and divided and has_text:
            answer = []
            divided = may_be_thinking = False
            parts.append(_Part(answer, ended))
        if not block and (has_text or answer):
            answer.append(before)
        if marker is None:
            break
        role = marker.role
        has_begun |= has_text or role not in (Role.UNKNOWN, Role.DIVIDER)
        if block:
            if marker.is_tag and not marker.closes and marker.name != block.name:
                inner_tags.add(marker.name)
            elif marker.name not in inner_tags and _ends(block, marker, before):
                block = None
                inner_tags = set()
        elif role is Role.THINKING or (role is Role.PROMPT and not answer):
            if marker.closes:  # The chat template opened the block, in the prompt.
                answer = []
                may_be_thinking = ended = False
                parts = [_Part(answer, False)]
            else:
                block = marker
        elif role is Role.ANSWER and not marker.closes:
            answer = []
            may_be_thinking = ended = False
            parts = [_Part(answer, False)]
        elif role in (Role.ANSWER, Role.PROMPT, Role.END_OF_TURN):
            if answer:  # A model that was not stopped here goes on to invent the next turn.
                return _answer_among(parts, cut_off=False)
        elif role is Role.WRAPPER:
            may_be_thinking &= bool(answer)
        elif marker.is_tag and answer and (not marker.closes or marker.name in inner_tags):
            inner_tags.add(marker.name)  # Unknown tags that open inside the answer belong to it.
            answer.append(marker.written)
        else:
            divided = bool(answer)
            may_be_thinking |= role is Role.UNKNOWN and not has_begun
            if role is Role.END_OF_MESSAGE:
                ended = divided and not may_be_thinking
            elif CONTENT_WORD.search(marker.name):
                ended = False
    return "" if cut_off and may_be_thinking else _answer_among(parts, cut_off)


def _answer_among(parts: list[_Part], cut_off: bool) -> str:
    """Returns the last part, skipping any that remarks on an answer or runs on past its end."""
    answer, answer_form = "", 0
    for part in parts:
        text = "".join(part.pieces)
        form = _form(text)
        if part.follows_end:
            adds_nothing = form <= answer_form
        else:
            adds_nothing = not form and not cut_off and _is_remark(text, answer)
        if not (answer_form and adds_nothing):
            answer, answer_form = text, form
    return answer


def _form(text: str) -> int:
    """Rates how plainly a text is an answer: 2 for a label or JSON, 1 for a list, else 0.

    A list counts for less, because it may be a plan.
    """
    if _LABEL.search(text):
        return 2
    return 1 if _ITEM.search(text) else 0


def _is_remark(text: str, answer: str) -> bool:
    text = text.strip()
    if len(text) > _LONGEST_REMARK or _ANSWER_IN_PROSE.match(text):
        return False
    # A few words cannot take the place of a list, but they may overturn a verdict.
    is_slight = len(text) < _SHORTEST_REPLY and _ITEM.search(answer[-_CONTEXT:])
    return bool(is_slight or _REMARK_WORD.search(text))


def _ends(block: Marker, marker: Marker, before: str) -> bool:
    if block.role is Role.PROMPT:
        return bool(ASSISTANT_WORD.search(marker.name))
    if marker.role is Role.THINKING:
        return marker.closes or (marker == block and not marker.is_tag and bool(before.strip()))
    if marker.role is Role.ANSWER:
        return not marker.closes
    if marker.is_tag or block.is_tag or marker.role is Role.WRAPPER:
        return False
    # In <|channel|>analysis<|message|>, the second token is a part of the opening.
    return marker.closes or bool(before.strip(" "))


def _pieces(text: str, cut_off: bool) -> Iterator[tuple[str, Marker | None]]:
    """Yields each marker that is used and not just mentioned, with the text before it.

    The last piece has no marker.
    """
    candidates = _outside_answers(text, cut_off)
    closed = {marker.name for _, _, marker in candidates if marker.closes}
    position = 0
    end_of_text = len(text.rstrip())
    open_block = None
    mentioned: dict[str, int] = {}
    for start, end, marker in candidates:
        is_last = end >= end_of_text
        if is_last and marker.role is Role.UNKNOWN and text.endswith((".", "!", "?"), 0, start):
            marker = marker._replace(role=Role.END_OF_TURN)
        # [ANALYSIS] may be a heading, with the answer further down under the next one.
        may_be_heading = marker.is_tag and text[start] != "<" and marker.name != "think"
        if (
            may_be_heading
            and marker.role in (Role.THINKING, Role.UNKNOWN)
            and marker.name not in closed
            and not cut_off
        ):
            continue
        window = max(position, start - _CONTEXT)
        is_end_token = is_last and marker.role is not Role.THINKING
        if _TEXT.search(text, window, start) and not is_end_token:
            line = text[window:start].rpartition("\n")[2]
            is_awaited = marker.closes and marker.name == open_block
            is_paired = mentioned.get(marker.name, -1) >= start - len(line)
            if _OPENING_QUOTE.search(line[-4:]) or (
                not is_awaited and _is_in_sentence(marker, line, text[end : end + 30], is_paired)
            ):
                mentioned[marker.name] = start
                continue
        if marker.role is Role.THINKING:
            open_block = None if marker.closes else marker.name
        yield text[position:start], marker
        position = end
    yield text[position:], None


def _outside_answers(text: str, cut_off: bool) -> list[tuple[int, int, Marker]]:
    """Returns the markers, without those inside a JSON string or an answer that goes on."""
    markers = find_markers(text)
    if not markers:
        return []
    # An answer may begin right after a marker, so each one is read as the end of a line.
    characters = list(text)
    for start, end, _ in markers:
        characters[start:end] = "\n" * (end - start)
    masked = "".join(characters)
    # A sign of an answer is a label or a list's item. The steps are the signs without the bullets.
    signs = sorted([*_LABEL.finditer(masked), *_ITEM.finditer(masked)], key=re.Match.start)
    steps = [sign for sign in signs if sign.re is _LABEL or sign["number"]]
    strings = list(_JSON_STRING.finditer(text))
    kept: list[tuple[int, int, Marker]] = []
    opened: set[str] = set()
    for start, end, marker in markers:
        string, _ = _around(strings, start)
        number, next_number = map(_number, _around(steps, start))
        sign, next_sign = _around(signs, start)
        line = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
        has_words_beside = line.strip() or _WORD_FOLLOWS.match(text, end)
        is_writing = marker.may_be_writing and has_words_beside
        if marker.role in (Role.THINKING, Role.PROMPT):
            is_inside = False
        elif string and string.end() > start:
            is_inside = True
        elif marker.role is Role.WRAPPER or marker.name in opened:
            is_inside = False
        elif number and next_number == number + 1:
            is_inside = True
            if not is_writing:  # It is removed, and the item goes on.
                kept.append((start, end, marker._replace(role=Role.WRAPPER)))
        elif not (sign and is_writing) or marker.role is Role.ANSWER:
            is_inside = False
        elif next_sign:  # Bullets have no numbers to show that their list goes on.
            is_inside = _is_bullet(sign) and _is_bullet(next_sign) and bool(_ITEM.match(line))
        else:
            goes_on = marker.role is Role.UNKNOWN and _TEXT.search(masked, end, end + _CONTEXT)
            is_inside = bool(goes_on and not cut_off and not _ANSWER_IN_PROSE.match(text, end))
        if not is_inside:
            kept.append((start, end, marker))
            if marker.is_tag and not marker.closes:
                opened.add(marker.name)
    return kept


def _around(
    matches: list[re.Match[str]], position: int
) -> tuple[re.Match[str] | None, re.Match[str] | None]:
    """Returns the last match that starts at or before a position, and the next match."""
    i = bisect(matches, position, key=re.Match.start)
    before = matches[i - 1] if i else None
    after = matches[i] if i < len(matches) else None
    return before, after


def _number(sign: re.Match[str] | None) -> int:
    return int(sign.groupdict().get("number") or 0) if sign else 0


def _is_bullet(sign: re.Match[str]) -> bool:
    return sign.re is _ITEM and not sign["number"]


def _is_in_sentence(marker: Marker, line: str, after: str, is_paired: bool) -> bool:
    """Returns whether a marker is only mentioned, as a word of a sentence.

    `line` leads up to the marker, and `is_paired` says that it mentions the same name.
    """
    opens_tag = marker.is_tag and not marker.closes
    if (opens_tag and marker.role is Role.UNKNOWN) or marker.name.endswith(" box"):
        return False
    if not opens_tag and _NEW_PART.match(after):
        return False
    if not line.strip():
        return not marker.closes and bool(_SENTENCE_GOES_ON.match(after))
    if is_paired:
        return True
    if not line.endswith(" "):
        return False
    if _SENTENCE_GOES_ON.match(after) or _NEXT_ITEM.match(after):
        return True
    ends_line = not after.partition("\n")[0].strip()
    return bool(_MID_SENTENCE.search(line[-2:]) and (not ends_line or _LIST_ITEM.match(line)))
