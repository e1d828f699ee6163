"""Reading each export format, beside a bare parse of the same file, in wall-clock time.

    python -m benchmarks.reading [--megabytes 2000]

The conversations are tau-bench's airline ones, written as each tool would export them, and then public traces,
repeated under new ids. These have many small spans, where the work for each span counts. The bare parse is the faster
of orjson and msgspec, line by line on one core, keeping nothing. casemill reads on one core, and then on all, as a
build does.
"""

import argparse
import itertools
import json
import random
import re
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import orjson

from benchmarks.exports import WRITERS, Json, collector_batches
from benchmarks.workloads import PUBLIC_DATA
from casemill.intake.inbox import read_inbox
from casemill.scrub.workers import cores
from casemill.store.garbage import collect_seldom
from casemill_schemas.params.intake import IntakeParams

_REPEATS = 3
_BATCHES, _CONCURRENT = "OTLP, collector batches", 4
# Each with the beginnings of its trace and session ids.
_PUBLIC_TRACES = {
    "public Langfuse trace": ("langfuse/langfuse__langgraph-python-2025-08-22.trace.json", "e1fde3ef"),
    "public LangSmith trace": ("langsmith/skills__trace_albums_tracks.jsonl", "019c5e98"),
    "public OTLP trace": ("otlp/agentevals__tempo_export_with_batches.json", "dd547580", "eff35888"),
}


def conversations() -> Iterator[Json]:
    incidents = [
        json.loads(line) for line in (PUBLIC_DATA / "tau-airline" / "incidents.jsonl").read_bytes().splitlines()
    ]
    draw = random.Random(0)
    for number in itertools.count():
        incident = draw.choice(incidents)
        system, question, *rest = incident["messages"]
        messages = [system, {"role": "user", "content": f"{question['content']} (request {number})"}, *rest]
        yield incident | {"id": f"incident-{number}", "messages": messages}


def write_export(path: Path, format: str, megabytes: int) -> int:
    """Returns the number of conversations."""
    incidents, count = conversations(), 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            some = list(itertools.islice(incidents, _CONCURRENT if format == _BATCHES else 1))
            records = collector_batches(some) if format == _BATCHES else WRITERS[format](*some)
            file.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)
            count += len(some)
    return count


def repeat_trace(path: Path, format: str, megabytes: int) -> int:
    name, *ids = _PUBLIC_TRACES[format]
    records = msgspec.json.Decoder().decode_lines((PUBLIC_DATA / "exports" / name).read_bytes())
    trace = msgspec.json.Encoder().encode_lines(records)
    count = megabytes * 10**6 // len(trace) + 1
    with path.open("wb") as file:
        file.writelines(re.sub("|".join(ids).encode(), b"%08x" % number, trace) for number in range(count))
    return count


def bare_parse(path: Path, parse: Callable[[bytes], Any]) -> None:
    with path.open("rb", buffering=1 << 20) as lines:
        deque(map(parse, lines), maxlen=0)


def read_all(folder: Path, expected: int, cores: int) -> None:
    count = sum(not isinstance(each, dict) for each in read_inbox(folder, IntakeParams(), cores))
    if count != expected:
        raise SystemExit(f"read {count} incidents of {expected}")


def best_seconds(*works: Callable[[], None]) -> list[float]:
    """The runs take turns, so that a busy moment slows them all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(_REPEATS):
        for work, taken in zip(works, times, strict=True):
            began = time.perf_counter()
            work()
            taken.append(time.perf_counter() - began)
    return list(map(min, times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2000)
    collect_seldom()
    megabytes = parser.parse_args().megabytes
    print(f"{'format':28} {'incidents':>9} {'bare MB/s':>10} {'times, 1 core':>14} {f'{cores()} cores':>9}")
    for format in (*WRITERS, _BATCHES, *_PUBLIC_TRACES):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "export.jsonl"
            count = (repeat_trace if format in _PUBLIC_TRACES else write_export)(path, format, megabytes)
            parsers = [partial(bare_parse, path, parse) for parse in (orjson.loads, msgspec.json.Decoder().decode)]
            readers = [partial(read_all, path.parent, count, each) for each in (1, cores())]
            alone, shared, *parses = best_seconds(*readers, *parsers)
            size, bare = path.stat().st_size / 1e6, min(parses)
            print(f"{format:28} {count:9} {size / bare:10.0f} {alone / bare:14.1f} {shared / bare:9.1f}", flush=True)


if __name__ == "__main__":
    main()
