"""What curators keep in `data/cases/`: authored cases, decisions on incidents, and rulings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import orjson
from pydantic import ValidationError

from casemill.store.documents import Document, explain, read_documents, validated
from casemill.store.errors import CasemillError
from casemill.store.files import visible_files
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.records import Reject
from casemill_schemas.review import Decision, Ruling

_YAML = (".yaml", ".yml", ".json")


class AuthoredCase(NamedTuple):
    case: Case
    file: str
    line: int


class FiledDecision(NamedTuple):
    decision: Decision
    file: str


@dataclass
class Authored:
    cases: list[AuthoredCase] = field(default_factory=list)
    decisions: list[FiledDecision] = field(default_factory=list)
    rulings: list[Ruling] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)


class Ruled:
    """Finds the ruling that covers a case."""

    def __init__(self, rulings: Iterable[Ruling]) -> None:
        self._by_target: defaultdict[str, list[Ruling]] = defaultdict(list)
        for ruling in sorted(rulings, key=lambda each: (each.time or "", each.reviewer, each.reason)):
            self._by_target[ruling.target].append(ruling)

    def __bool__(self) -> bool:
        return bool(self._by_target)

    def retirement(self, case_id: str, eval_name: str | None = None) -> Ruling | None:
        return next((each for each in self._covering(case_id, eval_name, None) if each.decision == "retire"), None)

    def allows(self, hold: str, case_id: str, eval_name: str | None = None, group_id: str | None = None) -> bool:
        covering = self._covering(case_id, eval_name, group_id)
        return any(each.decision == "allow" and each.hold in (None, hold) for each in covering)

    def _covering(self, case_id: str, eval_name: str | None, group_id: str | None) -> Iterator[Ruling]:
        for target in (case_id, eval_name and f"eval:{eval_name}", group_id and f"group:{group_id}"):
            yield from self._by_target.get(target or "", ())


def read_authored(workspace: Workspace) -> Authored:
    """A bad case is set aside. A bad decision stops the command, as ignoring it would undo a curator's word."""
    authored = Authored()
    for path in visible_files(workspace.cases):
        name = workspace.relative(path)
        if path.suffix.lower() == ".jsonl":
            _add_lines(authored, path, name)
        elif path.suffix.lower() in _YAML:
            for document in _entries(path, name):
                _add(authored, document, name)
        elif path.suffix.lower() != ".md":
            reason = "not a .yaml, .json or .jsonl file; exports and sheets belong in data/inbox"
            authored.rejects.append(Reject(file=name, line=None, stage="validate", reason=reason))
    return authored


def read_rulings(workspace: Workspace) -> list[Ruling]:
    found = (each for path in visible_files(workspace.cases) for each in decisions_in(path, workspace.relative(path)))
    return [each for each in found if isinstance(each, Ruling)]


def decisions_in(path: Path, name: str) -> list[Decision | Ruling]:
    """The decisions and rulings of one file."""
    documents = _entries(path, name) if path.suffix.lower() in _YAML else ()
    return [decision for document in documents if (decision := _decision(document, name))]


def _entries(path: Path, name: str) -> Iterator[Document]:
    for document in read_documents(path, name):
        if isinstance(document.value, list) and document.node:
            yield from map(Document, document.value, document.node.value)
        # The manifest beside an exported cases.jsonl may be copied with it.
        elif document.value is not None and not (isinstance(document.value, dict) and "digest" in document.value):
            yield document


def _add_lines(authored: Authored, path: Path, name: str) -> None:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    _add_case(authored, Document(orjson.loads(line.decode("utf-8-sig"))), name, number)
            except ValueError:
                reason = "not valid JSON in UTF-8; each line must be one whole case"
                authored.rejects.append(Reject(file=name, line=number, stage="validate", reason=reason))


def _decision(document: Document, name: str) -> Decision | Ruling | None:
    if not (isinstance(document.value, dict) and {"decision", "incident_id", "target"} & document.value.keys()):
        return None
    if document.value.get("decision") in ("retire", "allow"):
        return validated(document, Ruling, name)
    return validated(document, Decision, name)


def _add(authored: Authored, document: Document, name: str) -> None:
    decision = _decision(document, name)
    if isinstance(decision, Ruling):
        authored.rulings.append(decision)
    elif decision:
        authored.decisions.append(FiledDecision(decision, name))
    else:
        _add_case(authored, document, name, document.line())


def _add_case(authored: Authored, document: Document, name: str, line: int) -> None:
    try:
        authored.cases.append(AuthoredCase(Case.model_validate(document.value), name, line))
    except ValidationError as error:
        problems = error.errors()
        line = document.line(problems[0]["loc"]) if document.node else line
        reason = " ".join(explain(problem, Case) for problem in problems[:3])
        authored.rejects.append(Reject(file=name, line=line, stage="validate", reason=reason))


def check_ids_are_unique(cases: Iterable[AuthoredCase]) -> None:
    seen: dict[str, AuthoredCase] = {}
    for each in cases:
        first = seen.setdefault(each.case.case_id, each)
        if first is not each:
            raise CasemillError(
                f"{each.file}, line {each.line}: the case_id {each.case.case_id} is already used in {first.file}, "
                f"line {first.line}. Give one of them another id."
            )
