"""A reviewer's answers, from a sheet's row or a labelling tool's questions."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from casemill.intake import values
from casemill.intake.columns import Columns
from casemill.intake.parsing import Fields, storable
from casemill.intake.pieces import Note
from casemill.intake.times import iso_time
from casemill.intake.unusable import Unusable

_READERS: dict[str, Callable[[Any], Any]] = {
    "decision": values.decision,
    "risk": values.risk,
    "expected_outcome": values.text,
    "expected_tools": values.calls,
    "forbidden_tools": values.calls,
    "must_contain": values.texts,
    "must_not_contain": values.texts,
    "failure_layer": values.failure_layer,
    "failed_turn": values.turn,
    "behaviours": values.names,
    "slices": values.slices,
    "suite": values.suite,
    "root_cause": values.text,
    "fixed_by": values.text,
    "reviewer": values.text,
    "consent": values.consent,
    "agent": values.text,
    "group": values.text,
    "reason": values.text,
}
# Tickets and incidents have columns of these names too, so alone they make no annotation of a row.
_COMMON = {"consent", "agent", "group", "reason", "risk", "root_cause", "fixed_by"}
ANSWER_FIELDS = frozenset({*_READERS, "verdict"})
REVIEW_FIELDS = ANSWER_FIELDS - _COMMON


def annotate(target: str, answers: Fields, columns: Columns, **stated: Any) -> Iterator[Note | Unusable]:
    """The annotation that these answers make, if they say anything. `stated` is its reviewer and time."""
    try:
        annotation = read_answers(answers, columns, **stated)
        if annotation.keys() - {"reviewer", "time"}:
            yield Note(target, "annotation", annotation)
    except Unusable as error:
        yield error
        # A refusal holds even when the rest of its row cannot be read.
        if (name := columns.by_field(tuple(answers)).get("consent")) and values.consent(answers[name]) is False:
            yield Note(target, "annotation", {"consent": False})


def read_answers(answers: Fields, columns: Columns, reviewer: Any = None, time: Any = None) -> Fields:
    answers = {name: cell for name, cell in answers.items() if not values.is_blank(cell)}
    names = columns.by_field(tuple(answers))
    annotation: Fields = {"reviewer": values.text(reviewer)}
    for field in sorted(names.keys() & _READERS.keys()):
        annotation[field] = _read(field, answers.pop(names[field]))
    if "verdict" in names and "decision" not in annotation:
        with suppress(Unusable):
            annotation["decision"] = values.verdict(answers[names["verdict"]])
    if time := answers.pop(names["time"]) if "time" in names else time:
        annotation["time"] = iso_time(time, columns.params)
    labels = {name: cell for name, cell in answers.items() if name and cell != [] and columns.field(name) != "ignore"}
    annotation["labels"] = storable(labels)
    # No expected tools is a statement: nothing may be changed.
    return {
        key: value for key, value in annotation.items() if value not in (None, "", [], {}) or key == "expected_tools"
    }


def _read(field: str, cell: Any) -> Any:
    try:
        return _READERS[field](cell)
    except Unusable as error:
        raise (error if str(error).startswith(field) else Unusable(f"{field}: {error}")) from None


def combine(answers: Iterable[Fields]) -> list[Fields]:
    """One annotation for each reviewer, from scores that came one by one. A later answer replaces an earlier one."""
    by_reviewer: dict[Any, Fields] = {}
    for place, answer in enumerate(sorted(answers, key=lambda answer: answer.get("time", ""))):
        # Scores without an author may be several people's, so none replaces another.
        earlier = by_reviewer.get(key := answer.get("reviewer", 0), {})
        if key == 0 and _contradicts(earlier, answer):
            earlier, key = {}, place + 1
        merged = by_reviewer[key] = earlier | answer
        if "labels" in earlier:
            merged["labels"] = earlier["labels"] | answer.get("labels", {})
        if "reason" in earlier:
            merged["reason"] = values.text([earlier["reason"], answer.get("reason", earlier["reason"])])
    return list(by_reviewer.values())


def _contradicts(first: Fields, second: Fields) -> bool:
    first, second = ({**each.get("labels", {}), **each} for each in (first, second))
    return any(
        first[key] != second[key] for key in first.keys() & second.keys() - {"time", "reason", "labels", "file", "line"}
    )
