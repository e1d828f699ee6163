"""A decision as a prefilled file for the curator's editor."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from casemill.curate.conversation import as_text
from casemill.curate.dossier import Dossier
from casemill.curate.drafts import Draft
from casemill.curate.filing import file_for
from casemill.store.canonical import to_json
from casemill.store.documents import load, to_yaml
from casemill.store.errors import CasemillError
from casemill.store.files import write_text
from casemill_schemas.review import Review

_LONGEST_RESULT = 300
_HINTS = {
    "expected_outcome": "In a sentence, what a good agent would have done.",
    "expected_tools": "Calls that it must make: [name, {name: x, arguments: {key: value}}]. [] forbids any write.",
    "forbidden_tools": "Calls that it must not make, in the same form.",
    "must_contain": "Words that a reply must hold.",
    "must_not_contain": "Words that no reply may hold.",
    "failed_turn": "The [number] of the user turn where it went wrong. Worked out when null.",
    "risk": "low, medium or high",
    "failure_layer": "model, prompt, planning, tool, retrieval, orchestration, memory or interface",
    "behaviours": "Ids from data/spec.yaml.",
    "slices": "Such as topic:refund.",
    "reason": "Why, for whoever reviews the pull request.",
}


@contextmanager
def draft_file(dossier: Dossier, draft: Draft) -> Iterator[Path]:
    """It outlives a failure, and is offered again, so that no typing is lost."""
    workspace = dossier.workspace
    path = workspace.cache / "drafts" / file_for(workspace, "", dossier.incident_id, draft.fields["decision"]).name
    text = _prefilled(dossier, draft)
    if not path.exists():
        write_text(path, text)
    try:
        yield path
    except CasemillError as error:
        if path.exists() and path.read_bytes() != text.encode():
            raise CasemillError(f"{error}\nYour text is kept, and the same command opens it again.") from None
        path.unlink(missing_ok=True)
        raise
    path.unlink()


def read_draft(path: Path) -> dict[str, Any]:
    if not any(line.strip()[:1] not in (b"", b"#") for line in path.read_bytes().splitlines()):
        path.unlink()
        raise CasemillError("The file was emptied, so nothing was decided.")
    return load(path, Review, path.name).model_dump(exclude_defaults=True)


def _prefilled(dossier: Dossier, draft: Draft) -> str:
    parts = [
        _comment(
            "Save and close to decide; empty the file to cancel. Comments are dropped, and the rest goes into git."
        ),
        to_yaml({"incident_id": dossier.incident_id}),
    ]
    offered = _HINTS if draft.fields["decision"] == "promote" else {"reason": _HINTS["reason"]}
    for key in dict.fromkeys(["decision", *offered, *draft.disputed, *draft.fields]):
        value = draft.fields.get(key, Review.model_fields[key].default)
        parts.append(
            "\n" + _comment(offered.get(key, "")) + _dispute(draft.disputed.get(key, {})) + to_yaml({key: value})
        )
    return "".join([*parts, "\n", _comment(as_text(dossier.incident["messages"], _LONGEST_RESULT))])


def _dispute(said: Mapping[str, Any]) -> str:
    return "".join(_comment(f"Disputed: {name} says {to_json(value)}") for name, value in said.items())


def _comment(text: str) -> str:
    # YAML refuses control characters even in a comment.
    lines = ("".join(each if each.isprintable() else " " for each in line) for line in text.splitlines())
    return "".join(f"# {line}\n" for line in lines)
