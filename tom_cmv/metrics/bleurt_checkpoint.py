"""Loads the PyTorch conversions of BLEURT into stock transformers classes."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from tom_cmv.support.checkpoints import Checkpoint, digest_of, is_offline
from tom_cmv.support.errors import ModelUnavailableError
from tom_cmv.support.models import for_inference, loading

if TYPE_CHECKING:
    from transformers import PreTrainedModel


@dataclass(frozen=True)
class Vocabulary:
    """A checkpoint's tokenizer, and the ids of its [CLS] and [SEP] tokens."""

    encode: Callable[[str], list[int]]
    start: int
    separator: int


def load_bleurt(
    checkpoint: Checkpoint, device: str | None
) -> tuple[PreTrainedModel, Vocabulary, str]:
    """Returns the model, its vocabulary and a digest of its weights."""
    from tom_cmv.support.attention import skip_unread_work

    with loading(checkpoint):
        config = json.loads(_file(checkpoint, "config.json").read_text(encoding="utf-8"))
        weights = _file(checkpoint, "model.safetensors", "pytorch_model.bin")
        vocabulary = _vocabulary(checkpoint)
        model = _model(checkpoint, config, weights)
    skip_unread_work(model)
    return for_inference(model, device), vocabulary, digest_of([weights])


def _file(checkpoint: Checkpoint, *names: str) -> Path:
    """Returns the path of the first of `names` in the checkpoint, downloading it if needed."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    for name in names:
        if checkpoint.is_folder:
            if (path := Path(checkpoint.source, name)).is_file():
                return path
            continue
        try:
            return Path(
                hf_hub_download(
                    checkpoint.source,
                    name,
                    revision=checkpoint.revision,
                    local_files_only=is_offline(),
                )
            )
        except EntryNotFoundError:
            continue
    raise FileNotFoundError(f"could not get its {' or '.join(names)}")


def _vocabulary(checkpoint: Checkpoint) -> Vocabulary:
    from sentencepiece import SentencePieceProcessor
    from transformers import BertTokenizer

    path = _file(checkpoint, "spm.model", "vocab.txt")
    if path.name == "vocab.txt":
        tokenizer = BertTokenizer.from_pretrained(
            checkpoint.location, revision=checkpoint.revision or "main"
        )
        return Vocabulary(
            lambda text: tokenizer.encode(text, add_special_tokens=False, verbose=False),
            tokenizer.cls_token_id,
            tokenizer.sep_token_id,
        )
    pieces = SentencePieceProcessor(model_file=str(path))
    start, separator = pieces.piece_to_id("[CLS]"), pieces.piece_to_id("[SEP]")
    if pieces.unk_id() in (start, separator):
        raise ValueError("its spm.model has no [CLS] or no [SEP]")
    return Vocabulary(pieces.encode, start, separator)


def _model(checkpoint: Checkpoint, config: dict[str, Any], path: Path) -> PreTrainedModel:
    import torch
    from safetensors.torch import load_file
    from transformers import BertForSequenceClassification, RemBertForSequenceClassification

    is_rembert = bool(config.get("embedding_size"))
    model_class: Any = (
        RemBertForSequenceClassification if is_rembert else BertForSequenceClassification
    )
    settings = {key: value for key, value in config.items() if key != "model_type"}
    settings |= {"id2label": {0: "score"}, "label2id": {"score": 0}, "num_labels": 1}
    if is_rembert:
        settings["input_embedding_size"] = config["embedding_size"]

    if path.suffix == ".safetensors":
        stored = load_file(path)
    else:
        stored = torch.load(path, map_location="cpu", weights_only=True)
    weights = {}
    for name, tensor in stored.items():
        if name.endswith("position_ids"):
            continue
        stock_name = name.replace("bleurt.", f"{model_class.base_model_prefix}.")
        stock_name = stock_name.replace("embedding_projection", "embedding_hidden_mapping_in")
        weights[stock_name] = tensor
    model, report = model_class.from_pretrained(
        None,
        config=model_class.config_class(**settings),
        state_dict=weights,
        dtype=torch.float32,
        output_loading_info=True,
    )
    if unloaded := sorted({*report["missing_keys"], *report["unexpected_keys"]}):
        raise ModelUnavailableError(
            f"The BLEURT checkpoint {checkpoint.source} leaves {len(unloaded)} weight(s) unloaded, "
            f"such as {unloaded[0]}. Download it again, or name another with bleurt_checkpoint."
        )
    return cast("PreTrainedModel", model)
