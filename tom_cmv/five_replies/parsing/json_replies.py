"""Replies that a model wrote as JSON, whole or cut off."""

import json
import re

from pydantic_core import from_json

# The start of JSON, such as the '["' of 'Replies: ["First", "Second"]'.
_START = re.compile(
    r"""
    (?: ^ | : ) [ \t]*      # at the start of a line, or after a colon
    ( \[ \s* ["{]           # a list of strings or objects
    | \{ \s* "              # or an object
    )
    """,
    re.M | re.X,
)
_REPLY_KEY = re.compile(r"(?:reply|response|answer)?[ _#-]*\d+", re.I)  # "reply_1" or "1"
_LIST_KEYS = ("replies", "responses", "answers")
_TEXT_KEYS = ("reply", "text", "response", "content", "answer", "body", "argument", "message")
# Attempts are limited because each one that fails may read to the end of the completion.
_ATTEMPTS = 50


def json_replies(text: str) -> list[str]:
    """Returns the replies in the last JSON value that holds some.

    JSON that is only quoted, inside a sentence or a numbered list, gives none.
    """
    values = []
    position = 0
    for _ in range(_ATTEMPTS):
        if not (start := _START.search(text, position)):
            break
        value, position = _decode(text, start.start(1))
        rest_of_line = text[position:].partition("\n")[0]
        if not rest_of_line.strip(" ,`"):
            values.append(value)
    lists = [replies for value in values if (replies := _replies_in(value))]
    if not lists:  # The model may have written one object a line.
        if len(values) <= 1:
            return []
        return [text for text in map(_text_of, values) if text]
    among_list_items = re.search(r"^\W{0,4}\d[.)]", text[position:], re.M)
    return [] if among_list_items else lists[-1]


def _decode(text: str, start: int) -> tuple[object, int]:
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError):
        pass
    # Models often leave a comma before a closing bracket, or are cut off before the end.
    mended = re.sub(r",(\s*[\]}])", r"\1", text[start:])
    try:
        return from_json(mended, allow_partial="trailing-strings"), len(text)
    except ValueError:
        return None, start + 1


def _replies_in(value: object) -> list[str]:
    if isinstance(value, list):
        return [text for item in value if (text := _text_of(item))]
    if not isinstance(value, dict):
        return []
    for key, inner in value.items():
        if key.lower().endswith(_LIST_KEYS):
            return _replies_in(inner)
    return [_text_of(inner) for key, inner in value.items() if _REPLY_KEY.fullmatch(key)]


def _text_of(item: object) -> str:
    if isinstance(item, dict):
        texts = {key.lower(): text for key, text in item.items() if isinstance(text, str)}
        keys = [key for key in _TEXT_KEYS if key in texts]
        keys += [key for key in texts if _REPLY_KEY.fullmatch(key)]
        return texts[keys[0]] if keys else ""
    return item if isinstance(item, str) else ""
