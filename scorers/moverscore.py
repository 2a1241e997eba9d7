"""inspect score LOG --scorer scorers/moverscore.py --action append --model mockllm/model"""

from inspect_ai.scorer import Scorer, mean, scorer, stderr

from tom_cmv.five_replies.scoring import metric_scorer


@scorer(metrics=[mean(), stderr()])
def moverscore(device: str | None = None, fast: bool | str | None = None) -> Scorer:
    """MoverScore v2 with equal weights."""
    return metric_scorer("moverscore", device=device, fast=fast)
