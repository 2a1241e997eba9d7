"""Each condition and metric is declared once. These tests name any wrapper that it still lacks."""

import ast

import yaml

import tom_cmv
from tests.support import ROOT
from tom_cmv.five_replies.catalogue import EVERY_METRIC
from tom_cmv.five_replies.scorers import SCORERS
from tom_cmv.metrics.catalogue import METRICS, NEED_A_GRADER, OPTIONS
from tom_cmv.prompts.conditions import CONDITIONS, CONTROLS, PAPER_CONDITIONS

LM_EVAL = "tom_cmv/harness/lm_eval_tasks"


def text_of(path):
    return (ROOT / path).read_text("utf-8") if (ROOT / path).exists() else ""


def wrapper(path, name):
    """The decorated function of that name, if it hands the same name on."""
    for node in ast.parse(text_of(path)).body:
        if isinstance(node, ast.FunctionDef) and node.name == name and node.decorator_list:
            return node if repr(name) in ast.unparse(node.body[-1]) else None
    return None


def test_every_condition_has_its_wrappers():
    registered = [task["name"] for task in yaml.safe_load(text_of("tom_cmv/eval.yaml"))["tasks"]]
    missing = []
    for name in CONDITIONS:
        task_file = "tasks/cmv_tom_controls.py" if name in CONTROLS else "tasks/cmv_tom.py"
        present = {
            path: wrapper(path, name)
            for path in ("tom_cmv/tasks.py", task_file, f"solvers/{name}.py")
            if path == "tom_cmv/tasks.py" or "posts" in CONDITIONS[name].tables
        }
        present["tom_cmv/eval.yaml"] = name in registered
        present["tom_cmv/__init__.py"] = name in tom_cmv.__all__
        if name in PAPER_CONDITIONS:
            pair_file = "tasks/cmv_changed_view.py"
            present[pair_file] = f'changed_view_task("{name}"' in text_of(pair_file)
            present[f"{LM_EVAL}/{name}.yaml"] = f"condition: {name}" in text_of(
                f"{LM_EVAL}/{name}.yaml"
            )
            present[f"{LM_EVAL}/tom_cmv.yaml"] = f"tom_cmv_{name}" in text_of(
                f"{LM_EVAL}/tom_cmv.yaml"
            )
        missing += [f"{name} in {path}" for path, is_there in present.items() if not is_there]
    assert not missing, f"Add {', '.join(missing)}."


def test_every_metric_has_its_wrappers():
    missing = []
    for name in EVERY_METRIC:
        scorer = wrapper(f"scorers/{name}.py", name)
        if not scorer or tuple(a.arg for a in scorer.args.args) != OPTIONS.get(name, ()):
            missing.append(f"{name}, with its options, in scorers/{name}.py")
        if name not in SCORERS:
            missing.append(f"{name} in tom_cmv/five_replies/scorers.py")
        if name not in (*METRICS, *NEED_A_GRADER):
            missing.append(f"{name} in NEED_A_GRADER, in tom_cmv/metrics/catalogue.py")
        if name in METRICS and f"metric: {name}," not in text_of(f"{LM_EVAL}/_shared_yaml"):
            missing.append(f"{name} in {LM_EVAL}/_shared_yaml")
    assert not missing, f"Add {', '.join(missing)}."
