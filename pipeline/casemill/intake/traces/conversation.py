"""The traces of one conversation, as an incident."""

from collections.abc import Iterable
from typing import Any

from casemill.intake.dialects.messages import read_messages
from casemill.intake.dialects.pairing import complete
from casemill.intake.dialects.replies import read_answer
from casemill.intake.dialects.requests import HIDDEN, Request, read_request
from casemill.intake.dialects.tools import read_tools
from casemill.intake.parsing import Fields, to_text, unpack
from casemill.intake.times import iso_from_seconds
from casemill.intake.traces.calls import ModelCall, Narrator
from casemill.intake.traces.executions import add_executions
from casemill.intake.traces.span import Span, merge_copies
from casemill.intake.traces.transcript import Turn, is_same_text
from casemill.intake.traces.tree import Tree
from casemill.intake.values import consent, strictest
from casemill_schemas.records import Message, ToolDefinition


def to_incident(spans: Iterable[Span]) -> Fields:
    """Its messages are empty where the export holds no text."""
    by_trace: dict[str, list[Span]] = {}
    for span in spans:
        by_trace.setdefault(span.trace, []).append(span)
    recorded = [span for copies in by_trace.values() for span in copies]
    consents = [
        consent(span.metadata.pop("consent")) for span in recorded if span.metadata and "consent" in span.metadata
    ]
    trees = [Tree(merge_copies(copies)) for _, copies in sorted(by_trace.items())]
    trees.sort(key=lambda tree: min((span.start for span in tree.spans if span.start), default=0))
    narrator = Narrator()
    for tree in trees:
        _narrate(tree, narrator)
    turns = narrator.transcript.turns
    agents = {turn.agent for turn in turns if turn.role == "assistant" and turn.agent}
    steps = [span for tree in trees for span in tree.spans]
    starts = [span.start for span in steps if span.start]
    errors = [span.error for span in steps if span.error and span.kind != "tool"]
    metadata = {key: value for span in reversed(steps) if span.metadata for key, value in span.metadata.items()}
    if not any(span.kind in ("model", "tool") for span in steps) and not any(turn.slots for turn in turns):
        metadata["incomplete"] = "the export has no model calls, so tool calls may be missing"
    messages = complete(list(narrator.transcript.messages(with_agents=len(agents) > 1)))
    return {
        "format": min(span.format for span in recorded),
        "messages": messages if any(map(_has_content, messages)) else [],
        "tools": _tools(steps),
        "time": iso_from_seconds(min(starts)) if starts else None,
        "error": errors[0] if errors else None,
        "metadata": metadata,
        "consent": strictest(consents),
        "feedback": [span.feedback for span in recorded if span.feedback],
        "signals": ["retry"] if narrator.retried else [],
    }


def _has_content(message: Message) -> bool:
    """Without the capture of content, spans still name the tools that ran."""
    return bool(message["content"]) or any(
        call["function"]["arguments"] != "{}" for call in message.get("tool_calls", ())
    )


def _narrate(tree: Tree, narrator: Narrator) -> None:
    start = narrator.begin_trace()
    calls = tree.model_calls()
    if not any(call.request.items for call in calls):
        calls = _with_outer_question(tree, calls)
    for call in calls:
        narrator.add(call)
    turns = narrator.transcript.turns
    if start == 0 and turns and turns[0].role != "system" and (prompt := _outer_request(tree).system_text()):
        turns.insert(0, Turn("system", prompt, agent=turns[0].agent))
    has_answer = any(turn.role == "assistant" and turn.content for turn in turns[start:])
    add_executions(narrator.transcript, start, tree.executions())
    if not has_answer and not any(call.reply and "tool_calls" not in call.reply[-1] for call in calls):
        _add_outer_answer(tree, narrator, start)
    _mark_end_user(tree, turns[start:])


def _outer_request(tree: Tree) -> Request:
    requests = (read_request(span.input) for span in tree.outermost())
    return next((request for request in requests if request.items), Request())


def _with_outer_question(tree: Tree, calls: list[ModelCall]) -> list[ModelCall]:
    """With no model input in the export, the application's input stands in, as JSON if its shape is unknown."""
    request = _outer_request(tree)
    spans = [*tree.outermost(), *(span for span in tree.spans if span.kind == "model")]
    inputs = (unpack(span.input) for span in spans)
    if not request.items and (value := next((each for each in inputs if _says_something(each)), None)):
        request = Request([{"role": "user", "content": to_text(value)}])
    if calls:
        calls[0].request = request
        return calls
    return [ModelCall(_opening(tree), request, [])] if request.items else []


def _says_something(value: Any) -> bool:
    return any(map(_says_something, value.values())) if type(value) is dict else bool(value) and value != HIDDEN


def _opening(tree: Tree) -> Span:
    first = tree.spans[0]
    return Span(first.format, first.trace, first.id, start=first.start)


def _add_outer_answer(tree: Tree, narrator: Narrator, start: int) -> None:
    """The output of a graph is its whole conversation, tool calls included."""
    transcript = narrator.transcript
    answer = next(filter(None, (read_answer(span.output) for span in tree.outermost())), [])
    if not answer or (len(transcript.turns) == 0 and not any(message["role"] == "user" for message in answer)):
        return
    is_history = any(message["role"] == "user" for message in answer)
    overlap = transcript.overlap(answer, 0 if is_history else start)
    said = [turn.content for turn in transcript.turns[start if overlap.anchor is None else overlap.anchor :]]
    last = transcript.turns[-1] if transcript.turns else Turn("user", None)
    for turn in overlap.new:
        if turn.role == "assistant" or turn.content not in said:
            turn.agent, turn.time = last.agent, last.time
            transcript.add(turn)


def _mark_end_user(tree: Tree, turns: list[Turn]) -> None:
    """The person's messages belong to no agent. A prompt that the application wrote for another agent is that one's."""
    asked = [turn for turn in turns if turn.role == "user"]
    lead = asked[0].agent if asked else None
    if len({turn.agent for turn in asked}) > 1:
        questions = [each["content"] for each in read_messages(_outer_request(tree).items) if each["role"] == "user"]
        own = (
            turn for turn in asked if turn.agent is None or any(is_same_text(turn.content, each) for each in questions)
        )
        lead = next(own, asked[0]).agent
    for turn in asked:
        if turn.agent == lead:
            turn.agent = None


def _tools(spans: list[Span]) -> list[ToolDefinition]:
    distinct: list[Any] = []
    for span in spans:
        if span.tools and span.tools not in distinct:
            distinct.append(span.tools)
    return read_tools(distinct)
