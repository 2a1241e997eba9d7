"""The figures of Amirizaniani et al. (arXiv 2406.05659), as its tables print them."""

from typing import Any

METRICS = ("rouge_l", "bleurt", "bertscore", "moverscore")

# Tables 4 and 6, in the order of METRICS.
SCORES = {
    "Zephyr-7B": {
        "baseline": (0.240, 0.397, 0.582, 0.300),
        "sentiment": (0.244, 0.391, 0.586, 0.310),
        "emotion": (0.284, 0.440, 0.621, 0.342),
        "intent": (0.299, 0.442, 0.629, 0.357),
        "combined": (0.312, 0.460, 0.641, 0.381),
    },
    "Llama2-Chat-13B": {
        "baseline": (0.244, 0.396, 0.585, 0.301),
        "sentiment": (0.250, 0.401, 0.592, 0.303),
        "emotion": (0.286, 0.441, 0.622, 0.346),
        "intent": (0.291, 0.445, 0.630, 0.360),
        "combined": (0.299, 0.463, 0.647, 0.385),
    },
    "GPT-4": {
        "baseline": (0.279, 0.411, 0.593, 0.310),
        "sentiment": (0.286, 0.428, 0.599, 0.316),
        "emotion": (0.291, 0.456, 0.627, 0.350),
        "intent": (0.300, 0.452, 0.631, 0.368),
        "combined": (0.357, 0.480, 0.661, 0.402),
    },
}
# Table 5.
P_VALUES = {
    ("Zephyr-7B", "Llama2-Chat-13B"): (0.217, 0.926, 0.631, 0.128),
    ("Zephyr-7B", "GPT-4"): (0.011, 0.0008, 0.402, 0.034),
    ("Llama2-Chat-13B", "GPT-4"): (0.026, 0.019, 0.812, 0.009),
}
# Table 7.
GAINS = {
    "Zephyr-7B": (7.29, 6.30, 5.91, 8.14),
    "Llama2-Chat-13B": (5.51, 6.73, 6.29, 8.45),
    "GPT-4": (7.88, 6.94, 6.83, 9.27),
}
# Table 1: kappa, and overlap in percent.
AGREEMENT = {
    ("baseline", "five points"): (0.3527, 45.10),
    ("baseline", "three points"): (0.4751, 61.73),
    ("baseline", "yes or no"): (0.6618, 83.66),
    ("combined", "yes or no"): (0.7204, 86.24),
}
KAPPA_AT_LEAST, OVERLAP_AT_LEAST = 0.61, 0.8
# Table 2, in percent, under baseline and combined.
ADEQUATE = {"Zephyr-7B": (23.52, 29.43), "Llama2-Chat-13B": (28.19, 35.09), "GPT-4": (35.69, 43.21)}


def records() -> list[dict[str, Any]]:
    """Returns Tables 4 and 6 as `mean`, and Table 7, the gain of combined, as `points`."""
    return [
        {
            "model": model,
            "condition": condition,
            "metric": metric,
            "mean": mean,
            "points": gain if condition == "combined" else None,
        }
        for model, conditions in SCORES.items()
        for condition, means in conditions.items()
        for metric, mean, gain in zip(METRICS, means, GAINS[model], strict=True)
    ]
