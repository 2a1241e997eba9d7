"""Loads a LoRA adapter, as the scripts in dataset_builder/ save it, onto its base model."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from tom_cmv.support.checkpoints import Checkpoint, digest_of
from tom_cmv.support.models import for_inference, loading

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

ADAPTERS = Path(__file__).parent / "adapters"
DESCRIPTION_FILE = "classifier.json"


def adapter_identity(folder: Path) -> str:
    return f"{folder.name} adapter@{digest_of(folder.glob('*.safetensors'))}"


def load_adapter(folder: Path) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    from peft import PeftModel
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    adapter = Checkpoint(str(folder.absolute()))
    with loading(adapter):
        description = json.loads((folder / DESCRIPTION_FILE).read_text(encoding="utf-8"))
        base = Checkpoint(description["base"], description["revision"])
    with loading(base):
        tokenizer = AutoTokenizer.from_pretrained(base.location, revision=base.revision)
        model = AutoModelForSequenceClassification.from_pretrained(
            base.location,
            revision=base.revision,
            id2label=dict(enumerate(description["labels"])),
            problem_type=description["problem_type"],
        )
    with loading(adapter):
        adapted = PeftModel.from_pretrained(model, str(folder), torch_device="cpu")
    return for_inference(adapted.merge_and_unload()), tokenizer
