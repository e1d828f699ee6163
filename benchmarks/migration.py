"""Migrating a large registry, beside loading its files into a DuckDB table. Each figure is of a whole process."""

import json
import os
import random
import string
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

import casemill
from benchmarks.timing import timed

CLASSES = ("match:Match", "includes:Includes", "fuzzy_match:FuzzyMatch", "match:Match")
LOAD = "import duckdb, sys; duckdb.execute('CREATE TABLE samples AS FROM read_json(?)', [sys.argv[1]])"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_registry(folder: Path, rows: int) -> None:
    """Synthetic rows of the commonest shape, a system and a user message. One eval of the four is Chinese."""
    draw = random.Random(7)
    latin = ["".join(draw.choices(string.ascii_lowercase, k=draw.randint(2, 9))) + " " for _ in range(20_000)]
    chinese = ["".join(chr(draw.randrange(0x4E00, 0x5E00)) for _ in range(2)) for _ in range(20_000)]
    for name in ("evals", "data"):
        (folder / name).mkdir(parents=True)
    for number, kind in enumerate(CLASSES):
        entry = {"class": f"evals.elsuite.basic.{kind}", "args": {"samples_jsonl": f"{number}.jsonl"}}
        (folder / f"evals/{number}.yaml").write_text(json.dumps({f"quiz-{number}.dev.v0": entry}))
        words = chinese if number == 3 else latin
        with (folder / f"data/{number}.jsonl").open("w", encoding="utf-8") as file:
            for _ in range(rows // len(CLASSES)):
                question = "".join(draw.choices(words, k=draw.randint(6, 30)))
                messages = [{"role": "system", "content": "Answer briefly."}, {"role": "user", "content": question}]
                ideal = "".join(draw.choices(words, k=draw.randint(1, 3))).strip()
                file.write(json.dumps({"input": messages, "ideal": ideal}, ensure_ascii=False) + "\n")


def measure(root: Path, *command: str) -> Cost:
    before = os.times()
    timing = timed(root, *command)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(timing.seconds, cpu, timing.peak_mb)


@click.command()
@click.option("--rows", default=1_000_000, show_default=True)
@click.option("--build", is_flag=True, help="Also run the whole of `casemill build`.")
def main(rows: int, build: bool) -> None:
    with TemporaryDirectory() as scratch:
        registry = Path(scratch) / "registry"
        write_registry(registry, rows)
        root = casemill.init(Path(scratch) / "workspace").root
        commands = {
            "DuckDB read_json": (sys.executable, "-c", LOAD, str(registry / "data/*.jsonl")),
            "casemill migrate": ("casemill", "migrate", str(registry)),
            "casemill stage migrate": ("casemill", "stage", "migrate"),
        } | ({"casemill build": ("casemill", "build")} if build else {})
        costs = {name: measure(root, *arguments) for name, arguments in commands.items()}
    peer = costs["DuckDB read_json"]
    click.echo(f"{f'{rows:,} rows':<24}{'seconds':>9}{'ratio':>7}{'CPU s':>8}{'ratio':>7}{'peak MB':>9}")
    for name, cost in costs.items():
        wall = f"{cost.seconds:>9.2f}{cost.seconds / peer.seconds:>7.1f}"
        cpu = f"{cost.cpu_seconds:>8.2f}{cost.cpu_seconds / peer.cpu_seconds:>7.1f}"
        click.echo(f"{name:<24}{wall}{cpu}{cost.megabytes:>9.0f}")


if __name__ == "__main__":
    main()
