"""A prompt template: plain text with placeholders."""

import hashlib
import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tom_cmv.prompts.conditions import CONDITIONS
from tom_cmv.prompts.kind import Kind
from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.support.paths import user_path
from tom_cmv.support.text import text_lines

MAX_CHARACTERS = 500_000  # A template or a block may be this long.
# This also matches a mistyped placeholder. Other braces, such as a JSON example's, are text.
_PLACEHOLDER = re.compile(
    r"""
      (?<!\{) \{+ [\w .!:\[\]-]* \}+                        # "{title}", "{{body}}" or "{title!r}"
    | \{ (?:title|body|mental_states|reply_[ab]) \b         # "{title", with no closing brace
    """,
    re.X,
)
_CLOSING_TAG = re.compile(r"<\s*/\s*(post|reply_[ab])\s*>", re.I)


@dataclass(frozen=True)
class Template:
    """A prompt's text, with placeholders such as {title} for an item's fields."""

    text: str
    file: str | None = None  # This is the name of the user's file.

    @property
    def hash(self) -> str:
        """The SHA-256 digest of the text, which identifies the template in logs."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    def escaped(self, quoted: str) -> str:
        """Returns a post or a reply with HTML escapes on the closing tags that the template uses.

        This keeps the quoted text from closing the tag around it.
        """
        tags = {name.lower() for name in _CLOSING_TAG.findall(self.text)}
        return _CLOSING_TAG.sub(
            lambda tag: html.escape(tag[0]) if tag[1].lower() in tags else tag[0], quoted
        )

    def render(self, block: str, fields: Mapping[str, Any]) -> str:
        """Returns the prompt, with `block` for {mental_states} and `fields` for the others."""
        text = self.text
        if not block:  # An empty block leaves no empty paragraph behind.
            text = re.sub(r"(?<=\n\n)\{mental_states\}\n\n", "", text)

        def filled(placeholder: re.Match[str]) -> str:
            name = placeholder[0][1:-1]
            return block if name == "mental_states" else self.escaped(fields[name])

        try:
            # All are filled in one pass, so that braces in a post stay text.
            return _PLACEHOLDER.sub(filled, text)
        except KeyError as error:
            raise TomCmvError(
                f"The template needs {error} in each sample's metadata. Use it with a tom-cmv task."
            ) from error


def has_escaped_tag(prompt: str) -> bool:
    """Returns whether a prompt holds one of our closing tags in its HTML-escaped form."""
    return len(_CLOSING_TAG.findall(html.unescape(prompt))) > len(_CLOSING_TAG.findall(prompt))


def read_text(typed: str | Path, what: str) -> str:
    """Reads a template or a block, without trailing spaces or surrounding blank lines.

    `what` names the file in error messages. A file over `MAX_CHARACTERS` is refused.
    """
    path = user_path(str(typed))
    problem = f"Cannot read the {what} {path}"
    fix = "Give the path of a text file in UTF-8."
    text = ""
    with failing_as(problem, fix, OSError, UnicodeError), path.open("rb") as file:
        lines = text_lines(str(path), file, MAX_CHARACTERS)
        while len(text) <= MAX_CHARACTERS and (line := next(lines, None)) is not None:
            text += line
    if len(text) > MAX_CHARACTERS:
        raise TomCmvError(
            f"The {what} {path} is over the limit of {MAX_CHARACTERS:,} characters. Shorten it."
        )
    return "\n".join(line.rstrip() for line in text.split("\n")).strip()


def load_template(typed: str | Path | None, condition: str, kind: Kind) -> Template:
    """Reads the user's template, or else the task's own, and checks its placeholders."""
    path = kind.template if typed is None else user_path(str(typed))
    text = read_text(path, "template")
    used = _PLACEHOLDER.findall(text)
    known = ("{title}", "{body}", "{mental_states}", *kind.placeholders)
    if wrong := [name for name in used if name not in known]:
        raise TomCmvError(
            f"The template {path} has the unknown placeholder {wrong[0]}. Use {', '.join(known)}."
        )
    if "{title}" not in used and "{body}" not in used:
        raise TomCmvError(f"The template {path} never shows the post. Add {{title}} and {{body}}.")
    if missing := [name for name in kind.placeholders if name not in used]:
        raise TomCmvError(f"The template {path} has no {missing[0]}. Add it.")
    replaced = CONDITIONS[condition].replaces if condition in CONDITIONS else {}
    differing = [f"{{{name}}}" for name in replaced or ["mental_states"]]
    if condition != "baseline" and not set(differing) & set(used):
        raise TomCmvError(
            f"The template {path} has no {differing[0]}, so {condition} would be the same as "
            "baseline. Add it."
        )
    return Template(text, None if typed is None else path.name)
