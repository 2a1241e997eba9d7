"""Keeps lm-eval from cutting a prompt."""

from typing import Any

from lm_eval.api.task import ConfigurableTask

_API_LENGTH = 2047  # lm-eval's API back ends take this for the context, unless given max_length.


class WholePrompts(ConfigurableTask):  # type: ignore[misc]
    """A task whose prompts lm-eval's API back ends do not truncate.

    Those back ends keep the last (context - max_gen_toks) tokens of a prompt. With our max_gen_toks
    of 2,048 that slice drops the first token, and with a difference of 0 it keeps them all.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        config = {key: value for key, value in config.items() if key != "class"}
        model_args = config.get("metadata", {})
        is_api = "base_url" in model_args or "pretrained" not in model_args
        if is_api and "max_length" not in model_args and config["generation_kwargs"]:
            config["generation_kwargs"] = config["generation_kwargs"] | {
                "max_gen_toks": _API_LENGTH
            }
        super().__init__(config=config)
