"""Wall time and peak memory of every stage, command and API call, at several sizes."""

import argparse
import random
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.operations import BUILD, OPERATIONS, Operation
from benchmarks.scene import RUN_OF_MIGRATED, NotApplicable, Scene, mock_judge
from benchmarks.tables import FAILED, Cell, Column, markdown, shown
from benchmarks.timing import Timing, timed
from benchmarks.workloads import Workload
from casemill.stages.table import STAGES

SCRIPT_SIZE = 200
COMMANDS, CALLS = "Command", "API call"
LEGEND = f"""\
Seconds, and in brackets the peak memory of all processes in MB. Growth is the ratio of times for ten times the input.
A call is the first in its process, and so loads its libraries, unless it is marked warm.
`run` and what reads its results take the dev cases, or of the migrated ones the quarter in `{RUN_OF_MIGRATED}`.
`migrate`, `scan` and `dupes` read as many rows as the column's size."""
_CALL = """
import json, os, time, casemill
project = casemill.Project()
texts = lambda path: [json.loads(line)["text"] for line in open(path)]
for _ in range({times}):
    began = time.perf_counter()
    {call}
print("took", time.perf_counter() - began)
"""


def time_command(scene: Scene, operation: Operation) -> Timing:
    line = operation.command.format_map(scene)
    return timed(scene.root, "sh", "-c", line, may_refuse=operation.may_refuse, until=operation.until)


def time_call(scene: Scene, operation: Operation) -> Timing:
    """In a process of its own, so that the memory is the call's."""
    script = _CALL.format(times=1 + operation.warm, call=operation.call.format_map(scene))
    if scene.size > operation.largest_call:
        raise NotApplicable("see the command")
    return _self_timed(scene.root, sys.executable, "-c", script)


def _self_timed(root: Path, *command: str) -> Timing:
    timing = timed(root, *command)
    return timing._replace(seconds=float(re.findall(r"took (\S+)", timing.output)[-1]))


def attempt(work: Callable[[], Cell]) -> Cell:
    try:
        return work()
    except NotApplicable as reason:
        return str(reason)
    except Exception:
        traceback.print_exc()
        return FAILED


def measure(scene: Scene, operations: Iterable[Operation]) -> Iterator[tuple[str, str, Cell]]:
    for operation in operations:
        unprepared = operation.prepare and attempt(partial(operation.prepare, scene))
        began = time.time()
        for table, text, timer in ((COMMANDS, operation.command, time_command), (CALLS, operation.call, time_call)):
            if text:
                cell = unprepared or attempt(partial(timer, scene, operation))
                yield table, operation.name + ", warm" * (operation.warm and table == CALLS), cell
        if operation is BUILD and cell != FAILED:
            yield from _stages(scene.root, began)


def _stages(root: Path, began: float) -> Iterator[tuple[str, str, Cell]]:
    """A stage ends by writing its metrics, so its figure includes DVC's work since the stage before it."""
    ends = [(root / f"data/build/{name}.json").stat().st_mtime for name in STAGES]
    for name, start, end in zip(STAGES, [began, *ends], ends, strict=False):
        yield COMMANDS, f"of which `{name}`", Timing(end - start, 0, "")


def measure_size(size: int, migrated: bool, seed: int, judge_url: str) -> Column:
    column, began = Column(size, "migrated cases" if migrated else "incidents", {}), time.perf_counter()
    print(f"\n{column.title}", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scene = Scene(Path(folder), size, seed, judge_url, migrated=migrated)
        for table, name, cell in measure(scene, OPERATIONS):
            column.cells[table, name] = cell
            print(f"  {table:<10}{name:<48}{shown(cell)}", flush=True)
    print(f"  All that took {(time.perf_counter() - began) / 60:.1f} minutes.", flush=True)
    return column


def compare_plain_script(columns: Iterable[Column], seed: int, python: str, model: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Workload(seed).write(Path(scratch), SCRIPT_SIZE)
        each = _self_timed(Path(), python, "-m", "benchmarks.plain_script", scratch, model).seconds / SCRIPT_SIZE
    print(f"\nThe plain script takes {each:.3f} s an incident, timed on {SCRIPT_SIZE}.")
    for column in columns:
        if column.unit == "incidents" and isinstance(build := column.cells[COMMANDS, BUILD.name], Timing):
            seconds = each * column.size
            print(f"  at {column.size:,}: {seconds:,.0f} s, {seconds / build.seconds:.1f} times dvc repro")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10, 1000, 10_000], help="numbers of incidents")
    parser.add_argument("--migrated", type=int, nargs="*", default=[], help="numbers of rows of old evals")
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--plain-script", nargs=2, metavar=("PYTHON", "SPACY_MODEL"), help="time that too")
    options = parser.parse_args()

    print(f"seed {options.seed}")
    sizes = [*((size, False) for size in options.sizes), *((size, True) for size in options.migrated)]
    with mock_judge() as url:
        columns = [measure_size(size, migrated, options.seed, url) for size, migrated in sizes]
    print(f"\n{LEGEND}\n\n{markdown(columns)}", flush=True)
    if options.plain_script:
        compare_plain_script(columns, options.seed, *options.plain_script)
    if failed := sum(cell == FAILED for column in columns for cell in column.cells.values()):
        sys.exit(f"{failed} operation(s) failed.")


if __name__ == "__main__":
    main()
