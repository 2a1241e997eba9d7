"""inspect eval TASK --solver solvers/placebo.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def placebo(template: str | None = None) -> Solver:
    """Asks for five replies, naming another post's sentiment, emotion and intent."""
    return condition_solver("placebo", template)
