import csv
import io
import json
import shutil

import pytest
from tests.curate.desk import MARKUP

import casemill
from casemill.store.errors import CasemillError


def ids(entries):
    return [each.incident_id for each in entries]


def test_risk_comes_first_and_a_plain_incident_last(desk):
    order = ids(desk.queue())

    assert order[0] == "risky"
    for reason in ("refund", "visa", "parcel-1"):  # a signal, a thin slice, a group
        assert order.index(reason) < order.index("window")


def test_a_group_takes_one_row_and_can_be_opened(desk):
    (row,) = [each for each in desk.queue() if each.incident_id.startswith("parcel")]

    assert row.group_size == 3
    assert ids(desk.queue(group=row.group_id)) == ["parcel-1", "parcel-2", "parcel-3"]
    assert len(desk.queue(folded=False)) == len(desk.queue()) + 2


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("签证", ["visa"]),
        ("证签", []),
        ("DOSES", ["risky"]),
        ("ninety", ["window"]),
        ("refund_order", ["refund"]),
        ("parcel-2", ["parcel-2"]),
        ('"returning shoes"', ["window"]),
        ('"shoes returning"', []),
        ('shoes" (window* -', ["window"]),
        ("shoes OR dose", []),
        ("policy", []),
    ],
)
def test_search_finds_what_was_said_and_takes_nothing_for_syntax(built_desk, search, found):
    assert ids(casemill.Project(built_desk).queue(search=search)) == found


def test_filters_add_up_and_a_misspelt_one_is_named(desk):
    assert ids(desk.queue(slices=["language:zh", "topic:visa"])) == ["visa"]
    assert ids(desk.queue(slices=["language:en", "topic:visa"])) == []
    assert ids(desk.queue(status="promoted", search="window")) == ["known"]
    with pytest.raises(CasemillError, match="Did you mean topic:visa"):
        desk.queue(slices=["topic:vsa"])


@pytest.mark.parametrize("cache_deleted", [False, True])
def test_decisions_show_without_a_build_and_so_does_deleting_one(desk, cache_deleted):
    def forget():
        if cache_deleted:
            shutil.rmtree(desk.root / ".casemill/cache")

    path = desk.reject("parcel-1").path
    forget()
    assert [(each.incident_id, each.group_size) for each in desk.queue(search="tracking")] == [("parcel-2", 2)]
    assert "parcel-1" in ids(desk.queue(status="rejected"))

    path.unlink()
    (desk.root / "data/cases/twin.yaml").unlink()
    forget()
    assert {"parcel-1", "twin-2"} <= set(ids(desk.queue()))


def test_a_damaged_index_is_built_again(desk):
    before = desk.queue()
    (desk.root / ".casemill/cache/curate.sqlite").write_bytes(b"not a database" * 100)

    assert desk.queue() == before


def test_a_workspace_that_was_never_built_says_so(empty):
    with pytest.raises(CasemillError, match="casemill build"):
        casemill.Project(empty).queue()


def test_json_and_csv_hold_the_same_rows_and_csv_runs_no_formula(command, desk):
    desk.reject("markup", reviewer="ann")
    desk.reject("window", reviewer="ann")
    rows = json.loads(command("queue", "--status", "rejected", "--format", "json"))
    cells = list(csv.DictReader(io.StringIO(command("queue", "--status", "rejected", "--format", "csv"))))

    assert [row["incident_id"] for row in rows] == [row["incident_id"] for row in cells]
    assert MARKUP in [row["asked"] for row in rows]
    assert "'=SUM(A1)" in command("queue", "--all", "--format", "csv")


def test_show_numbers_the_turns_marks_errors_and_cuts_the_policy(command):
    shown = command("show", "refund")

    assert "[2] user   Please refund 20 of it." in shown
    assert 'error      {"error": "timeout"}' in shown
    assert "lee.marsh" not in shown
    assert shown.count("Follow the policy") < 40 == command("show", "refund", "--full").count("Follow the policy")


def test_show_takes_a_case_a_held_case_and_a_merged_one(command):
    assert "- Lima" in command("show", "capital")
    assert "into the equal case capital" in command("show", "capital-again")
    held = command("show", "mail")
    assert "personal data" in held
    assert "whitlock" not in held
    assert "Did you mean refund?" in command("show", "refnd", status=2)


def test_a_ticket_id_names_its_incident(desk):
    assert desk.show("T-7").incident_id == "window"
    assert desk.reject("T-7").decision.incident_id == "window"


def test_show_replays_a_trial_of_a_run(command, desk):
    desk.run("trial", lambda _: "It is Cusco.", split="all")

    assert "It is Cusco." in command("show", "capital", "--run", "trial")
