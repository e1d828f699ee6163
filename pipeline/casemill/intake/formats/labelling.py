"""Label Studio and Argilla. Cancelled, draft and model-made answers are not expert labels."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from casemill.intake.annotations import annotate
from casemill.intake.columns import Columns, squeezed
from casemill.intake.formats.rows import ID_FIELDS, excerpt_of, first_id
from casemill.intake.parsing import (
    Fields,
    array_in,
    identifier,
    object_in,
    objects_in,
    pick,
    unpack,
    unpack_literal,
    whole,
)
from casemill.intake.pieces import Piece
from casemill.intake.unusable import Unusable

Answered = tuple[Fields, Any, Any]  # answers, reviewer, time

_BOOKKEEPING = {"id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement"}
_DATA_FIELDS = {*ID_FIELDS, "messages", "system", "input", "output", "tools", "error", "metadata"}


def split_task(record: Fields, columns: Columns) -> Iterator[Piece]:
    """Label Studio's full JSON."""
    task = whole(record)
    answered = [
        (_results(each["result"]), _annotator(each.get("completed_by")), pick(each, "created_at"))
        for each in objects_in(pick(task, "annotations", "completions"))
        if each.get("result") and not (each.get("was_cancelled") or each.get("skipped")) and _is_accepted(each)
    ]
    return _labelled(object_in(task["data"]), answered, "label-studio", columns)


def split_task_row(record: Fields, columns: Columns) -> Iterator[Piece]:
    """JSON-MIN and CSV, where data and answers stand side by side. A number under `id` is Label Studio's own."""
    row = whole(record)
    cells = {name.removeprefix("_data_"): cell for name, cell in row.items() if name not in _BOOKKEEPING}
    data = {name: cell for name, cell in cells.items() if columns.field(name) in _DATA_FIELDS}
    if (own := identifier(row.get("id"))) and not own.isdigit():
        data["id"] = own
    answers = {
        name: answer for name, cell in cells.items() if name not in data and (answer := _short_answer(cell)) is not None
    }
    answered = [(answers, _annotator(row["annotator"]), row.get("created_at"))] if row["annotation_id"] else []
    return _labelled(data, answered, "label-studio", columns)


def split_argilla(record: Fields, columns: Columns) -> Iterator[Piece]:
    row = whole(record)
    by_user: defaultdict[Any, Fields] = defaultdict(dict)
    for question, response in _argilla_responses(row):
        if squeezed(response.get("status") or "submitted") == "submitted" and response.get("value") is not None:
            by_user[identifier(response.get("user_id"))][question] = response["value"]
    questions = {question for answers in by_user.values() for question in answers}
    data = {name: cell for name, cell in row.items() if "." not in name and name not in {"metadata", *questions}}
    data |= object_in(row.get("metadata")) | object_in(row.get("fields"))
    data["id"] = pick(row, "external_id", "id")
    return _labelled(data, [(answers, user, None) for user, answers in by_user.items()], "argilla", columns)


def _labelled(data: Fields, answered: list[Answered], format: str, columns: Columns) -> Iterator[Piece]:
    key = first_id(data, columns.by_field(tuple(data)), *ID_FIELDS)
    if excerpt := excerpt_of(data, key, format, columns):
        key = excerpt.key
        yield excerpt
    if not key:
        raise Unusable("the task names no incident and holds no conversation; import tasks with an incident_id")
    if not answered and not excerpt:
        raise Unusable(
            "the task has no submitted answer: cancelled, draft and model-made answers are not expert labels"
        )
    for answers, reviewer, time in answered:
        yield from annotate(key, answers, columns, reviewer=reviewer, time=time)


def _is_accepted(annotation: Fields) -> bool:
    reviews = objects_in(annotation.get("reviews"))
    return not reviews or max(reviews, key=lambda each: str(each.get("created_at"))).get("accepted") is not False


def _annotator(user: Any) -> str | None:
    return identifier(pick(user, "email", "username", "id") if type(user) is dict else user)


def _results(results: list[Fields]) -> Fields:
    answers: defaultdict[str, list[Any]] = defaultdict(list)
    for result in results:
        if "from_name" in result and (value := result.get("value")):
            answers[result["from_name"]] += _answers_in(value)
    return {question: each[0] if len(each) == 1 else each for question, each in answers.items()}


def _answers_in(value: Fields) -> list[Any]:
    """A highlight gives its labels. Its offsets would be wrong after scrubbing."""
    answer = pick(value, "choices", "labels", "paragraphlabels", "taxonomy", "rating", "number", "datetime", "text")
    return answer if type(answer) is list else [] if answer is None else [answer]


def _short_answer(cell: Any) -> Any:
    """None for other data that the task was imported with."""
    value = unpack(cell) if type(cell) is str and cell.startswith(("[{", '{"')) else cell
    if type(value) is list and any(type(item) is dict and "name" in item for item in value):
        return value
    if type(value) not in (dict, list):
        return value
    answers = [
        answer
        for each in objects_in(value if type(value) is list else [value])
        if "role" not in each
        for answer in _answers_in(each)
    ]
    return (answers[0] if len(answers) == 1 else answers) or None


def _argilla_responses(row: Fields) -> Iterator[tuple[str, Fields]]:
    for question, responses in object_in(row.get("responses")).items():
        for response in objects_in(responses):
            if "status" not in response and row.get("status") != "completed":
                raise Unusable(
                    "the record is not completed, and Argilla's nested export does not tell drafts from submitted "
                    "answers; export with flatten=True"
                )
            yield question, response
    for name, cell in row.items():
        if name.endswith(".responses"):
            answers, users, statuses = (
                array_in(unpack_literal(row.get(name + end))) for end in ("", ".users", ".status")
            )
            for answer, user, status in zip(
                answers, users or [None] * len(answers), statuses or [None] * len(answers), strict=True
            ):
                yield name.removesuffix(".responses"), {"value": answer, "user_id": user, "status": status}
        elif "external_id" in row and name != "responses":
            yield from ((name, each) for each in objects_in(cell) if "user_id" in each)
