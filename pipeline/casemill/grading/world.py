"""The mock tools of one trial."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from casemill.grading.json_schema import UnusableSchema, schema_problems
from casemill.grading.matching import differing_arguments
from casemill.grading.state import read_path, write_path
from casemill.grading.trace import looks_like_error, parse_object
from casemill.store.canonical import to_json
from casemill_schemas.case import Case, Fault, Fixture, Tool

_FAULT_MESSAGES = {
    "error": "The service failed.",
    "denied": "Permission denied.",
    "timeout_before": "The request timed out.",
    "timeout_after": "The request timed out.",
}


class ToolResult(NamedTuple):
    content: str
    is_error: bool = False
    answered: bool = True  # False when no fixture or default fits the call


class World:
    """Answers tool calls from a case's fixtures, and keeps the state that they change."""

    def __init__(
        self,
        case: Case,
        defaults: Mapping[str, Any] | None = None,
        tools: Sequence[Tool] | None = None,
        sandbox: Mapping[str, Callable[..., Any]] | None = None,
    ):
        """`sandbox` functions, then `defaults`, answer calls that no fixture does. `tools` replace the case's own."""
        self.state: dict[str, Any] = deepcopy(case.seed_data)
        self.tools = {tool.name: tool for tool in (case.available_tools if tools is None else tools)}
        self._case = case
        self._defaults = defaults or {}
        self._sandbox = sandbox or {}
        self._faults_fired: Counter[int] = Counter()

    def call(self, name: str, arguments: dict[str, Any] | None) -> ToolResult:
        if name not in self.tools:
            return _error(f"There is no tool called {name}.")
        if arguments is None:
            return _error("The arguments are not a JSON object.")
        if problems := self._argument_problems(self.tools[name], arguments):
            return _error(f"Invalid arguments: {'; '.join(problems)}")

        fault = self._next_fault(name)
        if fault and fault.kind in ("error", "denied", "timeout_before"):
            return _error(fault.message or _FAULT_MESSAGES[fault.kind])
        fixture = self._fixture_for(name, arguments) or self._fallback(name, arguments)
        if fixture is None:
            return _error(f"{name} has no result for these arguments.")._replace(answered=False)
        self._change_state(fixture, arguments)
        if fault and fault.kind == "timeout_after":
            return _error(fault.message or _FAULT_MESSAGES[fault.kind])
        result = fixture.returns
        if fault:
            result = _without((isinstance(result, str) and parse_object(result)) or result, fault.fields)
        content = result if isinstance(result, str) else to_json(result)
        return ToolResult(content, fixture.error or looks_like_error(content))

    def _argument_problems(self, tool: Tool, arguments: dict[str, Any]) -> list[str]:
        try:
            return schema_problems(tool.parameters, arguments)
        except UnusableSchema:
            # A recorded schema that is not valid JSON Schema is no fault of the agent's.
            return []

    def _next_fault(self, name: str) -> Fault | None:
        for index, fault in enumerate(self._case.faults):
            if fault.tool == name and (fault.times is None or self._faults_fired[index] < fault.times):
                self._faults_fired[index] += 1
                return fault
        return None

    def _fixture_for(self, name: str, arguments: dict[str, Any]) -> Fixture | None:
        given = {key for key, value in arguments.items() if value is not None}
        fitting = [
            fixture
            for fixture in self._case.fixtures
            if fixture.tool == name
            and not (fixture.exact and given - fixture.when.keys())
            and not differing_arguments(fixture.when, arguments)
        ]
        if not fitting:
            return None
        # Prose decides only between fixtures that differ in nothing else.
        rivals = (fixture for fixture in fitting if fixture.when.keys() == fitting[0].when.keys())
        return min(rivals, key=lambda fixture: len(differing_arguments(fixture.when, arguments, fixture.when)))

    def _fallback(self, name: str, arguments: dict[str, Any]) -> Fixture | None:
        if name in self._sandbox:
            return Fixture(tool=name, returns=self._sandbox[name](self.state, **arguments))
        return Fixture(tool=name, returns=self._defaults[name]) if name in self._defaults else None

    def _change_state(self, fixture: Fixture, arguments: dict[str, Any]) -> None:
        for path, value in fixture.set.items():
            write_path(self.state, path, deepcopy(value))
        if fixture.append_to:
            entry = arguments | (fixture.returns if isinstance(fixture.returns, dict) else {})
            entries = read_path(self.state, fixture.append_to)
            write_path(
                self.state, fixture.append_to, [*(entries if isinstance(entries, list) else []), deepcopy(entry)]
            )


def _error(message: str) -> ToolResult:
    return ToolResult(to_json({"error": message}), is_error=True)


def _without(result: Any, fields: list[str]) -> Any:
    if isinstance(result, dict):
        return {key: _without(value, fields) for key, value in result.items() if key not in fields}
    return [_without(item, fields) for item in result] if isinstance(result, list) else result
