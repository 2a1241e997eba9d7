"""The max-mapped metrics as a module of Hugging Face `evaluate`, which copies this file."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

import datasets
import evaluate

from tom_cmv.metrics.scoring import score_examples


def _as_lists(entries: Iterable[str | Sequence[str]]) -> list[Sequence[str]]:
    return [[entry] if isinstance(entry, str) else entry for entry in entries]


class MaxMapped(evaluate.Metric):  # type: ignore[misc]
    """An `evaluate` metric in which each prediction takes its best score over the references."""

    def _info(self) -> evaluate.MetricInfo:
        texts = datasets.Sequence(datasets.Value("string"))
        return evaluate.MetricInfo(
            description="Each prediction takes its best score against its example's references.",
            citation="Amirizaniani et al., arXiv 2406.05659",
            inputs_description=(
                "predictions and references: for each example, a text or a list of texts. "
                "Optional: metrics, and the metric options."
            ),
            features=datasets.Features({"predictions": texts, "references": texts}),
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **inputs: Any) -> None:
        """Adds one example."""
        self.add_batch(
            predictions=[inputs.get("predictions", prediction)],
            references=[inputs.get("references", reference)],
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **inputs: Any) -> None:
        """Adds examples. A lone text is put in a list, or it would be split into characters."""
        if isinstance(predictions, str) or isinstance(references, str):
            raise ValueError(
                "predictions and references need an entry for each example. Use lists."
            )
        super().add_batch(
            predictions=_as_lists(predictions), references=_as_lists(references), **inputs
        )

    def _compute(self, predictions: Any, references: Any, **arguments: Any) -> dict[str, Any]:
        results = score_examples(list(predictions), list(references), **arguments)
        values = {name: [result.value for result in examples] for name, examples in results.items()}
        return {
            **{name: fmean(examples) for name, examples in values.items()},
            "per_example": values,
            "signatures": {name: examples[0].signature for name, examples in results.items()},
        }
