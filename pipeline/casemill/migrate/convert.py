"""All of `data/legacy` to the tables of the migrate stage, chunk by chunk."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from casemill.migrate.feed import chunks
from casemill.migrate.mapping import map_chunk
from casemill.migrate.outcome import Tally
from casemill.migrate.plan import PLAN_NAME, attach_plans
from casemill.migrate.replay import replay
from casemill.migrate.sources import Sources
from casemill.migrate.stored import with_blanks
from casemill.store.files import visible_files
from casemill.store.progress import progress
from casemill.store.tables import frame
from casemill.store.threads import side_by_side
from casemill.store.workspace import Workspace
from casemill_schemas.migration_tables import CALIBRATION, MIGRATION, REPLAY, RUBRICS
from casemill_schemas.tables import REJECTS

_UNKNOWN_FILE = "it is no registry file, list of `input` and `ideal`, hosted export or run log"


def read_legacy(workspace: Workspace) -> Sources:
    sources = Sources(workspace.legacy, "data/legacy").read(visible_files(workspace.legacy))
    attach_plans(sources.evals, workspace.legacy)
    return sources


def convert(workspace: Workspace, sources: Sources, *, whole: bool = True) -> Iterator[tuple[str, pl.DataFrame]]:
    """The name of a table and some more of its rows, in their final order. Unless `whole`, only the small tables."""
    tally, evals = Tally(), sources.evals
    mapped = side_by_side(partial(map_chunk, relative=workspace.relative, whole=whole), chunks(evals))
    for chunk, rows in progress(mapped, "Migrating", "chunks"):
        tally.add(rows)
        cases = rows.filter(pl.col("reject").is_null(), pl.col("hold").is_null())
        if whole:
            yield "candidates", cases
            yield "held", _held(rows)
            yield "rejects", _rejects(rows)
        for name, old in {piece.old.name: piece.old for piece in chunk if piece.old.recordings}.items():
            comparisons = list(replay(old, with_blanks(cases.filter(eval=name))))
            tally.add_replay(comparisons)
            yield "replay", frame(comparisons, REPLAY)

    strays = [(path, None, _UNKNOWN_FILE) for path in sources.unknown] + sources.export.rejects
    listed = (
        {"file": workspace.relative(path), "line": line, "stage": "migrate", "reason": why}
        for path, line, why in strays
    )
    yield "rejects", frame(listed, REJECTS)
    yield "calibration", frame((label for old in evals for label in old.labels), CALIBRATION)
    yield "rubrics", frame((rubric for old in evals for rubric in old.rubrics), RUBRICS)
    yield "migration", frame(tally.outcomes(evals, workspace.relative), MIGRATION)


def _held(rows: pl.DataFrame) -> pl.DataFrame:
    reason = pl.format(f"{{}}. Fill in {{}} in {PLAN_NAME}", "hold", "eval")
    held = rows.filter(pl.col("reject").is_null(), pl.col("hold").is_not_null())
    return held.select("case_id", "code", "eval", stage=pl.lit("migrate"), reason=reason)


def _rejects(rows: pl.DataFrame) -> pl.DataFrame:
    reason = pl.format("{}#{}: {}", "eval", "row", "reject")
    return rows.filter(pl.col("reject").is_not_null()).select("file", "line", stage=pl.lit("migrate"), reason=reason)
