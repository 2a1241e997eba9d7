"""A score's explanation, as the Markdown that Inspect View renders."""

import re
import textwrap
from collections.abc import Sequence

from tom_cmv.five_replies.completion import Discussion
from tom_cmv.metrics.catalogue import METRICS
from tom_cmv.metrics.scoring import MetricResult
from tom_cmv.metrics.signature import Signature

EXCERPT_CHARACTERS = 160
_NO_REPLIES = "No usable reply was found in the completion, which scores 0."
_GAP = "\u200b\u2003"  # View gives cells no padding, and it trims a plain space.


def numbered(replies: Sequence[str]) -> str:
    """Joins the replies into a numbered list, which a score shows as its answer."""
    return "\n".join(f"{number}. {reply}" for number, reply in enumerate(replies, 1))


def explain(discussion: Discussion, result: MetricResult) -> str:
    """Returns the explanation of a max-mapped score: its matrix and each reply's best match."""
    if not discussion.replies:
        return _NO_REPLIES
    table = _table_head(discussion)
    matches = []
    for i, (reply, row) in enumerate(zip(discussion.replies, result.matrix, strict=True), 1):
        best = row.index(max(row))
        cells = [f"{value:.3f}" for value in row]
        cells[best] = f"**{cells[best]}**"
        table.append(_row(str(i), *cells))
        matches.append(
            f"**Reply {i}** ({_excerpt(reply)}) matched **human {best + 1}** "
            f"({_excerpt(discussion.references[best])})"
        )
    parts = [
        f"**{result.value:.3f}**: the mean of each reply's best match.",
        "\n".join(table),
        *matches,
    ]
    if result.truncated_replies or result.truncated_references:
        parts.append(
            f"Cut to the encoder's limit: {result.truncated_replies} of the model's replies and "
            f"{result.truncated_references} of the human ones."
        )
    if caveat := METRICS[Signature.parse(result.signature).metric].caveat:
        parts.append(_as_text(caveat))
    return "\n\n".join(parts)


def matches_explained(
    discussion: Discussion, reasons: Sequence[Sequence[str | None]], grader: str, caveat: str
) -> str:
    """Returns the explanation of a grader's matches: their table and the reason for each.

    `reasons` has the matrix's shape, with None where there is no match.
    """
    if not discussion.replies:
        return _NO_REPLIES
    table = _table_head(discussion)
    lines = []
    for i, (reply, row) in enumerate(zip(discussion.replies, reasons, strict=True), 1):
        table.append(_row(str(i), *("0" if reason is None else "**1**" for reason in row)))
        matches = [
            f"**human {j}**: {_excerpt(why)}" for j, why in enumerate(row, 1) if why is not None
        ]
        lines.append(f"**Reply {i}** ({_excerpt(reply)}) matched {'; '.join(matches) or 'nobody'}")
    matched = sum(any(reason is not None for reason in row) for row in reasons)
    opening = f"**{matched} of {len(reasons)}** replies matched, says {_as_text(grader)}."
    return "\n\n".join([opening, "\n".join(table), *lines, _as_text(caveat)])


def _table_head(discussion: Discussion) -> list[str]:
    humans = [f"{_GAP}Human {number}" for number in range(1, len(discussion.references) + 1)]
    alignments = ["---:"] * len(humans)
    return [_row("Reply", *humans), _row("---", *alignments)]


def verdicts_explained(replies: Sequence[str], verdicts: Sequence[bool | None], grader: str) -> str:
    """Returns the explanation of a grader's verdicts, with a line for each reply."""
    if not replies:
        return _NO_REPLIES
    words = {True: "correct", False: "not correct", None: "the verdict cannot be read"}
    lines = [
        f"**Reply {number}** ({_excerpt(reply)}): **{words[verdict]}**"
        for number, (reply, verdict) in enumerate(zip(replies, verdicts, strict=True), 1)
    ]
    return "\n\n".join([f"The opinion of {_as_text(grader)}, not checked against people.", *lines])


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _excerpt(text: str) -> str:
    start = text[: 2 * EXCERPT_CHARACTERS]
    short = textwrap.shorten(start, EXCERPT_CHARACTERS, placeholder="…")
    if short == "…":  # The first word alone is too long, as in a text without spaces.
        short = start[:EXCERPT_CHARACTERS] + "…"
    return f"“{_as_text(short)}”"


def _as_text(text: str) -> str:
    # View escapes <, > and & itself, and a backslash before them would make its entities show.
    return re.sub(r"([\\`*_\[\]|#$~])", r"\\\1", " ".join(text.split()))
