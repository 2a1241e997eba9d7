"""Conditions that are made from a user's files: a block with {column} fields, and their states."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from tom_cmv.prompts.conditions import (
    CONDITIONS,
    FROM_STATES_FILE,
    OUR_NAMES,
    STATES,
    Condition,
    States,
)
from tom_cmv.prompts.state_table import StateTable, read_state_table
from tom_cmv.prompts.template import read_text
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.paths import user_path
from tom_cmv.support.text import some_of
from tom_cmv.tabular.table_rows import plain_name

# Ratings call the human replies "people", and a pair's prompt has an id that starts with "pair".
_TAKEN = (*OUR_NAMES, "custom", "people", "pair")
_FIELD = re.compile(r"\{([^{}\"\n]+)\}")  # A JSON example has quotes, and stays text.
_OUR_COLUMNS = set(map(plain_name, _FIELD.findall("".join(FROM_STATES_FILE.values()))))
_CORPUS_COLUMNS = {plain_name(name): name for name in STATES}


@dataclass(frozen=True)
class ConditionRequest:
    """A condition as the user asked for it: one of ours by name, or their own with a block."""

    name: str
    block: str | None = None
    states: str | None = None

    @classmethod
    def custom(cls, name: object, block: str | None, states: str | None) -> "ConditionRequest":
        """Returns the request for a user's own condition, after checking its name."""
        if name is None or block is None:
            raise TomCmvError("A condition of your own needs both a name and a block. Give both.")
        if not re.fullmatch(r"\w[\w.-]{0,39}", str(name)):
            raise TomCmvError(
                f"The name {name!r} will not do. Use up to 40 letters, digits, _ or -."
            )
        if str(name).lower() in _TAKEN:
            raise TomCmvError(f"The name {name!r} is taken. Choose another for your condition.")
        return cls(str(name), block, states)

    @classmethod
    def from_options(
        cls,
        condition: str | None,
        name: str | None = None,
        block: str | None = None,
        states: str | None = None,
    ) -> "ConditionRequest":
        """Returns the condition that a task's options ask for."""
        if name is None and block is None and condition != "custom":
            return cls(str(condition or "baseline").strip().lower(), states=states)
        if condition not in (None, "baseline", "custom"):  # The default takes a block too.
            raise TomCmvError("Give either a condition, or a name and a block for one of your own.")
        return cls.custom(name, block, states)

    def load(self, posts: Mapping[str, States]) -> Condition:
        """Returns the requested condition, reading and checking any files that it is made from.

        `posts` are those that will be asked about, by id.
        """
        if self.block is not None:
            return _from_block(self, read_text(self.block, "block"), posts)
        if self.name in FROM_STATES_FILE:
            if self.states is None:
                raise TomCmvError(
                    f"{self.name} needs a file of states. Write one with `tom-cmv states --model "
                    "MODEL --out states.csv`, and give it as the states option."
                )
            return _from_block(self, FROM_STATES_FILE[self.name], posts)
        if self.name not in CONDITIONS:
            raise TomCmvError(
                f"Unknown condition {self.name!r}. Choose from {', '.join(OUR_NAMES)}."
            )
        if self.states is not None:
            raise TomCmvError(
                f"{self.name} reads no file of states. Leave it out, or give a block."
            )
        return CONDITIONS[self.name]


def _from_block(request: ConditionRequest, block: str, posts: Mapping[str, States]) -> Condition:
    if not block:
        raise TomCmvError(f"The block {request.block} is empty, like baseline's. Write one.")
    path = None if request.states is None else user_path(str(request.states))
    table = read_state_table(path) if path else StateTable({}, {})
    known = _CORPUS_COLUMNS | table.columns
    if unknown := [field for field in _FIELD.findall(block) if plain_name(field) not in known]:
        raise TomCmvError(
            f"The block of {request.name} has the unknown field {{{unknown[0]}}}. The known ones "
            f"are {', '.join(known.values())}. A file of states adds its columns."
        )
    used = sorted({plain_name(field) for field in _FIELD.findall(block)})
    from_table = [column for column in used if column in table.columns]
    if path and not from_table:
        raise TomCmvError(
            f"The block of {request.name} uses no column of {path}. Add one of "
            f"{', '.join(table.columns.values())} in braces."
        )
    rows = {}
    for key in posts:
        cells = table.rows.get(key, {})
        rows[key] = {column: cells.get(column, "") for column in from_table}
    # A user's own columns may be blank where they do not apply, but ours never.
    is_ours = request.block is None or "modellabelledby" in table.columns
    needed = [column for column in from_table if is_ours and column in _OUR_COLUMNS]
    missing = []
    for key, row in rows.items():
        is_filled = any(row.values()) and all(row[column] for column in needed)
        if row and not is_filled:
            missing.append(key)
    if missing:
        fix = "Fill every cell of theirs, as `tom-cmv states` does" if needed else "Add their rows"
        raise TomCmvError(
            f"{path} lacks {len(missing):,} of the corpus's posts: {some_of(missing)}. {fix}."
        )
    values = {}
    for key, post in sorted(posts.items()):
        values[key] = {
            column: rows[key][column] if column in from_table else _as_text(post[known[column]])
            for column in used
        }

    def filled(post: States) -> str:
        # All are filled in one pass, so that braces in a value stay text.
        return _FIELD.sub(lambda field: values[post["id"]][plain_name(field[1])], block)

    authors = {table.rows.get(key, {}).get("modellabelledby") for key in posts}
    definition = {
        "block": block,
        "states_digest": hashlib.sha256(json.dumps(values).encode()).hexdigest(),
        "states_written_by": sorted(filter(None, authors)),
    }
    return Condition(request.name, filled, needs_states=from_table != used, definition=definition)


def _as_text(state: str | list[str]) -> str:
    return state if isinstance(state, str) else ", ".join(state)
