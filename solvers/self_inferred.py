"""inspect eval TASK --solver solvers/self_inferred.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def self_inferred(template: str | None = None) -> Solver:
    """Asks for five replies, after the model states the poster's mental states itself."""
    return condition_solver("self_inferred", template)
