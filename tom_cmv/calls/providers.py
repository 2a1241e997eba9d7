"""Where one of Inspect's providers needs something of its own."""

import hashlib
import os
from urllib.parse import urlsplit

from inspect_ai.model import GenerateConfigArgs, Model, ModelInfo, get_model_info, set_model_info

SERVER = "server"  # This is a key of a sample's metadata.


def keep_from_loading_twice(model: Model) -> None:
    """Registers a local model that Inspect does not know, so that it is loaded only once.

    To look up such a model, Inspect would load a second copy of its weights.
    """
    # To look up a local model that it does not know, Inspect makes a second copy of its weights.
    if _provider(model) == "hf" and get_model_info(model) is None:
        set_model_info(str(model), ModelInfo())


def greedy_settings(model: Model, temperature: float | None) -> GenerateConfigArgs:
    """Returns the settings that stand in for temperature 0 on a local model, if it needs any.

    transformers refuses to sample at 0. Sampling from the likeliest token alone is the same.
    """
    samples = _provider(model) == "hf" and model.model_args.get("do_sample") is not False
    return {"temperature": 1.0, "top_k": 1} if samples and temperature == 0 else {}


def is_hosted(model: Model) -> bool:
    """Returns whether the model's answers come from a server, and not from this process."""
    return _provider(model) not in ("hf", "mockllm", "nnterp", "transformer_lens")


def starts_a_server(model: Model) -> bool:
    """Returns whether Inspect will start a vLLM or SGLang server for the model.

    Such a server starts at the first request, and then takes nearly all of the GPU's memory.
    """
    is_local = _provider(model) in ("vllm", "sglang")
    return is_local and not (_given_address(model) or model.model_args.get("port"))


def local_device(model: Model) -> str | None:
    """Returns "cpu", "cuda" or "mps" for a model that generates in a thread of this process."""
    if _provider(model) != "hf":
        return None
    import torch

    named = str(model.model_args.get("device") or "").partition(":")[0]
    if named in ("cpu", "cuda", "mps"):
        return named
    if torch.backends.mps.is_available():
        return "mps"
    return "cuda" if torch.cuda.is_available() else "cpu"


def fewest_tokens(model: Model) -> int:
    """Returns the lowest limit on an answer's tokens that the provider takes."""
    return 16 if _provider(model) == "openai" else 1  # OpenAI's Responses API refuses fewer.


def server_of(model: Model) -> str | None:
    """Returns the name of the model's server, or None if it has no fixed address.

    A server that Inspect starts has a new port each time, so its address identifies nothing.
    """
    if starts_a_server(model):
        return None
    return server_name(_given_address(model) or model.api.base_url)


def server_name(address: str | None) -> str | None:
    """Returns an address in a form that is safe to publish: its host and port.

    Credentials are dropped. A path other than /v1 is shown as a digest, since it may hold a secret.
    """
    if not address:
        return None
    without_scheme = address.split("://", 1)[-1]
    without_credentials = without_scheme.rpartition("@")[2]
    parts = urlsplit("//" + without_credentials)
    path = parts.path.rstrip("/").removesuffix("/v1")
    digest = f" (path {hashlib.sha256(path.encode()).hexdigest()[:8]})" if path else ""
    return parts.netloc + digest


def _provider(model: Model) -> str:
    return str(model).partition("/")[0].removesuffix("-completions")


def _given_address(model: Model) -> str | None:
    return model.explicit_base_url or os.environ.get(f"{_provider(model).upper()}_BASE_URL")
