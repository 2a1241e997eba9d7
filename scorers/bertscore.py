"""inspect score LOG --scorer scorers/bertscore.py --action append --model mockllm/model"""

from inspect_ai.scorer import Scorer, mean, scorer, stderr

from tom_cmv.five_replies.scoring import metric_scorer


@scorer(metrics=[mean(), stderr()])
def bertscore(device: str | None = None, fast: bool | str | None = None) -> Scorer:
    """The paper's BERTScore: the cosine of all-mpnet-base-v2 embeddings."""
    return metric_scorer("bertscore", device=device, fast=fast)
