"""Times answer=logprobs on a CPU, as a ratio to bare forward passes over the same prompts.

python benchmarks/logprobs.py [--dataset tan2016] [--pairs 10] [--model HUB_ID]
"""

import tempfile
import time

import click
import inspect_ai
import torch
from inspect_ai.model import get_model
from transformers import AutoModelForCausalLM, AutoTokenizer

import tom_cmv


def bare_seconds(name: str, prompts: list[str]) -> float:
    """Times the model's forward passes on the prompts, without Inspect.

    Each prompt gets a pass of its own, which computes only the last token's logits.
    """
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    started = time.monotonic()
    for prompt in prompts:
        chat = [{"role": "user", "content": prompt}]
        inputs = tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, return_tensors="pt"
        )
        with torch.inference_mode():
            model(**inputs, logits_to_keep=1)  # type: ignore[arg-type]
    return time.monotonic() - started


def task_seconds(name: str, dataset: str, pairs: int) -> float:
    """Times the changed_view task with answers read from log probabilities.

    The model is loaded beforehand, as it is for the bare passes.
    """
    model = get_model(f"hf/{name}", dtype="float32", device="cpu")
    options = {"dataset": dataset, "answer": "logprobs"}
    with tempfile.TemporaryDirectory() as logs:
        started = time.monotonic()
        (log,) = inspect_ai.eval(
            "tom_cmv/changed_view",
            model,
            task_args=options,
            limit=pairs,
            log_dir=logs,
            display="none",
        )
    if log.status != "success":
        raise click.ClickException(f"The run failed: {log.error}")
    return time.monotonic() - started


@click.command()
@click.option("--dataset", default="tan2016")
@click.option("--pairs", default=10)
@click.option("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
def main(dataset: str, pairs: int, model: str) -> None:
    prompts = tom_cmv.load_prompts(dataset, "changed_view", answer="logprobs")[: 2 * pairs][
        "prompt"
    ]
    bare, task = bare_seconds(model, prompts), task_seconds(model, dataset, pairs)
    print(f"{len(prompts)} prompts: {bare:.1f} s bare, {task:.1f} s as a task, {task / bare:.2f}x")


if __name__ == "__main__":
    main()
