"""A benchmark of theory of mind in open-ended argument. Names outside `__all__` are internal."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tom_cmv.five_replies.parsing.parser import parse_replies
    from tom_cmv.harness.hf_datasets import load_corpus, load_prompts
    from tom_cmv.metrics.scoring import score
    from tom_cmv.pair_choice.letters import parse_choice
    from tom_cmv.results.loading import load_results
    from tom_cmv.tasks import (
        baseline,
        changed_view,
        combined,
        custom,
        described,
        emotion,
        intent,
        keywords,
        no_post,
        placebo,
        self_inferred,
        sentiment,
        summary,
        title_only,
    )

__all__ = [
    "baseline",
    "changed_view",
    "combined",
    "custom",
    "described",
    "emotion",
    "evaluate_path",
    "intent",
    "keywords",
    "lm_eval_path",
    "load_corpus",
    "load_prompts",
    "load_results",
    "no_post",
    "parse_choice",
    "parse_replies",
    "placebo",
    "score",
    "self_inferred",
    "sentiment",
    "summary",
    "title_only",
]
_MODULES = {
    "load_corpus": "tom_cmv.harness.hf_datasets",
    "load_prompts": "tom_cmv.harness.hf_datasets",
    "parse_choice": "tom_cmv.pair_choice.letters",
    "load_results": "tom_cmv.results.loading",
    "parse_replies": "tom_cmv.five_replies.parsing.parser",
    "score": "tom_cmv.metrics.scoring",
}


def lm_eval_path() -> str:
    """Returns the folder to give lm-evaluation-harness as --include_path."""
    return str(Path(__file__).parent / "harness" / "lm_eval_tasks")


def evaluate_path() -> str:
    """Returns the path to give Hugging Face's `evaluate.load` for the max-mapped metrics."""
    return str(Path(__file__).parent / "harness" / "max_mapped.py")


def __getattr__(name: str) -> object:
    """Loads a public name on first use, since Inspect takes a second to import."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "tom_cmv.tasks")), name)
