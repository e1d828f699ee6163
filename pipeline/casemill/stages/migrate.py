"""Old OpenAI Evals in `data/legacy` to candidate cases."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack

import polars as pl

from casemill.migrate.stored import stored_types, with_blanks
from casemill.store.files import visible_files
from casemill.store.tables import checked, dtypes, table_writer
from casemill.store.workspace import Workspace
from casemill_schemas.migration_tables import CALIBRATION, MIGRATION, REPLAY, RUBRICS
from casemill_schemas.tables import HELD, REJECTS

# The candidates are checked by the validate stage, with those of every other source.
CONTRACTS = {str(each.name): each for each in (HELD, REJECTS, MIGRATION, CALIBRATION, RUBRICS, REPLAY)}


def run(workspace: Workspace) -> dict[str, int]:
    types, parts = _converted(workspace)
    counts = Counter(dict.fromkeys(["candidates", *CONTRACTS], 0))
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(table_writer(workspace.table("migrate", name), dtypes(contract)))
            for name, contract in CONTRACTS.items()
        }
        append = stack.enter_context(table_writer(workspace.table("migrate", "candidates"), types, queried=False))
        for name, part in parts:
            counts[name] += part.height
            if name == "candidates":
                append(with_blanks(part, types))
            elif part.height:
                writers[name](checked(part, CONTRACTS[name]))
    counts["evals"] = counts.pop("migration")
    return dict(counts)


def _converted(workspace: Workspace) -> tuple[dict[str, pl.DataType], Iterable[tuple[str, pl.DataFrame]]]:
    """The columns of the candidates, and the parts of every table."""
    if all(path.name == "migrate.yaml" or path.suffix == ".md" for path in visible_files(workspace.legacy)):
        return stored_types([]), []
    from casemill.migrate.convert import convert, read_legacy

    sources = read_legacy(workspace)
    return stored_types(sources.evals), convert(workspace, sources)
