"""Pairs each post with another, for the controls that need someone else's states or replies."""

import hashlib
from collections.abc import Iterable

SEED = 0


def seeded_order(ids: Iterable[str], seed: object = SEED) -> list[str]:
    """Shuffles ids by their hashes, alike on every machine and for any order of the input."""
    return sorted(
        ids, key=lambda name: hashlib.sha256(f"{seed}:{name}".encode(errors="replace")).digest()
    )


def other_posts(ids: Iterable[str]) -> dict[str, str]:
    """Maps each post to its successor in one shuffled ring, and so never to itself.

    A lone post has no entry.
    """
    ring = seeded_order(ids)
    return dict(zip(ring, ring[1:] + ring[:1], strict=True)) if len(ring) > 1 else {}
