"""Finds the letter that a completion gives as its answer. Every rule treats A and B alike."""

import re
import unicodedata

from tom_cmv.prompts.final_text import final_text
from tom_cmv.support.errors import ArgumentError

# These fragments are in verbose syntax, so a pattern that includes one needs re.X.

# The markup before a letter, such as the "**(" of "**(A)**" or the "$\text{" of "$\text{A}$".
_OPENING = r"""
    (?: [\s*_"'`“‘(\[{$<]                   # space, emphasis, a quote or a bracket
      | \\ (?: [(\[] | [a-z]+ (?=\{) )      # a LaTeX bracket or command
    ){0,16}+
"""
# The markup after a letter, such as the ")**" of "**(A)**".
_CLOSING = r"""
    (?: [ *_"'`”’)\]}$>]    # space, emphasis, a quote or a bracket
      | \\ [)\]]            # a LaTeX bracket
    ){0,16}+
"""
_NOUN = r"(?i:reply|option|letter|response|choice|argument|comment)[ _]"
# For example "B", "**Reply A" or "option (b".
_LETTER = rf"""
    {_OPENING} (?P<noun>{_NOUN})?
    {_OPENING} (?P<letter>[ABab])
    (?! [^\W_] | ['’-]\w )      # not the start of "Although", "A's" or "B-grade"
"""
# Up to two hedges before a letter, such as "I think it's ".
_HEDGE = r"""
    (?i:
        (?: probably | (?:most[ ])?likely | definitely | clearly | I[ ]think | it[ ]is | it['’]s
          | X[ ]=       # the prompt's placeholder, as in "ANSWER: X = B"
        ) [ ]
    ){0,2}
"""
# For example "probably Reply B", or a refusal to choose, such as "neither".
_CHOICE = rf"{_OPENING} {_HEDGE} (?: {_LETTER} | (?i:neither|both|none|tie) \b )"
# What follows a label, such as ":", "**:", " =" or " - ".
_COLON = r"""[*_"' ]{0,4} (?: [:=] | [-–—][ ] )"""
# Up to three words before "answer", such as "So, my final ".
_LEAD_IN = r"(?i: (?:so|thus|therefore|actually|my|the|final|correct|corrected) [,: ]++ ){0,3}"
# A space and an adverb, such as " clearly" or " still".
_ADVERB = r"""
    (?: [ ] (?!reply)       # it ends in "ly", but is no adverb
        (?:\w+ly|best|better|more|most|far|much|still|also|just|indeed) \b
    )
"""
# The end of a statement of choice, such as "**." or " because".
_ENDS = rf"""
    (?: {_CLOSING} (?: [^\w ] | \Z )    # punctuation, or the end of the line or text
      | [ ] (?:because|since|as|and|here|overall) \b
    )
"""
# What is said of a winner: "changed the poster's view", "won" or "is the stronger reply".
_WINS = rf"""
      (?:changed|shifted) [ ] (?:\S+[ ]){{0,3}} (?:view|mind)
    | wins | won
    | (?:got|earned|received) [ ]the[ ]delta
    | (?:is|was|seems) [ ]
      (?: the[ ]one
        | (?:the[ ])?
          (?: winner | better | best | stronger
            | (?:more|most) [ ] (?:likely|persuasive|convincing|compelling)
          )
      )
      (?: [ ] (?i:one|reply|argument|answer|choice) )?
      # "Better written" and "more likely to annoy" praise or blame a reply, and choose none.
      (?= (?!,[ ]but) {_ENDS}
        | [ ] (?:than|for[ ]th|to[ ]th)                     # "better than", "best for the poster"
        | [ ] (?:that|to|to[ ]have) [ ] (?:\w+ly[ ])?       # "more likely to have changed"
          (?:chang|shift|persuad|convinc|mov|w[io]n|earn|be[ ]the)
      )
"""

# These are the ways to choose, the plainest first. The prompt asks for the first.

# For example "ANSWER: B" or "So, my final answer: **Reply A**".
_ANSWER_LINE = re.compile(
    rf"""
    (?: ^ [^\w\n]{{0,8}}+       # the start of a line, with any markup
      | [.!?] [ ] [*_]*+        # or the start of a sentence
    )
    {_LEAD_IN} _*+ (?i:answer) {_COLON} {_CHOICE}
    """,
    re.M | re.X,
)
# A line that opens with "ANSWER", whatever follows.
_AS_ASKED = re.compile(r"^[^\w\n]{0,8}ANSWER\b", re.M)
# The label anywhere in a line, as in "which leads me to this answer: B".
_ANSWER_LABEL = re.compile(rf"(?<![^\W_]) (?i:answer) {_COLON} {_CHOICE}", re.X)
# For example "\boxed{A}", "ANSWER B", "Verdict: B" or "my choice would be Reply A".
_MARKED = re.compile(
    rf"""
    (?: \\boxed
      | \b ANSWER [ ] (?=[AB]\b)        # the prompt's label without its colon
      | \b (?i:answer|choice|verdict|winner|decision|prediction|pick)
        (?: {_COLON} | [*_ ]{{1,4}} (?:is|would[ ]be) [*_ ]{{0,4}} :? )
    )
    {_CHOICE}
    """,
    re.X,
)
_IN_PASSING = [
    # A last line that holds only the choice, such as "## Reply B".
    re.compile(rf"^ (?=.) [# ]*+ {_LETTER} {_CLOSING} [\s.]*+ \Z", re.M | re.X),
    # Any line that holds only a letter, such as "**B**".
    re.compile(
        rf"""
        ^ (?=.)
        (?! {_OPENING} {_NOUN} )        # "Reply B" above other text is a heading
        {_LETTER} {_CLOSING} \.? $
        """,
        re.M | re.X,
    ),
    # A sentence, such as "I'd pick B", "the reply that changed their view is A" or "B won".
    re.compile(
        rf"""
        (?: \b I (?: ['’](?:d|ll) | [ ]would | [ ]will )? [ ] (?:choose|pick|select|go[ ]with)
          | \b (?:that|which) [ ] (?:\w+[ ]){{0,2}} changed [ ] [^.\n]{{1,40}} [ ] (?:is|was) :?
          | \b (?=      # the letter comes first, and is then said to win
                (?:{_NOUN})? [AB] {_CLOSING} (?<=[ ])
                (?: \w+ly[ ] | most[ ]likely[ ] )?
                (?:{_WINS}) \b (?!['’])     # "won", but not "won't"
            )
        )
        {_LETTER}
        """,
        re.X,
    ),
    # A line that opens like an option of a multiple-choice question, such as "B) It gives facts".
    re.compile(rf"^ (?= [AB] [.)] [ ] ) {_LETTER}", re.M | re.X),
]

# The opening tag of "<answer>B</answer>".
_ANSWER_TAG = re.compile(r"<(?:answer|choice)>(?=[^<]{1,30}</)", re.I)
# Our own tag names a reply, as in "ANSWER: <reply_b>", unless it opens a quotation of that reply.
_REPLY_TAG = re.compile(
    r"""
    (?: (?<=[^\n])              # inside a line
      | (?<=:\n)                # under a line that ends in a colon
      | \A (?= \S+ \s* \Z )     # as the completion's only word
    )
    <reply_([ab])>
    """,
    re.I | re.X,
)
# A second letter after the first, such as the " or B" of "A or B" or the ", B" of "A, B".
_ANOTHER_LETTER = re.compile(
    rf"""
    {_CLOSING} (?: / | & | or | and | vs\.? | (,) )
    (?:[ ]ANSWER:)? {_OPENING} (?:{_NOUN})? [AB] \b
    (?(1) (?![ ][a-z]) )        # after a comma, "B is vague" starts a new clause
    """,
    re.X,
)
# What follows a letter that is ruled out, such as " didn't", " fails" or " is the weaker".
_REJECTED = re.compile(
    rf"""
    {_CLOSING}
    (?: (?:is|was|did|does|would) (?: [ ]not | n['’]t )
      | fail(?:s|ed)
      | (?:is|was) [ ] (?:the[ ])? (?:wrong|weak|less|worse)
    )
    """,
    re.X,
)
# A word that keeps its clause from asserting a choice, as in "if the answer is A".
_DOUBT = re.compile(r"(?i)(?:\b(?:if|whether|not|nor|or|doubt|unlikely|some)|n['’]t)\b")
_CLAUSE_END = re.compile(r"[.!?,;:\n]| but ")
_NOTHING_MORE = re.compile(_ENDS, re.X)
# The rest of a clause that ends in a question mark.
_QUESTION = re.compile(r"[^.!,;:\n?]{0,80}+\?")
# A letter goes on with a verb or a small word, and the article in "A good reply" does not.
# For example, this matches after the "A" of "A.", "A clearly addresses it" and "A because".
_NOT_A_NOUN_PHRASE = re.compile(
    rf"""
      {_ADVERB}*+ (?![ ][a-z])      # no lowercase word follows
    | {_ADVERB}*+ [ ]
      (?: \w+ (?<![sui]) s                              # "offers", but not "serious"
        | \w+ed (?! [ ] (?:{_NOUN}|answer|view) )       # "offered", but not "detailed answer"
        # conjunctions and prepositions
        | because|since|due|given|as|by|for|in|on|over|to|with|and|or|but|though|although|not|rather
        # auxiliary verbs and other small words
        | is|was|did|had|won|would|could|might|may|must|should|will|can|which|it|here|overall|of
        # irregular past tenses
        | gave|made|took|met|got|led|felt|spoke|said|brought
        # any word that takes an object, as in "hit the"
        | \w+ [ ] (?:the|a|an|this|their|his|her|them|it|more)
      )
      (?![\w-])
    """,
    re.X,
)


def parse_choice(completion: str) -> str | None:
    """Returns the letter that a completion of changed_view chooses: "A", "B" or None.

    The last "ANSWER:" line decides, or else a single clear choice. Thinking is never read.
    """
    if not isinstance(completion, str):
        raise ArgumentError(f"The completion is {type(completion).__name__}. Pass its text.")
    return letter_in(completion)


def letter_in(completion: str, cut_off: bool = False) -> str | None:
    """Returns the letter that a completion chooses, by the rules of `parse_choice`.

    `cut_off` says that the provider stopped at the token limit.
    """
    text = _REPLY_TAG.sub(lambda tag: f"Reply {tag[1].upper()} ", completion)
    text = final_text(_ANSWER_TAG.sub("\nChoice: ", text), cut_off=cut_off)
    text = unicodedata.normalize("NFKC", text).strip()  # Some models write unbreakable spaces.
    if lines := list(filter(_is_choice, _ANSWER_LINE.finditer(text))):
        firm_lines = list(filter(_is_firm, lines))
        return _the_one_letter([firm_lines[-1]] if firm_lines else lines)
    # What comes before an "ANSWER" line is only reasoning, even if that line gave no letter above.
    if unread := list(_AS_ASKED.finditer(text)):
        text = text[unread[-1].start() :]
    if labelled := list(filter(_is_choice, _ANSWER_LABEL.finditer(text))):
        line_start = text.rfind("\n", 0, labelled[-1].start())
        return _the_one_letter([choice for choice in labelled if choice.start() > line_start])
    # Reasoning that was cut off has come to no conclusion, and may end in a heading.
    is_reasoning = cut_off and len(text.split()) > 2
    forms = [_MARKED] if is_reasoning else [_MARKED, *_IN_PASSING]
    for form in forms:
        if choices := [c for c in form.finditer(text) if _is_choice(c) and _is_asserted(c)]:
            return _the_one_letter(choices)
    return None


def _is_choice(match: re.Match[str]) -> bool:
    text, end = match.string, match.end()
    is_article = match["letter"] and not (match["noun"] or _NOT_A_NOUN_PHRASE.match(text, end))
    return not (is_article or _REJECTED.match(text, end))


def _is_firm(line: re.Match[str]) -> bool:
    """Returns whether an answer line may overrule the ones before it.

    A line such as "Answer: B would be wrong" is only a remark on the answer before it.
    """
    is_labelled = "ANSWER" in line[0] or "final" in line[0].lower()
    return is_labelled or bool(_NOTHING_MORE.match(line.string, line.end()))


def _is_asserted(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 200) : match.start()]
    is_doubted = _DOUBT.search(_CLAUSE_END.split(before)[-1])
    return not (is_doubted or _QUESTION.match(match.string, match.end()))


def _the_one_letter(choices: list[re.Match[str]]) -> str | None:
    if any(_ANOTHER_LETTER.match(choice.string, choice.end()) for choice in choices):
        return None
    # A choice such as "neither" has no letter, and so conflicts with one that has.
    letters = {choice["letter"].upper() if choice["letter"] else None for choice in choices}
    return letters.pop() if len(letters) == 1 else None
