import pytest

from tests import made_up


@pytest.fixture
def corpus(tmp_path):
    return made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(3))])
