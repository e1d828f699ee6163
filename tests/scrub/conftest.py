import pytest

from casemill.scrub.detect import detector
from casemill.scrub.locate import detecting_reader


@pytest.fixture(scope="module")
def without_tagger():
    """For rules of structure, which must hold whatever the tagger guesses."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(detector, "tag", lambda *_, **__: ())
        detecting_reader.cache_clear()
        yield
    detecting_reader.cache_clear()
