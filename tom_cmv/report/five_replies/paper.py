"""The figures of Amirizaniani et al. (arXiv 2406.05659), as its tables print them."""

from tom_cmv.report.blocks import Table

METRICS = ("rouge_l", "bleurt", "bertscore", "moverscore")
SOURCE = (
    "From arXiv 2406.05659: another corpus and other prompts. These cannot be compared with the "
    "figures of this report"
)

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


def scores_table() -> Table:
    return Table(
        "The paper's Tables 4 and 6 (another corpus, other prompts)",
        ["Model", "Condition", *METRICS],
        [
            [model, condition, *(f"{value:.3f}" for value in values)]
            for model, conditions in SCORES.items()
            for condition, values in conditions.items()
        ],
        f"{SOURCE}, and its ROUGE-L and MoverScore are on another scale. For GPT-4 combined its "
        "text gives ROUGE-L 0.327 and BLEURT 0.472, against 0.357 and 0.480 in Table 6. We use "
        "the table, with which Table 7 agrees.",
        from_paper=True,
    )


def gains_table() -> Table:
    return Table(
        "The paper's Table 7: combined minus baseline, in points (another corpus, other prompts)",
        ["Model", *METRICS],
        [[model, *(f"{gain:+.2f}" for gain in gains)] for model, gains in GAINS.items()],
        f"{SOURCE}. The paper prints them as percent, but they are points: Table 6 minus Table 4, "
        "times 100.",
        labels=1,
        from_paper=True,
    )


def p_values_table() -> Table:
    return Table(
        "The paper's Table 5: p-values under baseline (another corpus, other prompts)",
        ["Model", "Against", *METRICS],
        [[*pair, *map(str, values)] for pair, values in P_VALUES.items()],
        f"{SOURCE}. The paper names no correction for many tests.",
        from_paper=True,
    )


def agreement_table() -> Table:
    return Table(
        "The paper's Table 1: agreement (other raters, other replies)",
        ["Condition", "Scale", "Cohen's kappa", "Overlap"],
        [[*key, f"{kappa:.4f}", f"{overlap:.2f}%"] for key, (kappa, overlap) in AGREEMENT.items()],
        "From arXiv 2406.05659, whose first round is baseline and whose second is combined.",
        from_paper=True,
    )


def adequate_table() -> Table:
    return Table(
        "The paper's Table 2: replies rated yes (another corpus, other prompts, other raters)",
        ["Model", "baseline", "combined", "Change, in points"],
        [[model, f"{a:.2f}%", f"{b:.2f}%", f"{b - a:+.2f}"] for model, (a, b) in ADEQUATE.items()],
        f"{SOURCE}. It does not say how it made one answer of two, and prints points as percent.",
        labels=1,
        from_paper=True,
    )
