"""What the metrics that encode each text by itself, then compare, have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tom_cmv.metrics.base import Costs, Metric, PairScore, TextPair
from tom_cmv.metrics.encoder import Encoder, EncoderPlan, Encoding
from tom_cmv.support.workload import Workload

if TYPE_CHECKING:
    from tom_cmv.metrics.encoder import Vectors


class EncoderMetric(Metric):
    seconds_to_compare = 0.0001

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    @staticmethod
    @abstractmethod
    def plan(*options: Any) -> EncoderPlan: ...

    @abstractmethod
    def compare(self, reply: Encoding, reference: Encoding) -> float: ...

    def settings(self) -> dict[str, object]:
        return self.encoder.settings

    @classmethod
    def workload(cls, *options: Any) -> Workload:
        return cls.plan(*options).workload

    @classmethod
    def costs(cls, pairs: Sequence[TextPair], *options: Any) -> Costs:
        plan, comparing = cls.plan(*options), len(pairs) * cls.seconds_to_compare
        replies = plan.costs({pair.reply for pair in pairs})
        return Costs({**replies, cls: comparing}, plan.costs({pair.reference for pair in pairs}))

    def score_pairs(self, pairs: Sequence[TextPair]) -> list[PairScore]:
        encoded = self.encoder.encode([p.reply for p in pairs], [p.reference for p in pairs])
        return [
            PairScore(self.compare(a, b), a.truncated, b.truncated)
            for a, b in ((encoded[pair.reply], encoded[pair.reference]) for pair in pairs)
        ]


def cosines(reply: Encoding, reference: Encoding) -> Vectors:
    import torch

    # Torch multiplies, since NumPy's threads would compete with its own for the cores.
    a, b = (torch.from_numpy(encoding.vectors).double() for encoding in (reply, reference))
    return (a @ b.T).clamp(-1, 1).numpy()
