"""Turns texts into unit vectors, each text once."""

from __future__ import annotations

import io
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from cachetools import LRUCache

from tom_cmv.support.batches import outputs
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.models import identity_of, load_pretrained
from tom_cmv.support.workload import Workload

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.floating[Any]]

MEMORY_BYTES = 64 * 2**20
_ENTRY_VERSION = 1  # It rises when a text's stored vectors would differ.


class Encoding(NamedTuple):
    vectors: Vectors  # Each row is a unit vector.
    token_ids: list[int]
    truncated: bool


class EncoderPlan(NamedTuple):
    workload: Workload
    keep: Callable[[Vectors, list[str]], Vectors]  # It picks rows from a text's token vectors.

    def settings(self, max_tokens: int) -> dict[str, object]:
        precision = {"precision": "bfloat16"} if self.workload.is_fast else {}
        model = identity_of(self.workload.checkpoint)
        return {"model": model, "max_tokens": max_tokens, **precision}

    def cache(self, max_tokens: int) -> DiskCache:
        maker = f"{self.settings(max_tokens)} {self.workload.layers} {self.keep.__name__}"
        return DiskCache("encodings", f"{maker} {_ENTRY_VERSION}")

    def costs(self, texts: Iterable[str]) -> dict[Hashable, float]:
        """The seconds that each text should take, under a key that only the same work has."""
        cache = self.cache(self.workload.max_tokens)
        new = [text for text in texts if text not in cache]
        seconds = self.workload.seconds(len(text.split()) for text in new)
        return {(self, text): time for text, time in zip(new, seconds, strict=True)}


class Encoder:
    def __init__(self, plan: EncoderPlan, **overrides: Any) -> None:
        from transformers import AutoModel

        work, is_fast = plan.workload, plan.workload.is_fast
        self._model, self.tokenizer = load_pretrained(
            AutoModel, work.checkpoint, work.device, **overrides
        )
        if is_fast:
            self._model.bfloat16()
        self._max_tokens = min(work.max_tokens, self.tokenizer.model_max_length)
        self._keep = plan.keep
        self.settings = plan.settings(self._max_tokens)
        self._disk = plan.cache(self._max_tokens)
        self._memory: LRUCache[str, Encoding] = LRUCache(
            MEMORY_BYTES, getsizeof=lambda kept: kept.vectors.nbytes + 64 * len(kept.token_ids)
        )

    def encode(self, passing: Iterable[str], lasting: Collection[str]) -> dict[str, Encoding]:
        """Lasting texts, such as references, will be met again, and are kept on disk."""
        texts = dict.fromkeys([*lasting, *passing])
        encodings = {text: self._memory[text] for text in texts if text in self._memory}
        unstored = []
        for text in dict.fromkeys(lasting):
            if stored := self._disk.get(text):
                encodings[text] = _from_bytes(stored)
            else:
                unstored.append(text)
        computed = self._compute([text for text in texts if text not in encodings])
        self._memory.update(computed)
        encodings |= computed
        for text in unstored:
            self._disk.put(text, _to_bytes(encodings[text]))
        return encodings

    def _compute(self, texts: list[str]) -> dict[str, Encoding]:
        import numpy as np

        # We ask for one token more than fits, to learn whether the text was cut.
        limit = self._max_tokens + 1
        whole = [
            list(self.tokenizer.encode(text.strip(), truncation=True, max_length=limit))
            for text in texts
        ]
        rows = [ids[:-2] + ids[-1:] if len(ids) == limit else ids for ids in whole]
        encodings = {}
        for i, vectors in outputs(self._model, rows):
            tokens = list(self.tokenizer.convert_ids_to_tokens(rows[i]))
            kept = self._keep(vectors.numpy()[: len(tokens)], tokens)
            unit = kept / np.linalg.norm(kept, axis=1, keepdims=True)
            encodings[texts[i]] = Encoding(unit, rows[i], len(whole[i]) == limit)
        return encodings


def _to_bytes(encoding: Encoding) -> bytes:
    import numpy as np

    buffer = io.BytesIO()
    for field in encoding:
        np.save(buffer, np.asarray(field))
    return buffer.getvalue()


def _from_bytes(stored: bytes) -> Encoding:
    import numpy as np

    buffer = io.BytesIO(stored)
    return Encoding(np.load(buffer), np.load(buffer).tolist(), bool(np.load(buffer)))
