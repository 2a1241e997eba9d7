"""inspect score LOG --scorer scorers/bleurt.py --action append --model mockllm/model"""

from inspect_ai.scorer import Scorer, mean, scorer, stderr

from tom_cmv.five_replies.scoring import metric_scorer


@scorer(metrics=[mean(), stderr()])
def bleurt(
    bleurt_checkpoint: str | None = None, device: str | None = None, fast: bool | str | None = None
) -> Scorer:
    """BLEURT; BLEURT-20-D6 unless a name, Hub id or folder is given."""
    return metric_scorer("bleurt", bleurt_checkpoint=bleurt_checkpoint, device=device, fast=fast)
