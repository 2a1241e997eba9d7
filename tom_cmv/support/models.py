"""Loading pretrained models. Torch is imported on first use."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tom_cmv.support.checkpoints import WEIGHT_SUFFIXES, Checkpoint, digest_of, is_offline
from tom_cmv.support.devices import chosen_device, fall_to_cpu, is_out_of_memory
from tom_cmv.support.errors import ModelUnavailableError, TomCmvError, first_line

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase


@contextmanager
def loading(checkpoint: Checkpoint) -> Iterator[None]:
    """Keeps the libraries quiet, but for download bars, and turns their failures into one line."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if checkpoint.is_folder or checkpoint.download_folder:
        logging.disable_progress_bar()
    try:
        yield
    except TomCmvError:
        raise
    except Exception as error:
        cause = first_line(error)
        fix = "Check its name and that huggingface.co can be reached"
        if checkpoint.is_folder:
            fix = "Check that the folder holds a whole model"
        elif is_offline():
            cause = "it is not downloaded, and this machine is offline"
            fix = "Run `tom-cmv cache fetch` where the Hub can be reached, with the same HF_HOME"
        raise ModelUnavailableError(
            f"Cannot load the model {checkpoint.source} ({cause}). {fix}."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def load_pretrained(
    model_class: Any, checkpoint: Checkpoint, device: str | None = None, **overrides: Any
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Loads a model for inference and its tokenizer, and refuses one with missing weights."""
    import torch
    from transformers import AutoTokenizer

    with loading(checkpoint):
        model, report = model_class.from_pretrained(
            checkpoint.location,
            revision=checkpoint.revision,
            dtype=torch.float32,
            output_loading_info=True,
            **overrides,
        )
        tokenizer = AutoTokenizer.from_pretrained(checkpoint.location, revision=checkpoint.revision)
    # Encoders are published without the pooler, which we never read.
    missing = sorted(key for key in report["missing_keys"] if not key.startswith("pooler."))
    if missing:
        raise ModelUnavailableError(
            f"The model {checkpoint.source} has no weights for {missing[0]}. "
            "Name a checkpoint that was trained for this job."
        )
    return for_inference(model, device), tokenizer


def for_inference(model: PreTrainedModel, device: str | None = None) -> PreTrainedModel:
    """Returns the model in evaluation mode, on its device, and with the fastest products."""
    from tom_cmv.support.products import use_fastest_products

    device = chosen_device(device)
    try:
        model.eval().requires_grad_(False).to(device)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        fall_to_cpu(model, device)
    use_fastest_products(model)
    return model


def identity_of(checkpoint: Checkpoint) -> str:
    """Returns `name@version`, where the version is the commit or a digest of a folder's weights.

    A Hub checkpoint's version is "unknown" until it has been downloaded.
    """
    if checkpoint.is_folder:
        files = Path(checkpoint.source).iterdir()
        version = digest_of(path for path in files if path.suffix in WEIGHT_SUFFIXES)
    else:
        version = (checkpoint.download_folder or Path("unknown")).name[:8]
    return f"{checkpoint.name}@{version}"
