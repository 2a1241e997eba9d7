"""Less work for a classifier in BERT's layout, with the same outputs.

Importing this module imports torch.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# These classifiers read only the first token of their last layer. All but DistilBERT keep each
# layer's attention in `attention.self`.
_BERT_LAYOUT = ("bert", "rembert", "roberta")
_READ_FIRST_TOKEN = (*_BERT_LAYOUT, "distilbert")


class FusedAttention(torch.nn.Module):
    """Self-attention by torch's fused kernel, which transformers does not use for RemBERT."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.query, self.key, self.value = stock.query, stock.key, stock.value
        self.heads = stock.num_attention_heads

    def forward(
        self, hidden_states: Tensor, attention_mask: Tensor | None = None, **unused: Any
    ) -> tuple[Tensor, None]:
        query, key, value = (
            self.by_head(projection(hidden_states))
            for projection in (self.query, self.key, self.value)
        )
        context = functional.scaled_dot_product_attention(query, key, value, attention_mask)
        return context.transpose(1, 2).flatten(2), None

    def by_head(self, vectors: Tensor) -> Tensor:
        """Reshapes (batch, token, width) to (batch, head, token, width of a head)."""
        return vectors.reshape(*vectors.shape[:2], self.heads, -1).transpose(1, 2)


class FirstTokenAttention(FusedAttention):
    """Self-attention for the first token alone.

    With one query, no token needs a key or a value. The key's weights are applied to the query
    instead, and the value's to the weighted mean of the tokens. The key's bias adds the same to
    every token's score, so the softmax removes it.
    """

    def forward(
        self, hidden_states: Tensor, attention_mask: Tensor | None = None, **unused: Any
    ) -> tuple[Tensor, None]:
        query = self.query(hidden_states[:, 0]).unflatten(1, (self.heads, -1))
        key_weight = self.key.weight.unflatten(0, (self.heads, -1))
        value_weight = self.value.weight.unflatten(0, (self.heads, -1))
        # b is the batch, h the head, d a head's width, and w the model's.
        probes = torch.einsum("bhd,hdw->bhw", query, key_weight)
        tokens = hidden_states[:, None]
        mask = None if attention_mask is None else attention_mask[:, :, :1]
        means = functional.scaled_dot_product_attention(
            probes[:, None], tokens, tokens, mask, scale=query.shape[-1] ** -0.5
        )
        context = torch.einsum("bhw,hdw->bhd", means[:, 0], value_weight)
        return context.flatten(1)[:, None] + self.value.bias, None


def skip_unread_work(classifier: Any) -> None:
    """Makes a classifier's last layer compute the first token alone, if it reads no other."""
    model_type = classifier.config.model_type
    if model_type in _BERT_LAYOUT and not classifier.config.is_decoder:
        *earlier, last = (layer.attention for layer in classifier.base_model.encoder.layer)
        last.self = FirstTokenAttention(last.self)
        if model_type == "rembert":
            for attention in earlier:
                attention.self = FusedAttention(attention.self)
    if model_type in _READ_FIRST_TOKEN:
        norms = [
            module for module in classifier.modules() if isinstance(module, torch.nn.LayerNorm)
        ]
        after_last_attention = norms[-2]
        after_last_attention.register_forward_pre_hook(lambda _, inputs: inputs[0][:, :1])
