"""Likeness to a human reply in what the post does not say. It is no measure of quality."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tom_cmv.metrics.base import Costs, Metric, Pair, PairScore, PostText
from tom_cmv.metrics.definitions.bertscore import BertScore, sentence_encoder
from tom_cmv.support.precision import Fast
from tom_cmv.support.workload import Workload

if TYPE_CHECKING:
    import torch

    from tom_cmv.metrics.encoder import Encoding

PASSAGE_WORDS = 70
_NOISE = 1e-3  # A shorter vector is rounding error, and has no direction.


class BeyondPost(Metric):
    """Takes the span of the post's embeddings out of both texts' embeddings, leaving a of the
    reply and b of the reference. The pair scores a·b / |b|, so echoing earns nothing."""

    name = "beyond_post"
    meaning = "a reply's likeness to the closest human reply, leaving out what the post says"
    options = ("device", "fast")
    column = 5
    is_default = True
    reads_post = True
    caveat = (
        "beyond_post is tom-cmv's own measure of likeness in what the post does not say. It does "
        "not agree with people's ratings of replies."
    )

    def __init__(self, device: str | None, fast: Fast) -> None:
        self._encoder = sentence_encoder(device, fast)

    def settings(self) -> dict[str, object]:
        return {**self._encoder.settings, "passage_words": PASSAGE_WORDS}

    @classmethod
    def workload(cls, *options: Any) -> Workload:
        return BertScore.workload(*options)

    @classmethod
    def costs(cls, pairs: Sequence[Pair], *options: Any) -> Costs:
        plan = BertScore.plan(*options)
        parts = (text for post in {pair.post for pair in pairs} for text in _parts(post))
        lasting = plan.costs({*(pair.reference for pair in pairs), *parts})
        return Costs(plan.costs({pair.reply for pair in pairs}), lasting)

    def score_pairs(self, pairs: Sequence[Pair]) -> list[PairScore]:
        parts = {post: _parts(post) for post in dict.fromkeys(pair.post for pair in pairs)}
        encoded = self._encoder.encode(
            [pair.reply for pair in pairs],
            [
                *(pair.reference for pair in pairs),
                *(text for texts in parts.values() for text in texts),
            ],
        )
        bases = {post: _basis([encoded[text] for text in texts]) for post, texts in parts.items()}
        return [
            _score(encoded[pair.reply], encoded[pair.reference], bases[pair.post]) for pair in pairs
        ]


def _parts(post: PostText) -> list[str]:
    words = post.body.split()
    passages = (" ".join(words[i : i + PASSAGE_WORDS]) for i in range(0, len(words), PASSAGE_WORDS))
    return [
        text for text in (f"{post.title}\n\n{post.body}", post.title, *passages) if text.strip()
    ]


def _stacked(encodings: Sequence[Encoding]) -> torch.Tensor:
    import torch

    return torch.cat([torch.from_numpy(encoding.vectors) for encoding in encodings]).double()


def _basis(parts: Sequence[Encoding]) -> torch.Tensor:
    import torch

    _, sizes, directions = torch.linalg.svd(_stacked(parts), full_matrices=False)
    basis: torch.Tensor = directions[sizes > _NOISE]
    return basis


def _score(reply: Encoding, reference: Encoding, basis: torch.Tensor) -> PairScore:
    both = _stacked([reply, reference])
    a, b = both - both @ basis.T @ basis
    value = float(a @ b / b.norm()) if min(a.norm(), b.norm()) > _NOISE else 0.0
    return PairScore(value, reply.truncated, reference.truncated)
