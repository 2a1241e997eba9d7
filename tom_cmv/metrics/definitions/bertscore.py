"""What the paper calls BERTScore: the cosine of all-mpnet-base-v2 sentence embeddings."""

from typing import Any

from tom_cmv.metrics.encoder import Encoder, EncoderMetric, EncoderPlan, Encoding, Vectors, cosines
from tom_cmv.support.checkpoints import MPNET
from tom_cmv.support.devices import Fast
from tom_cmv.support.workload import Workload


class BertScore(EncoderMetric):
    """The cosine similarity of two texts' mean-pooled sentence embeddings."""

    name = "bertscore"
    meaning = "a reply's likeness in meaning to the closest human reply, by sentence embeddings"
    options = ("device", "fast")
    column = 3
    is_default = True

    def __init__(self, device: str | None, fast: Fast) -> None:
        super().__init__(Encoder(self.plan(device, fast)))

    @staticmethod
    def plan(*options: Any) -> EncoderPlan:
        # sentence-transformers cuts at 384 tokens too.
        return EncoderPlan(Workload(MPNET, 384, *options), _mean)

    def compare(self, reply: Encoding, reference: Encoding) -> float:
        return float(cosines(reply, reference).item())


def _mean(vectors: Vectors, tokens: list[str]) -> Vectors:
    mean: Vectors = vectors.mean(axis=0, keepdims=True)
    return mean
