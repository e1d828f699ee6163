"""Records as readers yield them and batches store them. They are plain dicts, because they come in bulk."""

from typing import Any, Literal, NamedTuple, NotRequired, Required, TypedDict


class FunctionCall(TypedDict):
    name: str
    arguments: str  # JSON text; it may be broken, which may be the incident


class ToolCall(TypedDict):
    id: str
    type: Literal["function"]
    function: FunctionCall


class Message(TypedDict):
    """OpenAI chat shape, plus `is_error` and `agent`."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str | None
    tool_calls: NotRequired[list[ToolCall]]
    tool_call_id: NotRequired[str]
    name: NotRequired[str]  # of the tool, on a result
    is_error: NotRequired[bool]
    agent: NotRequired[str]  # only in a trace with several agents


class ToolDefinition(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]


class Feedback(TypedDict, total=False):
    """A score, ticket text or comment that came with the export. Never ground truth."""

    name: Required[str]
    value: str | float | bool | None
    comment: str
    source: str


class Incident(TypedDict, total=False):
    incident_id: Required[str]
    format: Required[str]
    messages: Required[list[Message]]
    tools: Required[list[ToolDefinition]]
    file: Required[str]  # relative to the inbox
    line: Required[int]
    time: str  # ISO 8601
    consent: bool | str  # a string states the basis
    error: str
    metadata: dict[str, Any]
    feedback: list[Feedback]
    signals: list[str]  # low_score, tool_error, retry, handover, error
    aliases: list[str]  # other ids that name it: its traces and tickets
    session_id: str
    ticket_ids: list[str]
    records: int  # input records merged into it; 1 when absent


class Annotation(TypedDict, total=False):
    """One reviewer's answer. Its expectation keys are those of `review.Review`."""

    incident_id: Required[str]
    file: Required[str]
    line: Required[int]
    reviewer: str
    decision: Literal["promote", "reject"]
    time: str
    consent: bool | str
    risk: str
    expected_outcome: str
    expected_tools: list[dict[str, Any]]  # each {"name"} or {"name", "arguments"}
    forbidden_tools: list[dict[str, Any]]
    must_contain: list[str]  # all of them
    must_not_contain: list[str]
    failure_layer: str
    failed_turn: int
    agent: str
    behaviours: list[str]
    slices: list[str]
    suite: str
    group: str
    root_cause: str
    fixed_by: str
    reason: str  # a free comment
    labels: dict[str, Any]  # answers to questions that casemill has no field for
    unlinked: list[str]  # surrogates given without the raw incident at hand, so they match nothing in it


class Reject(TypedDict):
    file: str
    line: int | None
    stage: str
    reason: str  # never quotes the record


class Bundle(NamedTuple):
    """What is scrubbed together. Without an incident, the annotations name one that is not in the inbox."""

    incident: Incident | None
    annotations: list[Annotation]
