"""Finds the letter that a completion gives as its answer. Every rule treats A and B alike."""

import re
import unicodedata

from tom_cmv.prompts.final_text import final_text
from tom_cmv.support.errors import ArgumentError

_OPENING = r"""(?:[\s*_"'`“‘(\[{$<]|\\(?:[(\[]|[a-z]+(?=\{))){0,16}+"""
_CLOSING = r"""(?:[ *_"'`”’)\]}$>]|\\[)\]]){0,16}+"""
_NOUN = r"(?i:reply|option|letter|response|choice|argument|comment)[ _]"
_LETTER = rf"{_OPENING}(?P<noun>{_NOUN})?{_OPENING}(?P<letter>[ABab])(?![^\W_]|['’-]\w)"
_HEDGE = r"(?i:(?:probably|(?:most )?likely|definitely|clearly|I think|it is|it['’]s|X =) ){0,2}"
_CHOICE = rf"{_OPENING}{_HEDGE}(?:{_LETTER}|(?i:neither|both|none|tie)\b)"
_COLON = r"""[*_"' ]{0,4}(?:[:=]|[-–—] )"""
_LEAD_IN = r"(?i:(?:so|thus|therefore|actually|my|the|final|correct|corrected)[,: ]++){0,3}"
_ADVERB = r"(?: (?!reply)(?:\w+ly|best|better|more|most|far|much|still|also|just|indeed)\b)"
_ENDS = rf"(?:{_CLOSING}(?:[^\w ]|\Z)| (?:because|since|as|and|here|overall)\b)"
_WINS = (
    r"(?:changed|shifted) (?:\S+ ){0,3}(?:view|mind)|wins|won|(?:got|earned|received) the delta"
    r"|(?:is|was|seems) (?:the one|(?:the )?(?:winner|better|best|stronger"
    r"|(?:more|most) (?:likely|persuasive|convincing|compelling)))"
    # "Better written" and "more likely to annoy" praise or blame a reply, and choose none.
    rf"(?: (?i:one|reply|argument|answer|choice))?(?=(?!, but){_ENDS}| (?:than|for th|to th)"
    r"| (?:that|to|to have) (?:\w+ly )?(?:chang|shift|persuad|convinc|mov|w[io]n|earn|be the))"
)

# These are the ways to choose, the plainest first. The prompt asks for the first.
_ANSWER_LINE = re.compile(
    rf"(?:^[^\w\n]{{0,8}}+|[.!?] [*_]*+){_LEAD_IN}_*+(?i:answer){_COLON}{_CHOICE}", re.M
)
_AS_ASKED = re.compile(r"^[^\w\n]{0,8}ANSWER\b", re.M)
_ANSWER_LABEL = re.compile(rf"(?<![^\W_])(?i:answer){_COLON}{_CHOICE}")
_MARKED = re.compile(
    r"(?:\\boxed|\bANSWER (?=[AB]\b)|\b(?i:answer|choice|verdict|winner|decision|prediction|pick)"
    rf"(?:{_COLON}|[*_ ]{{1,4}}(?:is|would be)[*_ ]{{0,4}}:?)){_CHOICE}"
)
_IN_PASSING = [
    re.compile(rf"^(?=.)[# ]*+{_LETTER}{_CLOSING}[\s.]*+\Z", re.M),
    re.compile(rf"^(?=.)(?!{_OPENING}{_NOUN}){_LETTER}{_CLOSING}\.?$", re.M),
    re.compile(
        r"(?:\bI(?:['’](?:d|ll)| would| will)? (?:choose|pick|select|go with)"
        rf"|\b(?:that|which) (?:\w+ ){{0,2}}changed [^.\n]{{1,40}} (?:is|was):?"
        rf"|\b(?=(?:{_NOUN})?[AB]{_CLOSING}(?<= )(?:\w+ly |most likely )?(?:{_WINS})\b(?!['’])))"
        + _LETTER
    ),
    re.compile(rf"^(?=[AB][.)] ){_LETTER}", re.M),
]

_ANSWER_TAG = re.compile(r"<(?:answer|choice)>(?=[^<]{1,30}</)", re.I)
# Our own tag names a reply, as in "ANSWER: <reply_b>", unless it opens a quotation of that reply.
_REPLY_TAG = re.compile(r"(?:(?<=[^\n])|(?<=:\n)|\A(?=\S+\s*\Z))<reply_([ab])>", re.I)
_ANOTHER_LETTER = re.compile(
    rf"{_CLOSING}(?:/|&|or|and|vs\.?|(,))(?: ANSWER:)?{_OPENING}(?:{_NOUN})?[AB]\b(?(1)(?! [a-z]))"
)
_REJECTED = re.compile(
    rf"{_CLOSING}(?:(?:is|was|did|does|would)(?: not|n['’]t)|fail(?:s|ed)"
    r"|(?:is|was) (?:the )?(?:wrong|weak|less|worse))"
)
_DOUBT = re.compile(r"(?i)(?:\b(?:if|whether|not|nor|or|doubt|unlikely|some)|n['’]t)\b")
_CLAUSE_END = re.compile(r"[.!?,;:\n]| but ")
_NOTHING_MORE = re.compile(_ENDS)
_QUESTION = re.compile(r"[^.!,;:\n?]{0,80}+\?")
# A letter goes on with a verb or a small word, and the article in "A good reply" does not.
_NOT_A_NOUN_PHRASE = re.compile(
    rf"{_ADVERB}*+(?! [a-z])|{_ADVERB}*+ (?:\w+(?<![sui])s|\w+ed(?! (?:{_NOUN}|answer|view))"
    r"|because|since|due|given|as|by|for|in|on|over|to|with|and|or|but|though|although|not|rather"
    r"|is|was|did|had|won|would|could|might|may|must|should|will|can|which|it|here|overall|of"
    r"|gave|made|took|met|got|led|felt|spoke|said|brought"
    r"|\w+ (?:the|a|an|this|their|his|her|them|it|more))(?![\w-])"
)


def parse_choice(completion: str) -> str | None:
    """Returns the letter that a completion of changed_view chooses: "A", "B" or None.

    The last "ANSWER:" line decides, or else a single clear choice. Thinking is never read.
    """
    if not isinstance(completion, str):
        raise ArgumentError(f"The completion is {type(completion).__name__}. Pass its text.")
    return letter_in(completion)


def letter_in(completion: str, cut_off: bool = False) -> str | None:
    """Like `parse_choice`. `cut_off` says that the provider stopped at the token limit."""
    text = _REPLY_TAG.sub(lambda tag: f"Reply {tag[1].upper()} ", completion)
    text = final_text(_ANSWER_TAG.sub("\nChoice: ", text), cut_off=cut_off)
    text = unicodedata.normalize("NFKC", text).strip()  # Some models write unbreakable spaces.
    if lines := [*filter(_is_choice, _ANSWER_LINE.finditer(text))]:
        return _the_one_letter([*filter(_is_firm, lines)][-1:] or lines)
    if unread := [*_AS_ASKED.finditer(text)]:  # What comes before such a line is only reasoning.
        text = text[unread[-1].start() :]
    if labelled := [*filter(_is_choice, _ANSWER_LABEL.finditer(text))]:
        line_start = text.rfind("\n", 0, labelled[-1].start())
        return _the_one_letter([choice for choice in labelled if choice.start() > line_start])
    # Reasoning that was cut off has come to no conclusion, and may end in a heading.
    is_reasoning = cut_off and len(text.split()) > 2
    for form in [_MARKED] if is_reasoning else [_MARKED, *_IN_PASSING]:
        if choices := [c for c in form.finditer(text) if _is_choice(c) and _is_asserted(c)]:
            return _the_one_letter(choices)
    return None


def _is_choice(match: re.Match[str]) -> bool:
    text, end = match.string, match.end()
    is_article = match["letter"] and not (match["noun"] or _NOT_A_NOUN_PHRASE.match(text, end))
    return not (is_article or _REJECTED.match(text, end))


def _is_firm(line: re.Match[str]) -> bool:
    """A line such as "Answer: B would be wrong" is a remark on the answer before it."""
    is_labelled = "ANSWER" in line[0] or "final" in line[0].lower()
    return is_labelled or bool(_NOTHING_MORE.match(line.string, line.end()))


def _is_asserted(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 200) : match.start()]
    is_doubted = _DOUBT.search(_CLAUSE_END.split(before)[-1])
    return not (is_doubted or _QUESTION.match(match.string, match.end()))


def _the_one_letter(choices: list[re.Match[str]]) -> str | None:
    if any(_ANOTHER_LETTER.match(choice.string, choice.end()) for choice in choices):
        return None
    letters = {choice["letter"] and choice["letter"].upper() for choice in choices}
    return letters.pop() if len(letters) == 1 else None
