import pytest

from tests.changed_view.scripted import PAIRS
from tests.made_up import make_corpus, post


@pytest.fixture
def corpus(tmp_path):
    """Four of the pairs' seven posts are in the reply table too."""
    return make_corpus(tmp_path / "corpus", [*map(post, range(4))], PAIRS)
