"""The few facts about a task that the code for prompts needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Item = Mapping[str, Any]  # This is a post or a pair: a row of the corpus, or what is known of it.


@dataclass(frozen=True)
class Kind:
    """What sets a task apart: its table of the corpus, its template, its calls and its target."""

    name: str
    version: int  # It rises when a change to the prompt or its reading moves scores.
    unit: str  # This is what an item is called.
    table: Literal["posts", "pairs"]
    template: Path
    target: Callable[[Item], str | list[str]]
    placeholders: tuple[str, ...] = ()  # A template needs these, beside the post's.
    # This gives the fields to put into the template, for each call that an item takes.
    calls: Callable[[Item], list[Item]] = lambda item: [item]
    # This gives more metadata for each sample, from the whole table and its hash.
    corpus_facts: Callable[[Mapping[str, Item], str], Mapping[str, Item]] = lambda items, _: {}
