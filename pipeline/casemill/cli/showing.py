"""Incidents, cases and decisions on a terminal."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from casemill.cli.output import printable

if TYPE_CHECKING:
    from casemill.curate.cases import CaseFile
    from casemill.curate.decisions import Decided
    from casemill.curate.dossier import Dossier
    from casemill.curate.queue import Entry
    from casemill.dataset.assemble.assess import Assessment
    from casemill_schemas.case import Case

_LONGEST_RESULT = 400
_ASKED_COLUMNS = 60
_LABEL_COLUMNS = 10
_COLOURS = {"user": "cyan", "call": "yellow", "error": "red", "fail": "red", "pass": "green"}


def queue_table(entries: Sequence["Entry"], status: str) -> tuple[list[dict[str, Any]], list[str]]:
    rows = [
        {
            "incident_id": each.incident_id,
            "status": each.status,
            "risk": each.risk,
            "alike": each.group_size - 1 or None,
            "group": each.group_id if each.group_size > 1 else None,
            "why": ", ".join([*each.signals, *(f"thin {name}" for name in each.thin[:1])]),
            "asked": _shortened(each.asked),
            "reason": each.reason,
        }
        for each in entries
    ]
    return rows, [name for name in rows[0] if any(row[name] for row in rows) and (name != "status" or status == "all")]


def _shortened(text: str) -> str:
    width = 0
    for position, character in enumerate(text):
        width += 2 if character >= "\u2e80" else 1
        if width > _ASKED_COLUMNS:
            return f"{text[:position]}…"
    return text


def print_shown(shown: "Dossier | CaseFile", full: bool) -> None:
    from casemill.curate.dossier import Dossier

    if isinstance(shown, Dossier):
        _print_incident(shown, full)
        return
    _line("case", shown.case_id)
    _line("held", shown.hold and shown.hold.reason)
    _line("retired", shown.retirement and f"by {shown.retirement.reviewer}: {shown.retirement.reason}")
    _line("merged", shown.duplicate_of and f"into the equal case {shown.duplicate_of}")
    if shown.case:
        _print_conversation(shown.case.messages, full)
        _print_case(shown.case, full)


def _print_incident(dossier: "Dossier", full: bool) -> None:
    from casemill.curate.drafts import answers, stated

    incident = dossier.incident
    _line("incident", dossier.incident_id)
    _line("status", f"{dossier.status}: {dossier.reason}" if dossier.reason else dossier.status)
    _line("source", f"{incident['file']}, line {incident['line']} ({incident['format']})")
    _line("time", incident.get("time"))
    _line("group", dossier.group_id)
    _line("slices", ", ".join(dossier.slices))
    _line("signals", ", ".join(incident.get("signals", ())))
    _line("error", incident.get("error"))
    for each in incident.get("feedback", ()):
        parts = (each["name"], each.get("value"), each.get("comment"))
        _line("feedback", " ".join(str(part) for part in parts if part is not None))
    _line("tools", ", ".join(tool["name"] for tool in incident["tools"]))
    _print_conversation(incident["messages"], full)
    for answer in answers(dossier):
        said = stated(answer) | ({"reason": answer.reason} if answer.reason else {})
        lines = (f"\n{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in said.items())
        _line(
            type(answer).__name__.lower(), f"{answer.reviewer or 'unnamed'}: {answer.decision or '-'}{''.join(lines)}"
        )
    assessment = dossier.assess()
    _print_verdicts(assessment)
    if full and assessment.case:
        _print_case(assessment.case, full)


def _print_conversation(messages: Sequence[Mapping[str, Any]], full: bool) -> None:
    from casemill.curate.conversation import as_lines

    for label, text in as_lines(messages, None if full else _LONGEST_RESULT):
        if label.startswith("[") or label == "system":
            click.echo()
        _line(label, text or "(nothing)")
    click.echo()


def _print_case(case: "Case", full: bool) -> None:
    from casemill.store.documents import to_yaml

    left_out = {"messages", "goal"} | (set() if full else {"available_tools", "fixtures"})
    _line("tools", "" if full else ", ".join(tool.name for tool in case.available_tools))
    click.echo(printable(to_yaml(case.model_dump(exclude=left_out, exclude_defaults=True))), nl=False)


def print_decided(decided: "Decided", root: Path | None) -> None:
    """Without `root`, nothing was written."""
    assessment, name = decided.assessment, decided.decision.incident_id
    _print_verdicts(assessment)
    if assessment.status == "promoted":
        _line("status", f"{name} {'is' if root else 'would be'} promoted, and a case from the next `casemill build` on")
    else:
        _line("status", f"{name} {'is' if root else 'would be'} {assessment.status}")
    _line("reason", assessment.reason)
    _line("replaces", ", ".join(f"the decision of {each}" for each in decided.decision.overrides))
    _line("wrote", root and decided.path.relative_to(root).as_posix())


def _print_verdicts(assessment: "Assessment") -> None:
    if assessment.case is None:
        return
    catches = {
        True: "yes, the recorded trace fails the criteria",
        False: "no, the recorded trace passes every criterion",
        None: "unknown, as only a judge or a run can decide the criteria",
    }
    _line("catches", catches[assessment.catches])
    for verdict in assessment.verdicts:
        _line(f"  {verdict.outcome.replace('could_not_run', 'unknown')}", verdict.reason)
    _line("context", assessment.turn and f"ends at user turn [{assessment.turn}]")


def _line(label: str, text: object) -> None:
    if text:
        colour = next((_COLOURS[word] for word in label.split() if word in _COLOURS), None)
        styled = click.style(printable(label).ljust(_LABEL_COLUMNS), fg=colour, bold=True)
        click.echo(f"{styled} " + printable(str(text)).replace("\n", "\n" + " " * (_LABEL_COLUMNS + 1)))
