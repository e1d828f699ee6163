"""Span attributes of the GenAI and OpenInference conventions, and of the libraries that have their own."""

from functools import lru_cache
from typing import Any

from casemill.intake.dialects.replies import is_known_reply
from casemill.intake.dialects.requests import HIDDEN, Request
from casemill.intake.parsing import Fields, hold, identifier, object_in, parsed, pick, storable, to_text, unpack
from casemill.intake.traces.span import Kind, Span
from casemill_schemas.params.intake import IntakeParams

SESSION_KEYS = ("gen_ai.conversation.id", "session.id", "langfuse.session.id", "gcp.vertex.agent.session_id")
USER_KEYS = ("user.id", "enduser.id", "langfuse.user.id")

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("llm", "generation", "chat", "generate_content", "text_completion", "completion"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("agent", "invoke_agent"), "agent"),
    **dict.fromkeys(("evaluator", "guardrail"), "judge"),
}
_KIND_KEYS = (
    *("openinference.span.kind", "langfuse.observation.type", "langsmith.span.kind", "traceloop.span.kind"),
    *("gen_ai.operation.name", "llm.request.type"),
)
_MODEL_MARKS = {
    "gcp.vertex.agent.llm_request",
    "ai.prompt.messages",
    "gen_ai.prompt.0.content",
    "gen_ai.input.messages",
}
# ADK labels its summary of parallel calls as a tool, and LlamaIndex the making of a request as a model call.
_MISLABELLED = ("(merged tools)", "._prepare_chat_with_tools")
_FIRST_CALL = "llm.output_messages.0.message.tool_calls.0.tool_call.function.name"
_TOOL_NAME_KEYS = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_AGENT_KEYS = ("gen_ai.agent.name", "agent.name", "agent_name")
_TOOL_LIST_KEYS = ("gen_ai.tool.definitions", "ai.prompt.tools", "model_request_parameters")
_INPUT_KEYS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments", "ai.toolCall.args"),
    *("gen_ai.input.messages", "gcp.vertex.agent.llm_request", "ai.prompt.messages", "ai.prompt", "input.value"),
    *(
        "langfuse.observation.input",
        "langfuse.trace.input",
        "traceloop.entity.input",
        "gen_ai.prompt",
        "mlflow.spanInputs",
    ),
)
_OUTPUT_KEYS = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response", "ai.toolCall.result"),
    *("gen_ai.output.messages", "gcp.vertex.agent.llm_response", "output.value", "langfuse.observation.output"),
    *("langfuse.trace.output", "traceloop.entity.output", "gen_ai.completion", "mlflow.spanOutputs", "final_result"),
)
# Identity hides in metadata, so only these keys are kept, and those that `params.yaml` adds.
_KEPT = {
    **dict.fromkeys(("gen_ai.request.model", "llm.model_name", "ls_model_name", "model"), "model"),
    **dict.fromkeys(("providedModelName", "provided_model_name"), "model"),
    **dict.fromkeys(("deployment.environment", "deployment.environment.name", "environment"), "environment"),
    **dict.fromkeys(("service.version", "release", "revision_id"), "release"),
    **dict.fromkeys(("promptName", "prompt_name"), "prompt"),
    **dict.fromkeys(("promptVersion", "prompt_version"), "prompt_version"),
    **dict.fromkeys(("consent", "user_consent", "user.consent"), "consent"),
}
_NODE_KEYS = ("lc_agent_name", "langgraph_checkpoint_ns", "langgraph_node")
METADATA_KEYS = (*_KEPT, *_NODE_KEYS)
KNOWN_KEYS = {
    *(*_KIND_KEYS, *_MODEL_MARKS, *_TOOL_NAME_KEYS, *_AGENT_KEYS, *_TOOL_LIST_KEYS, *_INPUT_KEYS, *_OUTPUT_KEYS),
    *(*_KEPT, "metadata"),
}


def keep_metadata(span: Span, source: Fields, params: IntakeParams) -> None:
    for key in sorted(source.keys() & _KEPT.keys()) + params.metadata:
        if (value := pick(source, key)) is not None:
            if span.metadata is None:
                span.metadata = {}
            span.metadata[_KEPT.get(key, key)] = value if type(value) is str else storable(value)


def read_framework_metadata(span: Span, metadata: Fields, params: IntakeParams) -> None:
    """The agent of a LangGraph step is the outermost node that it runs in."""
    if span.kind == "model" and (agent := pick(metadata, *_NODE_KEYS)):
        span.agent = to_text(agent).partition(":")[0]
    keep_metadata(span, metadata, params)


def read_attributes(span: Span, attributes: Fields, params: IntakeParams) -> None:
    """Fills in what the span does not have yet."""
    if not span.kind and not params.metadata and attributes.keys().isdisjoint(KNOWN_KEYS):
        return
    span.kind = span.kind or _kind(attributes)
    if span.kind == "tool":
        _read_tool_run(span, attributes)
    if span.name and span.name.endswith(_MISLABELLED):
        span.kind = None
    if span.kind == "model":
        span.read_late, span.attributes = _complete_call, attributes
    span.agent = identifier(pick(attributes, *_AGENT_KEYS)) or span.agent
    span.tools = span.tools or hold(attributes, *_TOOL_LIST_KEYS)
    span.input = hold(attributes, *_INPUT_KEYS) if span.input is None else span.input
    span.output = hold(attributes, *_OUTPUT_KEYS) if span.output is None else span.output
    keep_metadata(span, attributes, params)
    if "metadata" in attributes:
        read_framework_metadata(span, object_in(attributes["metadata"]), params)


def _read_tool_run(span: Span, attributes: Fields) -> None:
    span.name = identifier(pick(attributes, *_TOOL_NAME_KEYS)) or span.name
    span.call_id = identifier(pick(attributes, "gen_ai.tool.call.id", "tool.id", "ai.toolCall.id"))
    if schema := pick(attributes, "gen_ai.tool.json_schema"):
        description = pick(attributes, "gen_ai.tool.description")
        span.tools = {"name": span.name, "description": description, "parameters": schema}


def _kind(attributes: Fields) -> Kind | None:
    if stated := pick(attributes, *_KIND_KEYS):
        return KINDS.get(str(stated).lower())
    if "gen_ai.tool.name" in attributes or "ai.toolCall.name" in attributes:
        return "tool"
    return None if _MODEL_MARKS.isdisjoint(attributes) else "model"


def _complete_call(span: Span, request: Request) -> tuple[Request, Any]:
    """The payload is quicker to read than the numbered attributes, and the limit on attributes never cuts it."""
    attributes = span.attributes or {}
    beyond = len(request.items) + bool(request.system)
    is_partial = request.is_text or not request.items or f"llm.input_messages.{beyond}.message.role" in attributes
    if is_partial and (numbered := _numbered(attributes, "llm.input_messages.", "gen_ai.prompt.")):
        request = Request(numbered, tools=request.tools)
    request.system = request.system or unpack(attributes.get("gen_ai.system_instructions"))
    if not span.tools and not request.tools:
        settings = object_in(attributes.get("llm.invocation_parameters"))
        request.tools = _numbered(attributes, "llm.tools.", "llm.request.functions.") or settings.get("tools")
    # The output may be an object that Python printed, or one in a framework's own shape.
    if is_known_reply(output := unpack(span.output), with_calls=_FIRST_CALL in attributes):
        return request, output
    output = _numbered(attributes, "llm.output_messages.", "gen_ai.completion.")
    if not (output or span.output) and attributes.keys() & {"ai.response.text", "ai.response.toolCalls"}:
        output = {
            "content": pick(attributes, "ai.response.text"),
            "tool_calls": pick(attributes, "ai.response.toolCalls"),
        }
    return request, output or span.output


def _numbered(attributes: Fields, *prefixes: str) -> list[Any]:
    """The list that attributes like `prefix.0.role` spell, under the first prefix that has one."""
    names = "\n".join(attributes)
    return next(filter(None, (_list_under(attributes, prefix) for prefix in prefixes if prefix in names)), [])


def _list_under(attributes: Fields, prefix: str) -> list[Any]:
    root: dict[Any, Any] = {}
    for key in [key for key in attributes if key.startswith(prefix)]:
        if (value := parsed(attributes[key])) != HIDDEN:
            *path, last = _path(key, prefix)
            node = root
            for step in path:
                node = node.setdefault(step, {})
            node[last] = value
    return [_with_lists(root[index]) for index in sorted(key for key in root if type(key) is int)]


@lru_cache(16_384)
def _path(key: str, prefix: str) -> tuple[str | int, ...]:
    return tuple(int(step) if step.isdecimal() else step for step in key.removeprefix(prefix).split("."))


def _with_lists(node: Any) -> Any:
    if type(node) is not dict:
        return node
    if type(next(iter(node), None)) is int:
        return [_with_lists(node[index]) for index in sorted(node)]
    return {key: _with_lists(value) if type(value) is dict else value for key, value in node.items()}
