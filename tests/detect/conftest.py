import pytest

from casemill.scrub.detect.detector import Detector
from casemill_schemas.params.scrub import ScrubParams


@pytest.fixture(scope="session")
def detector():
    return Detector(ScrubParams())
