import re
from types import SimpleNamespace

import pytest
from benchmarks.operations import OPERATIONS, Operation
from benchmarks.pipeline import measure
from benchmarks.scene import NotApplicable
from benchmarks.tables import FAILED, Column, markdown
from benchmarks.timing import Timing

import casemill
from casemill.cli.main import cli


def test_every_command_is_timed():
    timed = {name for each in OPERATIONS for name in re.findall(r"casemill (\w[\w-]*)", each.command or "")}

    assert timed == {name for name, command in cli.commands.items() if not command.hidden}


def test_every_public_method_and_function_is_timed():
    calls = " ".join(each.call or "" for each in OPERATIONS)
    methods = {name for name in dir(casemill.Project) if not name.startswith("_")}
    functions = {name for name in casemill.__all__ if name.islower() and not name.startswith("_")}

    assert set(re.findall(r"(?:project|Project\(.*?\))\.(\w+)\(", calls)) == methods
    assert set(re.findall(r"casemill\.([a-z]\w+)\(", calls)) == functions


class EmptyScene(SimpleNamespace):
    def __getitem__(self, name):
        raise NotApplicable("no incidents")


@pytest.mark.parametrize(
    ("operation", "cell"),
    [
        (Operation("first", "casemill verify v9"), FAILED),
        (Operation("first", "exit 1"), FAILED),
        (Operation("first", "python -c 1/0", may_refuse=True), FAILED),
        (Operation("first", call="project.diff('v8', 'v9')"), FAILED),
        (Operation("first", "true", prepare=lambda _: 1 / 0), FAILED),
        (Operation("first", "casemill erase {promoted}"), "no incidents"),
    ],
)
def test_an_operation_without_a_figure_says_why_and_the_next_is_timed(empty, operation, cell):
    operations = [operation, Operation("second", "exit 1", may_refuse=True)]

    first, second = (cell for *_, cell in measure(EmptyScene(root=empty, size=0), operations))

    assert first == cell
    assert second.seconds > 0


def test_growth_is_given_between_sizes_ten_times_apart():
    def column(size, unit, seconds):
        return Column(size, unit, {("Command", "a"): Timing(seconds, 50, ""), ("Command", "b"): FAILED})

    columns = [column(10, "incidents", 2), column(100, "incidents", 15), column(1000, "cases", 200)]

    assert markdown(columns).splitlines() == [
        "| Command | 10 incidents | 100 incidents | 1,000 cases | Growth to 100 incidents |",
        "| --- | --- | --- | --- | --- |",
        "| a | 2.0 (50) | 15.0 (50) | 200 (50) | 7.5 |",
        "| b | **failed** | **failed** | **failed** |  |",
    ]
