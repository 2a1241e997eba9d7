"""Token-level BERTScore F1 as in `bert-score`, without IDF or rescaling."""

from typing import Any

from tom_cmv.metrics.base import f1
from tom_cmv.metrics.encoder import Encoder, EncoderMetric, EncoderPlan, Encoding, Vectors, cosines
from tom_cmv.support.checkpoints import DISTILBERT, Checkpoint
from tom_cmv.support.devices import Fast
from tom_cmv.support.errors import ArgumentError
from tom_cmv.support.models import loading
from tom_cmv.support.workload import Workload, size_of

DISTILBERT_LAYER = 5


class BertScoreF1(EncoderMetric):
    """The F1 of greedily matching each token to the most similar one in the other text."""

    name = "bertscore_f1"
    meaning = "a reply's likeness to the closest human reply, by each word's embedding"
    options = ("bertscore_f1_model", "bertscore_f1_layer", "device", "fast")
    column = 7

    def __init__(
        self, model: str | None, layer: int | None, device: str | None, fast: Fast
    ) -> None:
        from transformers import AutoConfig

        plan = self.plan(model, layer, device, fast)
        checkpoint, layer = plan.workload.checkpoint, plan.workload.last_layer
        with loading(checkpoint):
            config = AutoConfig.from_pretrained(checkpoint.location, revision=checkpoint.revision)
        _check_layer(layer, checkpoint, config.num_hidden_layers)
        config.num_hidden_layers = self._layer = layer  # Later layers would be wasted work.
        super().__init__(Encoder(plan, config=config))

    @staticmethod
    def plan(*options: Any) -> EncoderPlan:
        model, layer, device, fast = options
        checkpoint = Checkpoint.named(model) if model else DISTILBERT
        if layer is None and checkpoint == DISTILBERT:
            layer = DISTILBERT_LAYER
        size = size_of(checkpoint)
        _check_layer(layer, checkpoint, size.layers if size else None)
        return EncoderPlan(Workload(checkpoint, 512, device, fast, layer), _every_token)

    def settings(self) -> dict[str, object]:
        return {**super().settings(), "layer": self._layer, "idf": "no"}

    def compare(self, reply: Encoding, reference: Encoding) -> float:
        # The start and end tokens can be matched but carry no weight.
        special = (self.encoder.tokenizer.cls_token_id, self.encoder.tokenizer.sep_token_id)
        in_reply = [token not in special for token in reply.token_ids]
        in_reference = [token not in special for token in reference.token_ids]
        if not any(in_reply) or not any(in_reference):
            return 0.0
        similarity = cosines(reply, reference)
        precision = similarity.max(axis=1)[in_reply].mean()
        recall = similarity.max(axis=0)[in_reference].mean()
        return f1(float(precision), float(recall))


def _check_layer(layer: object, checkpoint: Checkpoint, layers: int | None) -> None:
    """Raises an ArgumentError unless `layer` is an integer from 1 to `layers`.

    `layers` is None for an unknown model that is not downloaded yet, and then sets no upper bound.
    """
    if type(layer) is not int or not 1 <= layer <= (layers or layer):
        raise ArgumentError(
            f"bertscore_f1 needs a layer of {checkpoint.name} from 1 to {layers or 'its last'}, "
            f"not {layer}. Set bertscore_f1_layer."
        )


def _every_token(vectors: Vectors, tokens: list[str]) -> Vectors:
    return vectors
