"""What surrounds the agent in a trial: its prompt, its tools, and what answers them."""

import inspect
from pathlib import Path

from casemill.evaluate.turn import Conversation
from casemill.evaluate.user_code import load_module, locate, source_digest
from casemill.grading.json_schema import UnusableSchema, schema_problems
from casemill.grading.world import World
from casemill.store.canonical import fingerprint
from casemill.store.documents import load, read_documents
from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case, Fixture, Tool
from casemill_schemas.runs import ExtraFixtures, RunOptions


class Setting:
    def __init__(self, workspace: Workspace, options: RunOptions) -> None:
        self._options = options
        self.known_tools = workspace.tools
        self._defaults = {
            name: each.default for name, each in workspace.tools.tools.items() if each.default is not None
        }
        self._tools = _read_tools(options.tools, workspace.root) if options.tools else None
        self._fixtures = _read_fixtures(options.fixtures, workspace.root) if options.fixtures else {}
        self._sandbox_module = load_module(options.sandbox, workspace.root) if options.sandbox else None
        self._sandbox = dict(inspect.getmembers(self._sandbox_module, inspect.isfunction))

    @property
    def tools_digest(self) -> str | None:
        return None if self._tools is None else fingerprint({k: v.model_dump() for k, v in self._tools.items()})[:12]

    @property
    def mocks_digest(self) -> str:
        fixtures = {name: [each.model_dump() for each in listed] for name, listed in self._fixtures.items()}
        return fingerprint([self._defaults, fixtures, source_digest(self._sandbox_module)])[:12]

    def begin(self, case: Case, repeat: int) -> Conversation:
        if extra := self._fixtures.get(case.case_id):
            case = case.model_copy(update={"fixtures": [*case.fixtures, *extra]})
        world = World(case, self._defaults, self._tools_for(case), self._sandbox)
        messages, has_prompt = list(case.messages), _has_recorded_prompt(case)
        if self._options.system_prompt is not None:
            messages[:has_prompt], has_prompt = [{"role": "system", "content": self._options.system_prompt}], True
        now = str(case.seed_data.get("now") or self._options.now or "") or None
        return Conversation(case.case_id, repeat, world, messages, has_prompt, now, self._options.max_steps)

    def _tools_for(self, case: Case) -> list[Tool]:
        """An incident's tools were those of the old agent. An author's choice of tools is part of the task."""
        if self._tools is None:
            return case.available_tools
        if case.source == "incident":
            return list(self._tools.values())
        return [self._tools.get(tool.name, tool) for tool in case.available_tools]


def _has_recorded_prompt(case: Case) -> bool:
    """In an authored or migrated case, a system message is part of the task, and often the question itself."""
    return case.source == "incident" and len(case.messages) > 1 and case.messages[0]["role"] in ("system", "developer")


def _read_tools(name: str, root: Path) -> dict[str, Tool]:
    """A list of definitions in the shape of OpenAI, Anthropic or MCP, as JSON or YAML."""
    listed = next((document.value for document in read_documents(locate(name, root), name)), None)
    listed = listed.get("tools") if isinstance(listed, dict) else listed
    if not isinstance(listed, list):
        raise CasemillError(f"{name} must hold a list of tool definitions.")
    tools = {}
    for number, entry in enumerate(listed, 1):
        fields = entry.get("function", entry) if isinstance(entry, dict) else None
        if not isinstance(fields, dict) or not fields.get("name"):
            raise CasemillError(f"{name}: tool {number} has no name.")
        schema = fields.get("parameters") or fields.get("input_schema") or fields.get("inputSchema") or {}
        try:
            schema_problems({"type": "object", "properties": {"arguments": schema}}, {})
        except UnusableSchema as error:
            raise CasemillError(f"{name}: the parameters of {fields['name']} are no JSON Schema: {error}.") from None
        tool = Tool(name=str(fields["name"]), description=str(fields.get("description") or ""), parameters=schema)
        tools[tool.name] = tool
    return tools


def _read_fixtures(name: str, root: Path) -> dict[str, list[Fixture]]:
    """A draft whose result is not filled in answers nothing."""
    by_case = load(locate(name, root), ExtraFixtures, name).root
    return {case_id: [each for each in listed if each.returns is not None] for case_id, listed in by_case.items()}
