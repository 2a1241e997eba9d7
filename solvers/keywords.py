"""inspect eval TASK --solver solvers/keywords.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def keywords(template: str | None = None) -> Solver:
    """Asks for five replies, naming the post's key phrases and no mental state."""
    return condition_solver("keywords", template)
