"""inspect eval tasks/cmv_tom.py@intent --solver solvers/intent.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def intent(template: str | None = None) -> Solver:
    """Asks for five replies, naming the poster's intent."""
    return condition_solver("intent", template)
