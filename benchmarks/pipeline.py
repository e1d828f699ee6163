"""The whole `dvc repro`, each stage, a small addition, and each command and API call, at several sizes."""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import casemill
from benchmarks.migration import write_registry
from benchmarks.timing import timed
from benchmarks.workloads import Workload
from casemill.stages.table import STAGES

Figures = dict[str, float]
QUERY = "SELECT split, risk, count(*) FROM cases GROUP BY ALL"


def workspace(folder: Path, incidents: int, seed: int) -> Path:
    root = casemill.init(folder).root
    Workload(seed).write(root / "data/inbox", incidents)
    return root


def time_build(root: Path) -> Figures:
    began = time.time()
    whole = timed(root, "dvc", "repro")
    # A stage ends by writing its metrics, so its figure includes DVC's work since the stage before it.
    ends = [(root / f"data/build/{name}.json").stat().st_mtime for name in STAGES]
    return {
        "dvc repro": whole.seconds,
        "dvc repro, peak MB": whole.peak_mb,
        **{f"  {name}": end - start for name, start, end in zip(STAGES, [began, *ends], ends, strict=False)},
        "dvc repro, no change": timed(root, "dvc", "repro").seconds,
    }


def time_addition(root: Path, seed: int, name: str) -> float:
    Workload(seed).write(root / "data/inbox", 10, name)
    return timed(root, "dvc", "repro").seconds


def time_commands(root: Path) -> Figures:
    project = casemill.Project(root)
    case = project.sql("SELECT min(case_id) FROM cases").item()
    pending = project.sql("SELECT min(incident_id) FROM incidents WHERE status = 'pending'").item()
    commands = {
        "status": [],
        "sql": [QUERY],
        "coverage": [],
        "report": [],
        "queue": [],
        "show": [case],
        "export": ["--to", "jsonl", "--out", str(root.parent / "export")],
    }
    if pending:
        commands |= {"sheet": [], "promote": [pending, "--must-contain", "a voucher"]}
    figures = {f"casemill {name}": timed(root, "casemill", name, *more).seconds for name, more in commands.items()}
    calls: dict[str, Callable[[], object]] = {
        "sql": lambda: project.sql(QUERY),
        "coverage": project.coverage,
        "queue": project.queue,
        "show": lambda: project.show(case),
    }
    for name, call in calls.items():
        call()
        began = time.perf_counter()
        call()
        figures[f"Project.{name}"] = time.perf_counter() - began
    return figures


def time_versions(root: Path, seed: int) -> Figures:
    def command(*words: str) -> float:
        return timed(root, "casemill", *words).seconds

    figures = {"casemill archive --purge": command("archive", "--purge", "--yes")}
    figures["casemill release"] = command("release", "v1")
    command("build")
    figures["10 more, the rest archived"] = time_addition(root, seed + 2, "later")
    command("release", "v2")
    figures |= {"casemill diff": command("diff", "v1", "v2"), "casemill verify": command("verify")}
    return figures | {"casemill versions": command("versions")}


def measure(incidents: int, seed: int, builds_only: bool) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        root = workspace(Path(scratch, "workspace"), incidents, seed)
        figures = time_build(root)
        figures["10 more, the rest in the inbox"] = time_addition(root, seed + 1, "more")
        return figures if builds_only else figures | time_commands(root) | time_versions(root, seed)


def measure_migrated(rows: int, seed: int, builds_only: bool) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        root = casemill.init(Path(scratch, "workspace")).root
        write_registry(root / "data/legacy/registry", rows)
        figures = time_build(root)
        return figures if builds_only else figures | time_commands(root) | time_versions(root, seed)


def time_plain_script(incidents: int, seed: int, model: str) -> float:
    from benchmarks import plain_script

    with tempfile.TemporaryDirectory() as scratch:
        Workload(seed).write(Path(scratch), incidents)
        return plain_script.seconds_for(Path(scratch), Path(scratch), model)


def print_figures(columns: dict[str, Figures]) -> None:
    print(f"{'seconds':<34}" + "".join(f"{title:>12}" for title in columns))
    for name in dict.fromkeys(name for figures in columns.values() for name in figures):
        print(
            f"{name:<34}" + "".join(f"{each[name]:>12.2f}" if name in each else " " * 12 for each in columns.values())
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10, 1000, 10_000], help="numbers of incidents")
    parser.add_argument("--migrated", type=int, default=0, help="also build this many rows of old evals")
    parser.add_argument("--builds-only", action="store_true")
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--model", help="a spaCy pipeline folder; with it, the plain script is timed too")
    parser.add_argument("--script-size", type=int, default=200, help="incidents for the plain script")
    arguments = parser.parse_args()

    print(f"seed {arguments.seed}")
    columns = {}
    for size in arguments.sizes:
        print(f"{size:,} incidents…", file=sys.stderr)
        columns[f"{size:,}"] = measure(size, arguments.seed, arguments.builds_only)
    if arguments.migrated:
        columns["migrated"] = measure_migrated(arguments.migrated, arguments.seed, arguments.builds_only)
    print_figures(columns)
    if arguments.model:
        each = time_plain_script(arguments.script_size, arguments.seed, arguments.model) / arguments.script_size
        print(f"The plain script takes {each:.3f} s an incident, timed on {arguments.script_size}.")
        for size, figures in zip(arguments.sizes, columns.values(), strict=False):
            print(f"  at {size:,}: {each * size:,.0f} s, {each * size / figures['dvc repro']:.1f} times dvc repro")


if __name__ == "__main__":
    main()
