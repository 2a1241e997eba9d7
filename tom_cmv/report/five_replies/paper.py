"""The paper's tables, to show beside ours."""

from tom_cmv.report.blocks import Table
from tom_cmv.results.paper import ADEQUATE, AGREEMENT, GAINS, METRICS, P_VALUES, SCORES

SOURCE = (
    "From arXiv 2406.05659: another corpus and other prompts. These cannot be compared with the "
    "figures of this report"
)


def scores_table() -> Table:
    """Returns the paper's Tables 4 and 6: each model's scores by condition."""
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
    """Returns the paper's Table 7: each model's gain from baseline to combined, in points."""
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
    """Returns the paper's Table 5: the p-values between models under baseline."""
    return Table(
        "The paper's Table 5: p-values under baseline (another corpus, other prompts)",
        ["Model", "Against", *METRICS],
        [[*pair, *map(str, values)] for pair, values in P_VALUES.items()],
        f"{SOURCE}. The paper names no correction for many tests.",
        from_paper=True,
    )


def agreement_table() -> Table:
    """Returns the paper's Table 1: its raters' Cohen's kappa and overlap."""
    return Table(
        "The paper's Table 1: agreement (other raters, other replies)",
        ["Condition", "Scale", "Cohen's kappa", "Overlap"],
        [[*key, f"{kappa:.4f}", f"{overlap:.2f}%"] for key, (kappa, overlap) in AGREEMENT.items()],
        "From arXiv 2406.05659, whose first round is baseline and whose second is combined.",
        from_paper=True,
    )


def adequate_table() -> Table:
    """Returns the paper's Table 2: the share of each model's replies that were rated yes."""
    return Table(
        "The paper's Table 2: replies rated yes (another corpus, other prompts, other raters)",
        ["Model", "baseline", "combined", "Change, in points"],
        [[model, f"{a:.2f}%", f"{b:.2f}%", f"{b - a:+.2f}"] for model, (a, b) in ADEQUATE.items()],
        f"{SOURCE}. It does not say how it made one answer of two, and prints points as percent.",
        labels=1,
        from_paper=True,
    )
