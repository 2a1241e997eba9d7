"""The metrics that turn each text into unit vectors, once, and then compare those."""

import io
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from tom_cmv.metrics.base import Costs, Metric, PairScore, TextPair
from tom_cmv.support.batches import outputs
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.models import identity_of, load_pretrained
from tom_cmv.support.workload import Workload

Vectors = NDArray[np.floating[Any]]
MEMORY_BYTES = 64 * 2**20
_ENTRY_VERSION = 1  # It rises when a text's stored vectors would differ.


class Encoding(NamedTuple):
    """A text's vectors and token ids, and whether it was truncated to fit the model."""

    vectors: Vectors  # Each row is a unit vector.
    token_ids: list[int]
    truncated: bool


class EncoderPlan(NamedTuple):
    """The model that an encoder runs and the vectors that it keeps, known without loading it."""

    workload: Workload
    keep: Callable[[Vectors, list[str]], Vectors]  # It picks rows from a text's token vectors.

    def settings(self, max_tokens: int) -> dict[str, object]:
        """Returns the encoder's part of a signature: model, token limit and any lower precision."""
        precision = {"precision": "bfloat16"} if self.workload.is_fast else {}
        model = identity_of(self.workload.checkpoint)
        return {"model": model, "max_tokens": max_tokens, **precision}

    def cache(self, max_tokens: int) -> DiskCache:
        """Returns the disk cache of the encodings that this plan makes."""
        maker = f"{self.settings(max_tokens)} {self.workload.layers} {self.keep.__name__}"
        return DiskCache("encodings", f"{maker} {_ENTRY_VERSION}")

    def costs(self, texts: Iterable[str]) -> dict[Hashable, float]:
        """Estimates the seconds to encode each uncached text, keyed by the plan and the text."""
        cache = self.cache(self.workload.max_tokens)
        new = [text for text in texts if text not in cache]
        seconds = self.workload.seconds(len(text.split()) for text in new)
        return {(self, text): time for text, time in zip(new, seconds, strict=True)}


class Encoder:
    """A loaded model that turns texts into unit vectors, with caches in memory and on disk."""

    def __init__(self, plan: EncoderPlan, **overrides: Any) -> None:
        from transformers import AutoModel

        work = plan.workload
        is_fast = work.is_fast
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
        """Returns the encoding of each text, and computes only those that are not cached.

        `lasting` texts, such as references, will be needed again and are kept on disk. `passing`
        ones are kept only in memory.
        """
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
        # We ask for one token more than fits, to learn whether the text was cut.
        limit = self._max_tokens + 1
        whole = [
            list(self.tokenizer.encode(text.strip(), truncation=True, max_length=limit))
            for text in texts
        ]
        # A text that is too long loses its extra token, and keeps the end token.
        rows = [ids[:-2] + ids[-1:] if len(ids) == limit else ids for ids in whole]
        encodings = {}
        for i, vectors in outputs(self._model, rows):
            tokens = list(self.tokenizer.convert_ids_to_tokens(rows[i]))
            kept = self._keep(vectors.numpy()[: len(tokens)], tokens)
            unit = kept / np.linalg.norm(kept, axis=1, keepdims=True)
            encodings[texts[i]] = Encoding(unit, rows[i], len(whole[i]) == limit)
        return encodings


def _to_bytes(encoding: Encoding) -> bytes:
    buffer = io.BytesIO()
    for field in encoding:
        np.save(buffer, np.asarray(field))
    return buffer.getvalue()


def _from_bytes(stored: bytes) -> Encoding:
    buffer = io.BytesIO(stored)
    return Encoding(np.load(buffer), np.load(buffer).tolist(), bool(np.load(buffer)))


class EncoderMetric(Metric):
    """A metric that encodes each text separately, and scores a pair from the two encodings."""

    seconds_to_compare = 0.0001

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    @staticmethod
    @abstractmethod
    def plan(*options: Any) -> EncoderPlan:
        """Returns the plan of the metric's encoder, given the constructor's arguments."""

    @abstractmethod
    def compare(self, reply: Encoding, reference: Encoding) -> float:
        """Returns the metric's value for an encoded reply and reference."""

    def settings(self) -> dict[str, object]:
        return self.encoder.settings

    @classmethod
    def workload(cls, *options: Any) -> Workload:
        return cls.plan(*options).workload

    @classmethod
    def costs(cls, pairs: Sequence[TextPair], *options: Any) -> Costs:
        plan = cls.plan(*options)
        comparing = len(pairs) * cls.seconds_to_compare
        replies = plan.costs({pair.reply for pair in pairs})
        references = plan.costs({pair.reference for pair in pairs})
        return Costs(every_time={**replies, cls: comparing}, once=references)

    def score_pairs(self, pairs: Sequence[TextPair]) -> list[PairScore]:
        encoded = self.encoder.encode([p.reply for p in pairs], [p.reference for p in pairs])
        scores = []
        for pair in pairs:
            reply, reference = encoded[pair.reply], encoded[pair.reference]
            value = self.compare(reply, reference)
            scores.append(PairScore(value, reply.truncated, reference.truncated))
        return scores


def cosines(reply: Encoding, reference: Encoding) -> Vectors:
    """Returns the cosine of each reply vector (rows) with each reference vector (columns)."""
    import torch

    # Torch multiplies, since NumPy's threads would compete with its own for the cores.
    a, b = (torch.from_numpy(encoding.vectors).double() for encoding in (reply, reference))
    return (a @ b.T).clamp(-1, 1).numpy()
