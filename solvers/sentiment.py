"""inspect eval tasks/cmv_tom.py@sentiment --solver solvers/sentiment.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def sentiment(template: str | None = None) -> Solver:
    """Asks for five replies, naming the poster's sentiment."""
    return condition_solver("sentiment", template)
