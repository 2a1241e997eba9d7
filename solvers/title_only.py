"""inspect eval tasks/cmv_tom.py@baseline --solver solvers/title_only.py [-S template=FILE]"""

from inspect_ai.solver import Solver, solver

from tom_cmv.five_replies.solvers import condition_solver


@solver
def title_only(template: str | None = None) -> Solver:
    """Asks for five replies, showing only the post's title."""
    return condition_solver("title_only", template)
