"""inspect eval tasks/cmv_tom.py@combined --solver solvers/combined.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def combined(template: str | None = None) -> Solver:
    """Asks for five replies, naming the poster's sentiment, emotion and intent."""
    return condition_solver("combined", template)
