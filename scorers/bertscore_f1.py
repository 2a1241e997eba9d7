"""inspect score LOG --scorer scorers/bertscore_f1.py --action append --model mockllm/model"""

from inspect_ai.scorer import Scorer, mean, scorer, stderr

from tom_cmv.five_replies.scoring import metric_scorer


@scorer(metrics=[mean(), stderr()])
def bertscore_f1(
    bertscore_f1_model: str | None = None,
    bertscore_f1_layer: int | None = None,
    device: str | None = None,
    fast: bool | str | None = None,
) -> Scorer:
    """Token-level BERTScore F1; DistilBERT's layer 5 unless another is given."""
    return metric_scorer(
        "bertscore_f1",
        bertscore_f1_model=bertscore_f1_model,
        bertscore_f1_layer=bertscore_f1_layer,
        device=device,
        fast=fast,
    )
