"""Adds text that the scrubber missed to the deny list, as a hash."""

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from casemill.curate.dossier import Dossier
from casemill.curate.masking import texts_in
from casemill.grading.trace import parse_object
from casemill.scrub.lists import hash_value, listed
from casemill.scrub.surrogates import is_surrogate
from casemill.store.documents import load
from casemill.store.errors import CasemillError
from casemill.store.files import replacing, visible_files
from casemill.store.lock import locked
from casemill.store.workspace import Workspace
from casemill_schemas.params import Params

LONGEST_VALUE = 200


def hide(dossier: Dossier, text: str) -> str:
    """The new entry of `scrub.deny`."""
    if len(text) > LONGEST_VALUE:
        raise CasemillError(f"Select one value, of at most {LONGEST_VALUE} characters.")
    if is_surrogate(text):
        raise CasemillError("That is a surrogate, so the real value is gone already.")
    entry = hash_value(text)
    shown = list(texts_in([dossier.incident, dossier.annotations]))
    shown += texts_in([parse_object(each) for each in shown if each.startswith("{")])
    if not any(any(listed((entry,)).find(each)) for each in shown):
        raise CasemillError("Select whole words, within one message.")
    set_denied(dossier.workspace, entry, denied=True)
    return entry


def set_denied(workspace: Workspace, entry: str, *, denied: bool) -> None:
    """Keeps the comments of params.yaml, and leaves the file alone unless the result says just what is meant."""
    path, editor = workspace.root / "params.yaml", YAML()
    editor.preserve_quotes, editor.width = True, 4096
    editor.representer.add_representer(type(None), lambda to, _: to.represent_scalar("tag:yaml.org,2002:null", "null"))
    editor.indent(sequence=4, offset=2)
    with locked(workspace), replacing(path) as partial:
        meant = load(path, Params, path.name)
        meant.scrub.deny = [each for each in meant.scrub.deny if each != entry] + [entry] * denied
        document = editor.load(path)
        scrub = document["scrub"] = document.get("scrub") or {}
        scrub["deny"] = _changed(scrub.get("deny"), meant.scrub.deny)
        editor.dump(document, partial)
        if load(partial, Params, path.name).model_dump() != meant.model_dump():
            raise CasemillError(f"params.yaml could not be changed safely. Edit {entry} in scrub.deny yourself.")


def _changed(written: object, entries: list[str]) -> CommentedSeq:
    """The list as it was written, with any comments on the entries that stay."""
    items = written if isinstance(written, CommentedSeq) else CommentedSeq()
    for position in reversed(range(len(items))):
        if str(items[position]) not in entries:
            del items[position]
    items.extend([each for each in entries if each not in map(str, items)])
    if not items:
        items.fa.set_flow_style()
    return items


def files_quoting(workspace: Workspace, entry: str) -> list[str]:
    """The files of `data/cases/` that hold the value. They are in git, so only a person can mend them."""
    return [
        workspace.relative(path)
        for path in visible_files(workspace.cases)
        if any(listed((entry,)).find(path.read_text(encoding="utf-8", errors="replace")))
    ]
