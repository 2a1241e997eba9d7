"""What each BLEURT checkpoint costs, from random weights of its size.

python benchmarks/bleurt_sizes.py CORPUS [--posts 3]
"""

import json
import tempfile
import time
from pathlib import Path

import click
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from transformers import BertTokenizer, RemBertConfig, RemBertForSequenceClassification

from real_posts import real_cases
from tom_cmv.metrics.definitions.bleurt import MAX_TOKENS, Bleurt
from tom_cmv.metrics.scoring import score_batch
from tom_cmv.support.checkpoints import DISTILBERT

# Layers, width, heads and embedding width, from Pu et al. 2021 (arXiv 2110.06341).
SIZES = {
    "BLEURT-20-D3": (3, 640, 8, 128),
    "BLEURT-20-D6": (6, 640, 8, 128),
    "BLEURT-20-D12": (12, 1024, 16, 128),
    "BLEURT-20": (32, 1152, 18, 256),
}


def random_checkpoint(folder: Path, name: str) -> RemBertForSequenceClassification:
    """Writes a checkpoint of the named BLEURT's shape with random weights, and returns the model.

    It has BERT's vocabulary in place of BLEURT's, which cuts English into about as many pieces.
    """
    layers, width, heads, embedding = SIZES[name]
    shape = {
        "vocab_size": 30522,
        "num_hidden_layers": layers,
        "hidden_size": width,
        "num_attention_heads": heads,
        "intermediate_size": 4 * width,
    }
    config = RemBertConfig.from_dict({**shape, "input_embedding_size": embedding})
    config.num_labels = 1
    model = RemBertForSequenceClassification(config)
    model.eval()
    save_file(model.state_dict(), folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({**shape, "embedding_size": embedding}))
    vocabulary = hf_hub_download(DISTILBERT.source, "vocab.txt", revision=DISTILBERT.revision)
    (folder / "vocab.txt").write_bytes(Path(vocabulary).read_bytes())
    return model


@click.command()
@click.argument("dataset")
@click.option("--posts", default=3)
@click.option("--replies", default=5, help="Fewer than five are timed and scaled up.")
def main(dataset: str, posts: int, replies: int) -> None:
    cases = [c._replace(replies=c.replies[:replies]) for c in real_cases(dataset, posts, 1)[0]]
    scale = 5 / replies / posts
    for name in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            stock = random_checkpoint(Path(folder), name)
            metric, tokenizer = Bleurt(folder, "cpu", None), BertTokenizer.from_pretrained(folder)
        started = time.process_time()
        score_batch(metric, cases)
        ours = time.process_time() - started
        print(f"{name}: {ours * scale:.1f} s a post", flush=True)
        if name != "BLEURT-20-D6":
            continue
        started = time.process_time()
        for case in cases:
            pairs = [(reference, reply) for reply in case.replies for reference in case.references]
            batch = tokenizer(
                pairs, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            )
            with torch.inference_mode():
                stock(**batch)
        gain = (time.process_time() - started) / ours
        print(f"  {gain:.1f} times as fast as the stock model on a padded batch a post")


if __name__ == "__main__":
    main()
