"""Records of tools that ran. They complete the calls that the model made, and add those that it did not."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import Any

from casemill.intake.dialects.content import read_call, read_result, reports_error, result_text
from casemill.intake.dialects.messages import as_fields, role_of
from casemill.intake.parsing import parsed, to_text, unpack, unpack_literal
from casemill.intake.traces.span import Span
from casemill.intake.traces.transcript import Slot, Transcript, Turn
from casemill_schemas.records import Message

_DECORATION = re.compile(
    r"^(?:execute_tool |running tool: |tool[.:] ?|ai\.toolCall |function\.)|\.(?:_?run|_use|a?call)$"
)


def add_executions(transcript: Transcript, start: int, spans: list[Span]) -> None:
    """`start` is the trace's first turn. Older integrations type an execution as a plain span with the tool's name."""
    unclaimed: dict[str, list[Slot]] = {}
    for turn in transcript.turns[start:]:
        for made in turn.slots:
            unclaimed.setdefault(made.call["function"]["name"], []).append(made)
    for span in sorted(spans, key=lambda span: span.kind != "tool"):
        name = _tool_name(span.name)
        slots = unclaimed.get(name)
        if span.kind != "tool" and not slots:
            continue
        slot = _claim(span, unclaimed, slots or [])
        if slot is None:
            slot = Slot(read_call({"id": span.call_id, "name": name, "arguments": _arguments(span)}))
            turn = Turn("assistant", None, [slot], span.agent, span.start or 0)
            place = bisect_right(transcript.turns, turn.time, lo=start, key=lambda turn: turn.time)
            transcript.turns.insert(place, turn)
        _complete(slot, span)


@lru_cache(1024)
def _tool_name(span_name: str | None) -> str:
    return _DECORATION.sub("", span_name or "unknown")


def _claim(span: Span, unclaimed: dict[str, list[Slot]], named: list[Slot]) -> Slot | None:
    """The call with its id, or else the first with its name and arguments, or else the first with its name."""
    for slots in [named, *unclaimed.values()] if span.call_id else []:
        for slot in slots:
            if slot.call["id"] == span.call_id:
                slots.remove(slot)
                return slot
    if not named:
        return None
    place = 0
    # Which of several calls ran matters only where the record says more than the history did.
    if len(named) > 1 and (span.error or not all(slot.result for slot in named)):
        arguments = _arguments(span)
        fits = (place for place, slot in enumerate(named) if unpack(slot.call["function"]["arguments"]) == arguments)
        place = next(fits, 0)
    return named.pop(place)


def _arguments(span: Span) -> Any:
    value = unpack_literal(span.input)
    if type(value) is dict and value.keys() == {"input"}:
        inner = unpack_literal(value["input"])
        return inner if type(inner) is dict else value
    if type(value) is dict and "kwargs" in value and not value.get("args"):
        return value["kwargs"]
    return value if value is None or type(value) is dict else {"input": value}


def _complete(slot: Slot, span: Span) -> None:
    """The result that the model was shown comes before the one that was recorded."""
    if slot.result is None and (span.output is not None or span.error):
        slot.result = _result(span.output) if span.output is not None else {"role": "tool", "content": span.error}
    if slot.result and span.error:
        slot.result["is_error"] = True


def _result(output: Any) -> Message:
    written = parsed(output)
    value = unpack(written)
    if type(value) is dict and value.keys() == {"output"}:
        return _result(value["output"])
    if type(value) is dict and role_of(fields := as_fields(value)) == "tool":
        return read_result(fields)
    text = result_text(value)
    is_rewritten = type(written) is str and type(value) is not str and text == to_text(value)
    return read_result({"content": written if is_rewritten else text, "is_error": reports_error(value)})
