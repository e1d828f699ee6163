"""The queue as a spreadsheet that experts fill in and return through the inbox."""

import sqlite3
from collections.abc import Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple, get_args

from xlsxwriter import Workbook

from casemill.curate.conversation import as_text
from casemill.curate.dossier import Dossier, read_dossier
from casemill.curate.queue import Filters, rows
from casemill.store.errors import CasemillError
from casemill.store.files import replacing
from casemill.store.progress import progress
from casemill.store.workspace import Workspace
from casemill_schemas.base import FailureLayer, Risk

# Excel's limit is 32,767 UTF-16 units, and a character may take two.
_CELL_UNITS = 32_000
_LONGEST_RESULT = 400
_LIST = "Separate several with a semicolon."
_CALLS = f'Tool names. {_LIST} With arguments: [{{"name": "refund", "arguments": {{"order": "A1"}}}}]'


class Column(NamedTuple):
    name: str
    width: int
    help: str = ""
    choices: Sequence[str] = ()


_SHOWN = (
    Column("incident_id", 20),
    Column("context: conversation", 90),
    Column("context: tools", 26),
    Column("context: notes", 26),
)
_ASKED = (
    Column("reviewer", 14, "Your name. An answer without one makes no case."),
    Column("decision", 11, "promote: make it a test case. reject: it is not worth one.", ("promote", "reject")),
    Column("risk", 10, "The harm if this happens again.", get_args(Risk)),
    Column("expected_outcome", 36, "In a sentence, what a good agent would have done."),
    Column("expected_tools", 28, f"What it must call, or none if it must change nothing. {_CALLS}"),
    Column("forbidden_tools", 24, f"What it must not call. {_CALLS}"),
    Column("must_contain", 22, f"Words that a reply must hold. {_LIST}"),
    Column("must_not_contain", 22, f"Words that no reply may hold. {_LIST}"),
    Column("failure_layer", 15, "Where the fault lies.", get_args(FailureLayer)),
    Column("failed_turn", 12, "The [number] of the user turn where it went wrong. May be left empty."),
    Column("behaviours", 22, f"Ids from the sheet 'behaviours'. {_LIST}"),
    Column("slices", 22, f"Such as topic:refund. {_LIST}"),
    Column("consent", 14, "Only if the incident states none: true, or the basis on which it may be used."),
    Column("reason", 30, "A comment for the curator."),
)


def unused_path(workspace: Workspace) -> Path:
    paths = (workspace.data / "sheets" / f"queue-{number}.xlsx" for number in count(1))
    return next(path for path in paths if not path.exists())


def write_sheet(index: sqlite3.Connection, workspace: Workspace, filters: Filters, path: Path, limit: int) -> int:
    """How many incidents it holds."""
    if path.suffix.lower() != ".xlsx":
        raise CasemillError(f"{path}: the name must end in .xlsx. For CSV, use `casemill queue --format csv`.")
    if path.exists():
        raise CasemillError(f"{path} exists, and may hold answers. Delete it, or choose another name.")
    chosen = list(islice(rows(index, filters), limit))
    if not chosen:
        raise CasemillError("No incident is in the queue with these filters, so no sheet was written.")
    in_file_order = progress(sorted(chosen, key=lambda row: row["position"]), "Writing the sheet", "incidents")
    cells = {row["rank"]: _cells(read_dossier(index, workspace, row)) for row in in_file_order}
    with replacing(path) as partial, Workbook(str(partial), {"in_memory": True}) as book:
        _add_queue(book, [cells[rank] for rank in sorted(cells)], len(workspace.spec.behaviours))
        _add_behaviours(book, workspace)
    return len(cells)


def _cells(dossier: Dossier) -> list[str]:
    incident = dossier.incident
    comments = (each.get("comment") for each in incident.get("feedback", ()))
    notes = (dossier.reason, incident.get("error"), *incident.get("signals", ()), *comments, *dossier.slices)
    texts = (
        as_text(incident["messages"], _LONGEST_RESULT),
        "\n".join(tool["name"] for tool in incident["tools"]),
        "\n".join(filter(None, notes)),
    )
    return [dossier.incident_id, *map(_fitted, texts)]


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _CELL_UNITS:
        return text
    start, end = (part.decode("utf-16-le", "ignore") for part in (units[:_CELL_UNITS], units[-_CELL_UNITS:]))
    return f"{start}\n[… too long for a cell; `casemill show --full` prints all of it …]\n{end}"


def _add_queue(book: Workbook, incidents: Sequence[Sequence[str]], behaviours: int) -> None:
    sheet = book.add_worksheet("queue")
    # The text format keeps what experts type from becoming a number, a date or a formula.
    cell = {"num_format": "@", "text_wrap": True, "valign": "top", "border": 1, "border_color": "#D0D5DD"}
    shown, asked = book.add_format(cell | {"bg_color": "#F2F4F7"}), book.add_format(cell)
    heading = book.add_format(cell | {"bold": True, "bg_color": "#1D2939", "font_color": "#FFFFFF"})
    for number, column in enumerate((*_SHOWN, *_ASKED)):
        sheet.set_column(number, number, column.width, asked)
        sheet.write_string(0, number, column.name, heading)
        sheet.data_validation(1, number, len(incidents), number, _validation(column, behaviours))
    for row, texts in enumerate(incidents, 1):
        lines = sum(len(line.encode()) // _SHOWN[1].width + 1 for line in texts[1].splitlines())
        sheet.set_row(row, min(15 * max(lines, 3), 409))
        for number, text in enumerate(texts):
            _write_text(sheet, row, number, text, shown)
        for number in range(len(texts), len(texts) + len(_ASKED)):
            sheet.write_blank(row, number, None, asked)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(incidents), len(_SHOWN) + len(_ASKED) - 1)


def _validation(column: Column, behaviours: int) -> dict[str, Any]:
    if column in _SHOWN:
        # Unlike a protected sheet, this still lets experts sort, filter and resize.
        return {"validate": "custom", "value": "=FALSE", "error_message": "This column is only for reading."}
    rule: dict[str, Any] = {"validate": "any", "input_title": column.name, "input_message": column.help}
    if column.choices:
        return rule | {"validate": "list", "source": list(column.choices)}
    if column.name == "behaviours" and behaviours:
        return rule | {"validate": "list", "source": f"=behaviours!$A$2:$A${behaviours + 1}", "show_error": False}
    return rule


def _add_behaviours(book: Workbook, workspace: Workspace) -> None:
    sheet = book.add_worksheet("behaviours")
    sheet.set_column(0, 0, 30)
    sheet.set_column(1, 1, 100)
    stated = ((each.id, each.statement) for each in workspace.spec.behaviours)
    # Headings that the inbox does not know, so that it passes over this sheet.
    for row, texts in enumerate([("Id in the spec", "What the agent must do"), *stated]):
        for number, text in enumerate(texts):
            _write_text(sheet, row, number, text, None)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    # XlsxWriter takes a text in <r> tags for its own markup, and writes it unescaped.
    sheet.write_string(row, column, f"{text} " if text.startswith("<r>") else text, style)
