import pytest
from tests.curate.desk import chat
from tests.workspaces import build, write_lines

import casemill
from casemill.curate.hiding import hide, set_denied
from casemill.scrub.lists import hash_value
from casemill.store.workspace import Workspace


@pytest.mark.parametrize(
    ("written", "denied"),
    [
        ("", []),
        ("scrub:  # note\n", []),
        ("scrub:\n  deny:  # note\n  allow: []\n", []),
        ("scrub: {deny: codename}  # note\n", ["codename"]),
        ("scrub:\n  deny:  # note\n    - codename  # note\n    - 4711\n\n# note\nsplit: {}\n", ["codename", "4711"]),
        ("scrub:\r\n  deny: ['007']  # note\r\n", ["007"]),
    ],
)
def test_an_entry_comes_and_goes_however_the_list_was_written(tmp_path, written, denied):
    path, entry = tmp_path / "params.yaml", hash_value("zorblat")
    path.write_bytes(f'casemill_version: "0"\n{written}'.encode())

    set_denied(Workspace(tmp_path), entry, denied=True)
    assert Workspace(tmp_path).params.scrub.deny == [*denied, entry]
    set_denied(Workspace(tmp_path), entry, denied=False)
    assert Workspace(tmp_path).params.scrub.deny == denied
    assert path.read_text().count("# note") == written.count("# note")


def test_the_build_gives_the_surrogates_that_were_shown_after_hiding(empty):
    write_lines(empty / "data/inbox/a.jsonl", [chat("a", "Ask the green table. My name is Dana Whitlock.")])
    build(empty)
    project = casemill.Project(empty)
    hide(project.show("a"), "green table")
    shown = project.show("a").incident["messages"]
    build(empty)

    assert "green" not in shown[0]["content"]
    assert project.show("a").incident["messages"] == shown
