"""Curate incidents."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casemill.api.base import Opened

if TYPE_CHECKING:
    from casemill.curate.cases import CaseFile
    from casemill.curate.decisions import Decided
    from casemill.curate.dossier import Dossier
    from casemill.curate.drafts import Draft
    from casemill.curate.queue import Entry
    from casemill.curate.rulings import Filed

Editor = Callable[[Path], object]


class Curating(Opened):
    def queue(
        self,
        *,
        status: str = "pending",
        slices: Sequence[str] = (),
        search: str = "",
        group: str | None = None,
        folded: bool = True,
        limit: int | None = 50,
    ) -> list["Entry"]:
        """Incidents, most useful first. With `folded`, one of them stands for each group."""
        from itertools import islice

        from casemill.curate.index import opened
        from casemill.curate.queue import Filters, entries

        workspace, filters = self._workspace, Filters(status, slices, search, group, folded)
        with opened(workspace, searchable=bool(search)) as index:
            return list(islice(entries(index, workspace, filters), limit))

    def show(self, name: str) -> "Dossier | CaseFile":
        """The incident with this id, trace id or ticket id, or else the case."""
        from casemill.curate.cases import case_file
        from casemill.curate.dossier import find_incident, read_dossier
        from casemill.curate.index import opened

        workspace = self._workspace
        with opened(workspace) as index:
            row = find_incident(index, name)
            return read_dossier(index, workspace, row) if row else case_file(index, workspace, name)

    def promote(
        self,
        incident: str,
        *,
        reviewer: str | None = None,
        start_from: str | None = None,
        editor: Editor | None = None,
        dry_run: bool = False,
        **fields: Any,
    ) -> "Decided":
        """Make a case of an incident, and say what the next build will make of it.

        `fields` are those of a decision file, such as `must_contain` and `risk`. They replace what reviewers have
        answered so far, or what the reviewer `start_from` has. `editor` is given a prefilled file to change.
        """
        from casemill.curate.decisions import preview
        from casemill.curate.drafts import draft

        dossier = self._dossier(incident)
        start = draft(dossier, start_from).changed({**fields, "decision": "promote"})
        if dry_run:
            return preview(dossier, start.settled(), reviewer)
        return _decide(dossier, start, reviewer, editor)

    def reject(
        self, incident: str, *, reason: str | None = None, reviewer: str | None = None, editor: Editor | None = None
    ) -> "Decided":
        """Take an incident out of the queue, or its case out of the dataset."""
        from casemill.curate.drafts import Draft

        return _decide(self._dossier(incident), Draft({"decision": "reject", "reason": reason}, {}), reviewer, editor)

    def retire(self, target: str, reason: str, *, reviewer: str | None = None) -> "Filed":
        """Take a case, `eval:NAME` or `group:ID` out of the dataset from the next build on."""
        from casemill.curate.rulings import retire

        return retire(self._workspace, target, reason, reviewer)

    def allow(self, target: str, reason: str, *, hold: str | None = None, reviewer: str | None = None) -> "Filed":
        """Lift the holds for `personal_data` or `conflict` from a case, `eval:NAME` or `group:ID`."""
        from casemill.curate.rulings import allow

        return allow(self._workspace, target, reason, reviewer, hold)

    def sheet(
        self,
        path: str | PathLike[str] | None = None,
        *,
        status: str = "pending",
        slices: Sequence[str] = (),
        search: str = "",
        group: str | None = None,
        folded: bool = False,
        limit: int = 1000,
    ) -> tuple[Path, int]:
        """Write the queue as an xlsx file for experts to fill in. Returns its path and the number of incidents."""
        from casemill.curate.index import opened
        from casemill.curate.queue import Filters
        from casemill.curate.sheet import unused_path, write_sheet

        workspace, filters = self._workspace, Filters(status, slices, search, group, folded)
        target = Path(path) if path else unused_path(workspace)
        with opened(workspace, searchable=bool(search)) as index:
            return target, write_sheet(index, workspace, filters, target, limit)

    def _dossier(self, name: str) -> "Dossier":
        from casemill.curate.dossier import dossier_of
        from casemill.curate.index import opened

        workspace = self._workspace
        with opened(workspace) as index:
            return dossier_of(index, workspace, name)


def _decide(dossier: "Dossier", start: "Draft", reviewer: str | None, editor: Editor | None) -> "Decided":
    from casemill.curate.decisions import decide
    from casemill.curate.editing import draft_file, read_draft

    if editor is None:
        return decide(dossier.workspace, dossier.incident_id, start.settled(), reviewer, dossier.revision)
    with draft_file(dossier, start) as path:
        editor(path)
        return decide(dossier.workspace, dossier.incident_id, read_draft(path), reviewer, dossier.revision)
