import json
import shutil

import pytest
from click.testing import CliRunner
from tests.migrate.legacy import Migrated, add_eval, asks, outcome, write

import casemill
from casemill.cli.main import cli
from casemill.store.errors import CasemillError
from casemill.store.files import visible_files

MEETING = (
    "- input: 帮我约明天下午三点的会议\n  ideal: 好的，已为你预约明天下午三点的会议\n  start: '2026-12-02T15:00'\n"
)


def copied(root):
    return [path.relative_to(root / "data/legacy").as_posix() for path in visible_files(root / "data/legacy")]


@pytest.mark.parametrize("named", ["repo", "repo/old", "repo/old/evals", "repo/old/evals/geo.v0.yaml"])
def test_only_what_the_stage_needs_is_copied_and_the_outcome_is_the_stages(root, tmp_path, named):
    registry = tmp_path / "repo/old"
    add_eval(registry, "geo.v0", [asks("q", "1"), {}])
    write(registry / "data/unused.jsonl", json.dumps(asks("q", "a")))
    write(registry / "grader.py", "")
    write(registry / "chart.yaml", "a: {{ b }}: c: d")

    migration = casemill.Project(root).migrate(tmp_path / named)
    shutil.rmtree(registry)

    assert [name.rsplit("/", 2)[1:] for name in copied(root)] == [["data", "geo.v0.jsonl"], ["evals", "geo.v0.yaml"]]
    assert migration.evals.to_dicts() == Migrated(root).rows("migration")
    assert migration.evals.select("rows", "cases", "rejected", "weak_rows").row(0) == (2, 1, 1, 1)


def test_migrating_again_replaces_the_copy_and_keeps_the_old_one_aside(root, tmp_path):
    project = casemill.Project(root)
    for text in ("first", "first", "second"):
        add_eval(tmp_path / "registry", "geo.v0", [asks(text, "a")])
        project.migrate(tmp_path / "registry")

    assert [case.goal for case in Migrated(root).cases.values()] == ["second"]
    (aside,) = (root / ".casemill/replaced").iterdir()
    assert "first" in (aside / "data/geo.v0.jsonl").read_text()


def test_other_evals_under_the_same_file_name_replace_nothing(root, tmp_path):
    for team in ("a", "b"):
        add_eval(tmp_path / team / "registry", f"{team}.v0", [asks(team, "x")])
        casemill.Project(root).migrate(tmp_path / team / "registry")
        casemill.Project(root).migrate(write(tmp_path / team / "faq.yaml", f"- {{input: {team}, ideal: x}}"))
    assert list(Migrated(root).cases) == ["a.v0.0", "b.v0.0", "faq.0", "faq~2.0"]


def test_the_draft_suggests_known_tools_and_holds_the_case_until_it_is_filled_in(root, tmp_path):
    names = ("calendar_delete", "flight_create", "calendar_create", "weather")
    tools = [{"name": name, "parameters": {"type": "object", "properties": {"start": {}}}} for name in names]
    write(root / "data/cases/known.yaml", {"case_id": "known", "goal": "g", "available_tools": tools})
    plan = write(root / "data/legacy/migrate.yaml", "# mine")

    for _ in range(2):
        casemill.Project(root).migrate(write(tmp_path / "meetings.yaml", MEETING))
    draft = plan.read_text("utf-8")

    assert (draft.startswith("# mine\n"), draft.count("meetings:"), "会议" in draft) == (True, 1, False)
    assert list(Migrated(root).held) == ["meetings.0"]
    write(plan, draft.replace("# - ", "- "))
    case = Migrated(root).cases["meetings.0"]
    assert [tool.name for tool in case.available_tools] == ["calendar_create", "calendar_delete"]
    assert case.success_criteria[0].arguments == {"start": "2026-12-02T15:00"}
    assert outcome(case, "好的，已为你预约明天下午三点的会议") == "fail"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", "hello", "holds no old evals"),
        ("other.json", '{"a": 1}', "holds no old evals"),
        ("cut.json", '{\n"object": "list",\n"data": [', "not valid JSON"),
        ("list.yaml", "- input: a\n ideal: b", "line 2: not valid YAML"),
        ("list.yaml", "- input: 会议".encode("gbk"), "not UTF-8"),
    ],
)
def test_a_path_that_cannot_be_migrated_changes_nothing(root, tmp_path, name, content, message):
    with pytest.raises(CasemillError, match=message):
        casemill.Project(root).migrate(write(tmp_path / name, content))
    assert copied(root) == []


def test_the_command_prints_the_outcome(root, tmp_path, monkeypatch):
    monkeypatch.chdir(root)
    path = str(write(tmp_path / "meetings.yaml", MEETING))

    table, listed = (CliRunner().invoke(cli, ["migrate", path, *more]) for more in ([], ["--format", "json"]))

    assert "only claims an action" in table.stdout
    assert "Next: fill in data/legacy/migrate.yaml" in table.stdout
    assert [(row["eval"], row["status"]) for row in json.loads(listed.stdout)] == [("meetings", "held")]
