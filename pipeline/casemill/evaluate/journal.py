"""Each trial is written down as it ends, so that an interrupted run loses only those under way."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
import polars as pl

from casemill.evaluate.runs import TRANSIENT, Run
from casemill.store.files import replacing
from casemill.store.tables import row_groups, table_writer
from casemill_schemas.runs import RESULTS

ROW_GROUP_BYTES = 16_000_000


def to_line(row: dict[str, Any]) -> bytes:
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)


def tokens_of(row: dict[str, Any]) -> int:
    return sum(row[name] or 0 for name in ("input_tokens", "output_tokens", "harness_tokens"))


class Earlier(NamedTuple):
    standing: dict[tuple[str, int], int]  # the tokens that each trial spent, by case and repeat
    troubled: set[str]  # cases that an error cut short


def reopen(run: Run) -> Earlier:
    """Leaves a journal of the trials that stand."""
    standing, troubled = earlier = Earlier({}, set())
    with replacing(run.journal_file) as partial, partial.open("wb") as journal:
        for row in _written_rows(run):
            if row["cause"] not in TRANSIENT:
                standing[row["case_id"], row["repeat"]] = tokens_of(row)
                journal.write(to_line(row))
            elif row["cause"] != "not_run":
                troubled.add(row["case_id"])
    run.results_file.unlink(missing_ok=True)
    return earlier


def _written_rows(run: Run) -> Iterator[dict[str, Any]]:
    if run.journal_file.exists():
        with run.journal_file.open("rb") as journal:
            for line in journal:
                # A kill can cut the last line short.
                with suppress(orjson.JSONDecodeError):
                    yield orjson.loads(line)
    elif run.results_file.exists():
        for part in row_groups(run.results_file):
            yield from part.iter_rows(named=True)


def finish(run: Run) -> None:
    with table_writer(run.results_file, RESULTS) as append, run.journal_file.open("rb") as journal:
        while lines := journal.readlines(ROW_GROUP_BYTES):
            append(pl.DataFrame([orjson.loads(line) for line in lines], schema=RESULTS).sort("case_id", "repeat"))
    run.journal_file.unlink()
