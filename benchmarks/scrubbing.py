"""The whole scrub stage beside batched stock Presidio, on one core, in CPU time.

    python -m benchmarks.scrubbing --model DIR [--incidents 2000]

Presidio only detects, and only on a sample of the messages. The stage also reads, replaces and writes.
"""

import argparse
import json
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import yaml

import casemill
from benchmarks.detection import Detect, stock
from benchmarks.workloads import PUBLIC_DATA, Workload
from casemill.intake.inbox import read_inbox
from casemill.scrub.locate import detecting_reader
from casemill.stages.table import run_stage
from casemill.store.workspace import Workspace

_PRESIDIO_SAMPLE = 300


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def workspace_in(folder: Path) -> Workspace:
    root = casemill.init(folder).root
    params = yaml.safe_load((root / "params.yaml").read_text(encoding="utf-8"))
    (root / "params.yaml").write_text(yaml.safe_dump(params | {"workers": {"count": 1}}), encoding="utf-8")
    return Workspace(root)


def stage_seconds(workspace: Workspace) -> float:
    # As a new process would, it starts with nothing remembered.
    detecting_reader.cache_clear()
    return cpu_seconds(lambda: run_stage(workspace, "scrub"))


def messages_in(export: Path) -> list[str]:
    with export.open(encoding="utf-8") as lines:
        return [each["content"] for line in lines for each in json.loads(line)["messages"] if each.get("content")]


def presidio_speed(presidio: Detect, texts: list[str]) -> float:
    sample = random.Random(0).sample(texts, min(len(texts), _PRESIDIO_SAMPLE))
    return sum(len(text.encode()) for text in sample) / cpu_seconds(lambda: presidio(sample))


def compare(label: str, workspace: Workspace, export: str, presidio: Detect) -> None:
    """Both speeds count the bytes of messages alone, though the stage also scrubs tools, calls and annotations."""
    texts = messages_in(workspace.inbox / export)
    seconds = stage_seconds(workspace)
    ours, theirs = sum(len(text.encode()) for text in texts) / seconds, presidio_speed(presidio, texts)
    whole = (workspace.inbox / export).stat().st_size / seconds
    print(
        f"{label:<28}{seconds:>8.2f}{whole / 1e6:>12.1f}{ours / 1e3:>14.0f}{theirs / 1e3:>15.1f}{ours / theirs:>7.0f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="the folder of en_core_web_lg, for stock Presidio")
    parser.add_argument("--incidents", type=int, default=2000)
    options = parser.parse_args()

    presidio = stock(options.model, "en")
    with tempfile.TemporaryDirectory() as scratch:
        airline, drawn = workspace_in(Path(scratch, "airline")), workspace_in(Path(scratch, "drawn"))
        for name in ("incidents.jsonl", "annotations.csv"):
            shutil.copyfile(PUBLIC_DATA / "tau-airline" / name, airline.inbox / name)
        Workload(seed=1).write(drawn.inbox, options.incidents)

        print(f"{'input':<28}{'CPU s':>8}{'file MB/s':>12}{'message KB/s':>14}{'Presidio KB/s':>15}{'ratio':>8}")
        compare("tau-airline", airline, "incidents.jsonl", presidio)
        compare(f"{options.incidents} unlike incidents", drawn, "export.jsonl", presidio)

        Workload(seed=2).write(drawn.inbox, 10, "more")
        reading = cpu_seconds(lambda: sum(1 for _ in read_inbox(drawn.inbox, drawn.params.intake)))
        again = stage_seconds(drawn)
        print(f"\nWith 10 more and a warm cache: {again:.2f} s, {again / reading:.1f}x the time to read the inbox.")


if __name__ == "__main__":
    main()
