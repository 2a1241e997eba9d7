"""What Inspect View shows of a changed_view log."""

from tests.changed_view.scripted import ask, erratic, knowing
from tests.runs import results


def test_a_right_answer_reads_the_same_as_its_target(corpus):
    log = ask(corpus, knowing)
    assert {sample.target for sample in log.samples} == {"A, B", "B, A"}
    assert all(sample.target == sample.scores["winner"].answer for sample in log.samples)
    assert log.eval.task_args["condition"] == "baseline"


def test_the_five_figures_in_the_header_differ_in_their_first_letters(corpus):
    figures = results(ask(corpus, erratic))["winner"]
    assert len({name[:8] for name in [*figures][:5]}) == 5
    assert figures["stderr"] == figures["balanced_stderr"] != figures["plain_stderr"]
