import pytest

from chalicelib.cli.files.reading import read_events
from chalicelib.core.errors import BadInput


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "events"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_events(path, **options)

    return read


@pytest.fixture
def refusal(read):
    def refusal(content, **options):
        with pytest.raises(BadInput) as refused:
            read(content, **options)
        return refused.value.message

    return refusal
