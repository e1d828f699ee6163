"""Which spans of one trace tell its conversation."""

from collections.abc import Iterator

from casemill.intake.dialects.messages import read_messages
from casemill.intake.dialects.replies import read_reply
from casemill.intake.dialects.requests import Request, read_request
from casemill.intake.parsing import Fields, object_in, unpack
from casemill.intake.traces.calls import ModelCall
from casemill.intake.traces.repeats import runs_of_repeats
from casemill.intake.traces.span import Span


class Tree:
    """A trace's spans in time order, without those of evaluators and guardrails. A parent may be missing."""

    def __init__(self, by_id: dict[str, Span]) -> None:
        # The nearest model call, tool or judge above each span.
        self._inside: dict[str, Span | None] = {}
        self._by_id = by_id
        spans = sorted(by_id.values(), key=lambda span: (span.start or 0, span.id))
        for span in spans:
            self._inherit(span)
        self.spans = [span for span in spans if span.kind != "judge"]

    def _inherit(self, span: Span) -> None:
        path = []
        above: Span | None = span
        while above and above.id not in self._inside:
            self._inside[above.id] = None
            path.append(above)
            above = self._by_id.get(above.parent or "")
        for child in reversed(path):
            if child.kind == "agent" and not child.agent and child.name:
                child.agent = child.name.removeprefix("invoke_agent ")
            if above:
                child.agent = child.agent or above.agent
                child.kind = "judge" if above.kind == "judge" else child.kind
                self._inside[child.id] = above if above.kind in ("model", "tool") else self._inside[above.id]
            above = child

    def model_calls(self) -> list[ModelCall]:
        """A call that nested spans record twice, or that wraps several, is told by the spans that say most."""
        models = [span for span in self.spans if span.kind == "model"]
        inner: dict[str, list[str]] = {}
        for model in models:
            for span in self._models_around(model.id):
                inner.setdefault(span.id, []).append(model.id)
        runs = [[span] for span in models] if inner else runs_of_repeats(models)
        calls = {call.span.id: call for run in runs for call in _calls_of(run)}
        dropped = set()
        for key, keys in inner.items():
            is_better = _detail(calls[key]) > max(_detail(calls[each]) for each in keys)
            dropped.update(keys if is_better else [key])
        kept = [call for key, call in calls.items() if key not in dropped and (call.request.items or call.reply)]
        return sorted(
            kept, key=lambda call: (call.span.start or 0, self._chain_length(call.span), len(call.request.items))
        )

    def _chain_length(self, span: Span) -> int:
        """Times are whole seconds in Responses logs, so calls that follow each other often tie."""
        seen = set()
        while span.follows in self._by_id and span.id not in seen:
            seen.add(span.id)
            span = self._by_id[span.follows]
        return len(seen)

    def _models_around(self, key: str) -> Iterator[Span]:
        seen = {key}
        while (span := self._inside[key]) and span.kind == "model" and span.id not in seen:
            seen.add(key := span.id)
            yield span

    def executions(self) -> list[Span]:
        """Spans that are or may be a tool's run. What a tool does inside is its own business."""
        return [
            span
            for span in self.spans
            if span.kind in ("tool", None) and not ((outer := self._inside[span.id]) and outer.kind == "tool")
        ]

    def outermost(self) -> list[Span]:
        """Where the application's own input and output may stand, the likeliest first."""
        spans = [span for span in self.spans if span.kind not in ("tool", "model") and not self._inside[span.id]]
        roots = [span for span in spans if span.parent not in self._by_id]
        return sorted(roots, key=lambda span: span.kind != "trace") + [span for span in spans if span.kind == "agent"]


def _detail(call: ModelCall) -> tuple[bool, bool, bool]:
    return bool(call.request.items), bool(call.reply), not call.request.is_text


def _calls_of(run: list[Span]) -> list[ModelCall]:
    """The last call alone, if its history does hold an answer for each of the others."""
    last = _model_call(run[-1])
    if len(run) == 1:
        return [last]
    history = read_messages(last.request.items)
    if sum(message["role"] == "assistant" for message in history) < len(run) - 1:
        return [*map(_model_call, run[:-1]), last]
    last.history, last.repeats = history, [span.start or 0 for span in run[:-1]]
    return [last]


def _model_call(span: Span) -> ModelCall:
    request, output = read_request(span.input), span.output
    if span.read_late:
        request, output = span.read_late(span, request)
    if span.events and not request.items:
        request, logged = _from_events(span)
        output = output or logged
    span.tools = [request.tools, span.tools] if request.tools and span.tools else span.tools or request.tools
    # A Responses answer repeats the instructions and tools, which some integrations leave out of the input.
    if not span.tools and (response := object_in(output)).get("object") is not None:
        request.system = request.system or unpack(response.get("instructions"))
        span.tools = response.get("tools")
    return ModelCall(span, request, read_reply(output))


def _from_events(span: Span) -> tuple[Request, Fields | None]:
    events = sorted(span.events, key=lambda event: event.order)
    history = [{"role": event.name.split(".")[1], **event.body} for event in events if event.name.endswith(".message")]
    choices = [event.body for event in events if event.name == "gen_ai.choice"]
    if not choices:
        return Request(history), None
    choice = dict(choices[0])
    message = choice.pop("message", {})
    fields = object_in(message) if type(unpack(message)) is dict else {"content": message}
    return Request(history), {**choice, **fields, "role": "assistant"}
