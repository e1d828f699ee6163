import pytest

from casemill.grading.tool_kinds import writes
from casemill_schemas.tools import Tools


@pytest.mark.parametrize(
    "name", ["book_reservation", "calendar_create", "sendEmail", "update_status", "transfer_funds"]
)
def test_names_that_write(name):
    assert writes(name, Tools())


@pytest.mark.parametrize(
    "name", ["get_order", "booking_get", "refund_status", "list_returns", "transfer_to_human", "think"]
)
def test_names_that_do_not(name):
    assert not writes(name, Tools())


def test_the_tools_file_overrules_the_guess():
    known = Tools(tools={"think": {"writes": True}, "send_draft": {"writes": False}})
    assert (writes("think", known), writes("send_draft", known)) == (True, False)
