"""Reading each export format, beside a bare parse of the same file, in wall-clock time.

    python -m benchmarks.reading [--megabytes 2000]

The conversations are tau-bench's airline ones, written as each tool would export them, and then each public trace,
repeated under new ids to an eighth of the size. These are short, so the work for each span and incident counts. The
bare parse is the faster of orjson and msgspec, line by line on one core, keeping nothing. casemill reads on one core,
and then on all, as a build does.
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
from casemill_schemas.records import Bundle

_REPEATS = 3
_BATCHES, _CONCURRENT = "OTLP, collector batches", 4
_PUBLIC_FORMATS = ("langfuse", "langsmith", "otlp")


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


def repeat_trace(path: Path, source: Path, megabytes: int) -> int:
    """Returns the number of copies: none if the file has no conversation, or spells its id in base64."""
    trace = msgspec.json.Encoder().encode_lines(msgspec.json.Decoder().decode_lines(source.read_bytes()))

    def write(pieces: list[bytes], count: int) -> None:
        with path.open("wb") as file:
            file.writelines((b"%08x" % number).join(pieces) for number in range(count))

    write([trace], 1)
    ids = {each[key][:8] for each in incidents_in(path.parent) for key in ("incident_id", "session_id") if key in each}
    pieces = re.split("|".join(map(re.escape, ids)).encode(), trace) if ids else [trace]
    write(pieces, 2)
    if len(list(incidents_in(path.parent))) != 2:
        return 0
    write(pieces, count := megabytes * 10**6 // len(trace) + 1)
    return count


def incidents_in(folder: Path, cores: int = 1) -> Iterator[Any]:
    found = read_inbox(folder, IntakeParams(), cores)
    return (each.incident for each in found if isinstance(each, Bundle) and each.incident)


def bare_parse(path: Path, parse: Callable[[bytes], Any]) -> None:
    with path.open("rb", buffering=1 << 20) as lines:
        deque(map(parse, lines), maxlen=0)


def read_all(folder: Path, expected: int, cores: int) -> None:
    count = sum(1 for _ in incidents_in(folder, cores))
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


def measure(name: str, write: Callable[[Path], int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "export.jsonl"
        if not (count := write(path)):
            print(f"{name:60} cannot be repeated")
            return
        parsers = [partial(bare_parse, path, parse) for parse in (orjson.loads, msgspec.json.Decoder().decode)]
        readers = [partial(read_all, path.parent, count, each) for each in (1, cores())]
        alone, shared, *parses = best_seconds(*readers, *parsers)
        each, bare = path.stat().st_size / count / 1e3, min(parses)
        print(f"{name:60} {each:7.0f} {alone / count * 1e6:7.0f} {alone / bare:14.1f} {shared / bare:9.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2000)
    collect_seldom()
    megabytes = parser.parse_args().megabytes
    print(f"{'':60} {'KB each':>7} {'µs each':>7} {'times, 1 core':>14} {f'{cores()} cores':>9}")
    for format in (*WRITERS, _BATCHES):
        measure(format, partial(write_export, format=format, megabytes=megabytes))
    for format in _PUBLIC_FORMATS:
        for source in sorted((PUBLIC_DATA / "exports" / format).iterdir()):
            measure(f"{format}/{source.stem}", partial(repeat_trace, source=source, megabytes=megabytes // 8))


if __name__ == "__main__":
    main()
