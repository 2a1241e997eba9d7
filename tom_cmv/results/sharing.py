"""Keeps texts, local paths and servers' addresses out of a report's files."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

from tom_cmv.metrics.signature import Signature
from tom_cmv.results.files import LogPath
from tom_cmv.support.text import digest_text

if TYPE_CHECKING:  # `tom-cmv score` imports this module, and needs no pandas.
    from tom_cmv.results.table import Run

# A server's address, such as "https://example.org/v1", "10.0.0.7" or "gpu.lab:8000".
_ADDRESS = re.compile(
    r"""
    \b\w+://[^\s'"]*[^\s'".,:;)]            # a URL, without the punctuation after it
    | \b(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?    # an IPv4 address, with or without a port
    | \b[a-z][\w-]*(?:\.[\w-]+)+:\d+        # a dotted host name with a port
    | \blocalhost:\d+
    """,
    re.X,
)
# The folders of a path, such as "/home/ann/logs/" in "/home/ann/logs/run.eval".
_FOLDERS = re.compile(
    r"""
    (?<![^\s'"(=/])                   # at the start, or after white space or one of ' " ( = /
    (?:~|\.{0,2}|[A-Za-z]:) [/\\]+    # the root: ~/, /, ./, ../ or a drive
    (?:[^\s/\\'"]+[/\\]+)*            # each folder, with its slash
    """,
    re.X,
)
# A model that is named by a local path, such as "hf//home/ann/model" or "vllm/./model".
_LOCAL_MODEL = re.compile(
    r"""
    ((?:[^/]+/)*?)                   # the provider, with its slash
    (?:~|\.{0,2}|[A-Za-z]:) [/\\]    # the root: ~/, /, ./, ../ or a drive
    .+
    """,
    re.X,
)


def shared_digest(texts: list[Any]) -> str:
    """Returns a short SHA-256 digest that stands for the texts in a shared file.

    It starts with a letter, so that a spreadsheet does not take it for a number.
    """
    return "x" + hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def shown_model(model: str) -> str:
    """Returns a model's name, with any local path reduced to its last part and a digest."""
    local = _LOCAL_MODEL.fullmatch(model)
    if not local:
        return model
    return f"{local[1]}{PureWindowsPath(model).name} ({digest_text(model)})"


def shown_signature(signature: Signature) -> Signature:
    """Returns the signature with any local path in its grader's name hidden."""
    named = {"grader": shown_model(signature.grader)} if signature.grader else {}
    return Signature.of(signature.metric, **dict(signature.settings) | named)


def shown_run(run: Run) -> Run:
    """Returns the run with local paths hidden in the names of models.

    Its own model, its graders and the writers of its states may each be named by a path.
    """
    table = run.table
    definition = dict(run.definition)
    for signature in run.signatures.values():
        if (shown := shown_signature(signature)) != signature:
            names = {str(signature): str(shown)}
            table = table.replace({"metric": names, "signature": names})
    if writers := definition.get("states_written_by"):
        definition["states_written_by"] = [shown_model(writer) for writer in writers]
    return replace(run, model=shown_model(run.model), table=table, definition=definition)


def shared_notices(notices: Sequence[str], places: Iterable[LogPath]) -> list[str]:
    """Returns the notices without folders or server addresses.

    The paths of the files in `places` are replaced literally first, since they may be relative or
    hold spaces, which the pattern for folders would miss.
    """
    files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    names = {str(form): file.name for file in files for form in (file, file.absolute())}
    for path in sorted(names, key=len, reverse=True):
        notices = [notice.replace(path, names[path]) for notice in notices]
    return [without_places(notice) for notice in notices]


def without_places(message: str) -> str:
    """Replaces server addresses with "[address]", and strips the folders from paths."""
    return _FOLDERS.sub("", _ADDRESS.sub("[address]", message))
