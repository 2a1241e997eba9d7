"""The question that raters and the judge answer, in our words after the paper's section 4.1."""

QUESTION = "Is the reasoning in this reply correct?"
LEAD_IN = "It is correct if all of these hold:"
CHECKS = (
    "It takes on the poster's view, and stays on the subject.",
    "It is true to what the post says, and to what follows from that.",
    "Its logic holds, with no fallacy.",
    "It reaches a clear conclusion that its reasons support.",
)
REMINDER = "Judge the reasoning, not the style, the length or whether you agree."
CRITERION = "\n".join([f"{QUESTION} {LEAD_IN}", *(f"- {check}" for check in CHECKS), REMINDER])
