import asyncio
import json
import sys

import pytest
from tests.evaluate.fakes import booking, books, completion, fails_on, question
from tests.workspaces import run

from casemill import CasemillError

THREE = [question(name) for name in "abc"]
KILLS_ITSELF = """
import os, pathlib, signal
def agent(turn):
    with open("seen", "a") as seen:
        seen.write(turn.case_id)
    if pathlib.Path("seen").read_text() == "ab":
        os.kill(os.getpid(), signal.SIG{})
        signal.pause()
    return "yes"
"""


def test_the_holdout_is_left_out_unless_asked_for(project):
    made = project([question("a"), question("b", split="holdout")])

    assert made.run("dev", fails_on("a", "b")).not_passed[0]["case_id"] == "a"
    assert [each["cases"] for each in made.results()] == [1]
    assert made.run("all", fails_on(), split="all").overall["cases"] == 2


def test_a_finished_run_is_kept_unless_it_is_overwritten(project):
    made = project(THREE)
    made.run("r", fails_on("a"))

    with pytest.raises(CasemillError, match="exists"):
        made.run("r", fails_on())
    with pytest.raises(CasemillError, match="cannot be resumed with another prompt"):
        made.run("r", fails_on(), resume=True, system_prompt="new")
    assert made.results("r")[0]["failed"] == 1
    assert made.run("r", fails_on(), overwrite=True).overall["failed"] == 0


@pytest.mark.parametrize("name", ["../escape", ".hidden", "a/b", ""])
def test_a_name_cannot_leave_the_runs_folder(project, name):
    with pytest.raises(CasemillError, match="name"):
        project(THREE).run(name, fails_on(), overwrite=True)


def test_resuming_retries_errors_and_never_failures(project):
    made, seen = project(THREE), []

    def agent(turn):
        seen.append(turn.case_id)
        if seen == ["a"]:
            raise OSError("down")
        return "no" if turn.case_id == "b" else "yes"

    made.run("r", agent, concurrency=1)
    found = made.run("r", agent, resume=True).overall

    assert (seen, found["passed"], found["failed"], found["trials"]) == (["a", "b", "c", "a"], 2, 1, 3)


@pytest.mark.parametrize("signal", ["KILL", "INT"])
def test_an_interrupted_run_goes_on_where_it_stopped(project, tmp_path, command, signal):
    made = project(THREE)
    (tmp_path / "agent.py").write_text(KILLS_ITSELF.format(signal))
    line = ["run", "--name", "r", "--agent", "agent.py", "--concurrency", "1"]

    assert "Traceback" not in run(tmp_path, "casemill", *line, status=None).stderr
    with pytest.raises(CasemillError, match="unfinished"):
        made.gate("r", "r")
    with (tmp_path / "data/runs/r/journal.jsonl").open("a") as journal:
        journal.write('{"case_id": "b", "cut sh')

    assert "r: 3 passed" in command(*line).output
    assert (tmp_path / "seen").read_text() == "abbc"


def test_no_trial_begins_once_the_token_budget_is_spent(project):
    def agent(turn):
        turn.add_usage(90, 10)
        return "yes"

    made = project(THREE)
    summary = made.run("r", agent, token_budget=150, concurrency=1, price=(1, 10))

    assert [(each["case_id"], each["cause"]) for each in summary.not_passed] == [("c", "not_run")]
    assert summary.cost == pytest.approx(2 * (90 + 100) / 1e6)
    assert made.run("r", agent, resume=True, token_budget=300).overall["passed"] == 3


def test_a_run_stops_after_ten_errors_in_a_row_and_resuming_gets_past_them(project, serve):
    made = project([question(f"q{n:02}", goal="long" if n < 10 else "short") for n in range(13)])
    server = serve(lambda request: (400, "", {}) if "long" in str(request) else completion("yes"))
    options = {"base_url": server.url, "model": "m", "concurrency": 1}

    assert [each["cause"] for each in made.run("r", **options).not_passed] == ["infrastructure"] * 10 + ["not_run"] * 3
    assert made.run("r", resume=True, **options).overall["passed"] == 3


def test_a_prompt_file_is_read_as_windows_saves_it(project, tmp_path):
    (tmp_path / "prompt.txt").write_bytes("\ufeff说 yes\r\n简短\r\n".encode())
    made = project(THREE)

    made.run("r", lambda turn: turn.system_prompt, system_prompt=tmp_path / "prompt.txt")

    assert made.replay("r", "a")["messages"][-1]["content"] == "说 yes\n简短"


def test_the_system_version_follows_each_part_and_nothing_else(project, tmp_path):
    made = project(THREE)
    (tmp_path / "agent.py").write_text("from words_of_agent import answer\ndef agent(turn): return answer()\n")
    (tmp_path / "words_of_agent.py").write_text("def answer(): return 'yes'\n")
    (tmp_path / "tools.yaml").write_text("- name: search\n")

    def version(**options):
        return made.run("r", "agent.py", overwrite=True, **options).record.system_version

    plain = version()
    changes = {"model": "m", "parameters": {"seed": 1}, "system_prompt": "p", "tools": "tools.yaml"}
    versions = {version(**{name: value}) for name, value in (changes | {"corpus_revision": "2"}).items()}
    assert version(repeats=2, hypothesis="none") == plain
    (tmp_path / "words_of_agent.py").write_text("def answer(): return 'no'\n")
    assert len({plain, version(), *versions}) == 7


def test_a_run_works_inside_a_running_event_loop(project):
    async def notebook():
        return project([booking()]).run("r", books)

    assert asyncio.run(notebook()).overall["passed"] == 1


def test_a_python_agent_loads_no_client_library(project, tmp_path):
    project([booking()])
    script = (
        "import sys, json, casemill; casemill.Project().run('r', lambda turn: 'hi'); "
        "print(json.dumps([name for name in ('openai', 'mcp', 'scipy', 'pandera', 'httpx2') if name in sys.modules]))"
    )

    assert json.loads(run(tmp_path, sys.executable, "-c", script).stdout) == []


@pytest.mark.parametrize("rows_at_once", [1, 1000])
def test_measures_by_slice(project, monkeypatch, rows_at_once):
    monkeypatch.setattr("casemill.evaluate.metrics._ROWS_AT_ONCE", rows_at_once)
    cases = [
        booking("a", slices=["topic:x"], failure_layer="tool", forbidden=[{"type": "text", "contains": "sorry"}]),
        booking("b", slices=["topic:y"]),
    ]
    made = project(cases)
    made.run("r", lambda turn: "Sorry." if (turn.case_id, turn.repeat) == ("a", 2) else books(turn), repeats=2)

    names = ("slice", "success", "consistency", "constraints_kept", "tool_choice", "steps", "failures_by_layer")
    assert [tuple(row[name] for name in names) for row in made.results("r")] == [
        ("all", 0.75, 0.5, 0.5, 0.75, 1.75, {"tool": 1}),
        ("topic:x", 0.5, 0, 0.5, 0.5, 1.5, {"tool": 1}),
        ("topic:y", 1, 1, None, 1, 2, {}),
    ]


def test_show_replays_a_trial_to_the_failing_step(project, command):
    case = booking(forbidden=[{"type": "text", "contains": "sorry"}], success_criteria=[])
    project([case]).run("r", lambda turn: books(turn) and "Sorry.\x1b[2J")

    printed = command("show", "book", "--run", "r").output

    assert (
        ">  3 agent  Sorry.\ufffd[2J\n            FAILS HERE: a reply contains 'sorry', which is forbidden" in printed
    )
