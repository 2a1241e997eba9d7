"""The LoRA training loop that both classifiers share."""

import argparse
import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from tqdm import tqdm
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
    set_seed,
)

from labelled_data import LOCAL_COPIES, Example
from tom_cmv.states.classifier import ADAPTERS, DESCRIPTION_FILE, load_adapter
from tom_cmv.support.checkpoints import Checkpoint

MAX_TOKENS = 64
RANK = 16
BATCH_SIZE = 32
WEIGHTS_FILE = "adapter_model.safetensors"

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class Recipe:
    base: Checkpoint
    problem_type: str
    adapted_layers: list[str]
    output_layer: str
    learning_rate: float
    epochs: int
    dropout: dict[str, Any]


def parse_arguments(description: str | None, data_folder: str, adapter: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data",
        type=Path,
        default=LOCAL_COPIES / data_folder,
        help="a local copy of the data set; where there is none, it comes from the Hub",
    )
    parser.add_argument("--out", type=Path, default=ADAPTERS / adapter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--evaluate-only", action="store_true", help="test the adapter in --out")
    return parser.parse_args()


def label_matrix(examples: list[Example], labels: list[str]) -> torch.Tensor:
    return torch.tensor([[float(label in names) for label in labels] for _, names in examples])


def train(
    recipe: Recipe,
    examples: list[Example],
    labels: list[str],
    loss_of: Loss,
    seed: int,
    out: Path,
    first_bias: torch.Tensor | None = None,
    bias_correction: torch.Tensor | None = None,
) -> None:
    """Trains an adapter and saves it to `out`.

    The output layer's bias starts at `first_bias`; `bias_correction` is added to it at the end.
    """
    set_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    source, revision = recipe.base.source, recipe.base.revision
    tokenizer = AutoTokenizer.from_pretrained(source, revision=revision)
    base = AutoModelForSequenceClassification.from_pretrained(
        source, revision=revision, num_labels=len(labels), **recipe.dropout
    )
    if first_bias is not None:
        base.get_submodule(recipe.output_layer).bias.data.copy_(first_bias)
    config = LoraConfig(
        task_type="SEQ_CLS",
        r=RANK,
        lora_alpha=2 * RANK,
        target_modules=recipe.adapted_layers,
        modules_to_save=[name for name, _ in base.named_children() if "classifier" in name],
    )
    model = get_peft_model(base, config).to(device).train()

    texts = [text for text, _ in examples]
    token_ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    targets = label_matrix(examples, labels)
    shuffler = random.Random(seed)
    batches = [batch for _ in range(recipe.epochs) for batch in _epoch(token_ids, shuffler)]
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=recipe.learning_rate, weight_decay=0.01)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))

    progress = tqdm(batches, mininterval=30)
    for batch in progress:
        inputs = tokenizer.pad({"input_ids": [token_ids[i] for i in batch]}, return_tensors="pt")
        loss = loss_of(model(**inputs.to(device)).logits.cpu(), targets[batch])
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)

    card = out / "README.md"
    card_text = card.read_text(encoding="utf-8") if card.exists() else ""
    model.save_pretrained(str(out))
    card.write_text(card_text, encoding="utf-8")  # peft has replaced the card with a template.
    weights = load_file(out / WEIGHTS_FILE)
    if bias_correction is not None:
        weights[f"base_model.model.{recipe.output_layer}.bias"] += bias_correction
    save_file({name: tensor.half() for name, tensor in weights.items()}, out / WEIGHTS_FILE)
    description = {
        "base": source,
        "revision": revision,
        "problem_type": recipe.problem_type,
        "labels": labels,
    }
    write_json(out / DESCRIPTION_FILE, description)


def saved_logits(folder: Path, examples: list[Example]) -> torch.Tensor:
    """Returns the logits of the adapter as it ships: in half precision, through our loader."""
    model, tokenizer = load_adapter(folder)
    order = sorted(range(len(examples)), key=lambda i: len(examples[i][0]))
    logits = torch.empty(len(examples), len(model.config.id2label or {}))
    with torch.no_grad():
        for start in range(0, len(order), BATCH_SIZE):
            batch = order[start : start + BATCH_SIZE]
            texts = [examples[i][0] for i in batch]
            inputs = tokenizer(texts, truncation=True, padding=True, return_tensors="pt")
            logits[batch] = model(**inputs.to(model.device)).logits.cpu()
    return logits


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def _epoch(token_ids: list[list[int]], shuffler: random.Random) -> list[list[int]]:
    """Returns one epoch's shuffled batches of like length, since padding costs as much as text."""
    order = sorted(range(len(token_ids)), key=lambda i: len(token_ids[i]) + shuffler.random())
    batches = [order[start : start + BATCH_SIZE] for start in range(0, len(order), BATCH_SIZE)]
    shuffler.shuffle(batches)
    return batches
