"""Old OpenAI Evals in `data/legacy` to candidate cases."""

from collections import Counter
from contextlib import ExitStack

from casemill.store.files import visible_files
from casemill.store.tables import checked, dtypes, table_writer
from casemill.store.workspace import Workspace
from casemill_schemas.migration_tables import CALIBRATION, MIGRATION, REPLAY, RUBRICS
from casemill_schemas.tables import CANDIDATES, HELD, REJECTS

CONTRACTS = {str(each.name): each for each in (CANDIDATES, HELD, REJECTS, MIGRATION, CALIBRATION, RUBRICS, REPLAY)}


def run(workspace: Workspace) -> dict[str, int]:
    counts = Counter(dict.fromkeys(CONTRACTS, 0))
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(table_writer(workspace.table("migrate", name), dtypes(contract)))
            for name, contract in CONTRACTS.items()
        }
        if any(path.name != "migrate.yaml" and path.suffix != ".md" for path in visible_files(workspace.legacy)):
            from casemill.migrate.convert import convert, read_legacy

            for name, part in convert(workspace, read_legacy(workspace)):
                if part.height:
                    writers[name](checked(part, CONTRACTS[name]))
                    counts[name] += part.height
    counts["evals"] = counts.pop("migration")
    return dict(counts)
