"""inspect score LOG --scorer scorers/rouge_lsum.py --action append --model mockllm/model"""

from inspect_ai.scorer import Scorer, mean, scorer, stderr

from tom_cmv.five_replies.scoring import metric_scorer


@scorer(metrics=[mean(), stderr()])
def rouge_lsum() -> Scorer:
    """ROUGE-Lsum F1 without stemming."""
    return metric_scorer("rouge_lsum")
