import pytest
from tests.curate.conftest import built_desk, desk  # noqa: F401

from casemill.review.app import create_app


@pytest.fixture
def client(desk):  # noqa: F811
    """Requests as the page itself makes them."""
    client = create_app(desk.root).test_client()
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    return client
