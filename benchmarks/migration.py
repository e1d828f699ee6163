"""Migrating a large registry, beside loading it into a DuckDB table. Each figure is the median of three processes."""

import json
import math
import os
import random
import shutil
import string
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import casemill
from benchmarks.timing import Timing, timed
from benchmarks.workloads import PUBLIC_DATA
from casemill.migrate.lines import is_lfs_pointer

CLASSES = ("match:Match", "includes:Includes", "fuzzy_match:FuzzyMatch", "match:Match")
LOAD = "import duckdb, sys; duckdb.execute('CREATE TABLE samples AS FROM ' + sys.argv[1], [sys.argv[2]])"
# DuckDB refuses files of mixed shapes without these options.
MIXED_LOADS = {
    "columns": "read_json(?, union_by_name = true, ignore_errors = true)",
    "a text for each row": "read_ndjson_objects(?, ignore_errors = true)",
}
REPEATS = 3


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


def repeat_public_registry(folder: Path, rows: int) -> None:
    """Hundreds of files of many shapes and graders, each repeated until all have about that many rows."""
    shutil.copytree(PUBLIC_DATA / "old-evals/registry", folder, copy_function=shutil.copyfile)
    for path in [each for each in folder.rglob("*.jsonl") if is_lfs_pointer(each)]:
        path.unlink()
    texts = {path: path.read_bytes().rstrip() + b"\n" for path in folder.rglob("*.jsonl") if "few" not in path.name}
    times = math.ceil(rows / sum(text.count(b"\n") for text in texts.values()))
    for path, text in texts.items():
        path.write_bytes(text * times)


def compare(registry: Path, loads: dict[str, str]) -> None:
    """The commands take turns, each time in a new workspace. The ratios are to the first of `loads`."""
    files = str(registry / "data/**/*.jsonl")
    commands = {f"DuckDB, {name}": (sys.executable, "-c", LOAD, call, files) for name, call in loads.items()}
    commands["casemill migrate"] = ("casemill", "migrate", str(registry))
    commands["casemill stage migrate"] = ("casemill", "stage", "migrate")
    timings: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(REPEATS):
        with TemporaryDirectory() as scratch:
            root = casemill.init(Path(scratch) / "workspace").root
            for name, arguments in commands.items():
                os.sync()  # what one wrote is not for the next to wait on
                timings[name].append(timed(root, *arguments))
    medians = {name: sorted(own)[REPEATS // 2] for name, own in timings.items()}
    peer = next(iter(medians.values()))
    for name, timing in medians.items():
        click.echo(f"  {name:<26}{timing.seconds:>9.2f}{timing.seconds / peer.seconds:>7.1f}{timing.peak_mb:>9.0f}")


@click.command()
@click.option("--rows", default=1_000_000, show_default=True)
def main(rows: int) -> None:
    for title, write, loads in (
        ("Synthetic", write_registry, {"columns": "read_json(?)"}),
        ("Public", repeat_public_registry, MIXED_LOADS),
    ):
        click.echo(f"{f'{title}, {rows:,} rows':<28}{'seconds':>9}{'ratio':>7}{'peak MB':>9}")
        with TemporaryDirectory() as scratch:
            write(Path(scratch) / "registry", rows)
            compare(Path(scratch) / "registry", loads)


if __name__ == "__main__":
    main()
