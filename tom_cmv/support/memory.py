"""Working with millions of small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cycle_collection(is_on: bool) -> Iterator[None]:
    """Turns Python's cyclic garbage collector on or off within the block.

    With millions of live objects, the collector scans them again and again and frees next to
    nothing.
    """
    was_on = gc.isenabled()
    (gc.enable if is_on else gc.disable)()
    try:
        yield
    finally:
        (gc.enable if was_on else gc.disable)()
