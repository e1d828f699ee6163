"""Write the report, and the tables that people open in a spreadsheet."""

from casemill.audit.tables import tables
from casemill.store.catalog import sandbox
from casemill.store.files import replacing
from casemill.store.spreadsheet import write_csv
from casemill.store.workspace import Workspace


def run(workspace: Workspace) -> dict[str, object]:
    for name in ("coverage", "rejects"):
        with sandbox(tables(workspace), name) as connection, replacing(workspace.reports / f"{name}.csv") as partial:
            table = connection.table(name)
            with partial.open("w", encoding="utf-8-sig", newline="") as file:
                write_csv(file, table.columns, table.fetchall())
    return {}
