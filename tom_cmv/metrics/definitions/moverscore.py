"""MoverScore v2 with equal weights: 1 minus the earth mover's distance between token vectors."""

import string
from typing import Any

from tom_cmv.metrics.encoder import Encoder, EncoderMetric, EncoderPlan, Encoding, Vectors, cosines
from tom_cmv.support.checkpoints import DISTILBERT
from tom_cmv.support.devices import Fast
from tom_cmv.support.workload import Workload

PUNCTUATION = frozenset(string.punctuation)


class MoverScore(EncoderMetric):
    """One minus the earth mover's distance, leaving out punctuation and "##" word pieces."""

    name = "moverscore"
    meaning = "how little a reply's word embeddings must move to reach the closest human reply's"
    options = ("device", "fast")
    column = 4
    is_default = True
    seconds_to_compare = 0.003

    def __init__(self, device: str | None, fast: Fast) -> None:
        super().__init__(Encoder(self.plan(device, fast)))

    @staticmethod
    def plan(*options: Any) -> EncoderPlan:
        return EncoderPlan(Workload(DISTILBERT, 512, *options), _words)

    def settings(self) -> dict[str, object]:
        return {**super().settings(), "idf": "no", "scale": "1-d"}

    def compare(self, reply: Encoding, reference: Encoding) -> float:
        import ot

        distances = (2 - 2 * cosines(reply, reference)) ** 0.5
        # Empty weights mean equal ones. POT's default limit could stop short on two long texts.
        return 1 - float(ot.emd2([], [], distances, numItermax=10_000_000))


def _words(vectors: Vectors, tokens: list[str]) -> Vectors:
    return vectors[[token not in PUNCTUATION and "##" not in token for token in tokens]]
