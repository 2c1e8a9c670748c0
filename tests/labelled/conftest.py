import pytest

from khenche.labelled.reading import read_labelled


@pytest.fixture
def read(tmp_path):
    """Read the given text as a labelled file."""

    def run(content, name="labels.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return read_labelled(tmp_path / name)

    return run
