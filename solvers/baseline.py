"""inspect eval tasks/cmv_tom.py@baseline --solver solvers/baseline.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def baseline(template: str | None = None) -> Solver:
    """Asks for five replies, naming no mental state."""
    return condition_solver("baseline", template)
