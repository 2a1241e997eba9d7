"""inspect eval tasks/cmv_tom.py@emotion --solver solvers/emotion.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def emotion(template: str | None = None) -> Solver:
    """Asks for five replies, naming the poster's emotion."""
    return condition_solver("emotion", template)
