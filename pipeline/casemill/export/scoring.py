"""What exports call to grade an answer as `casemill run` would. As a program, it serves promptfoo."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from casemill.evaluate.scoring import Ending, ending
from casemill.evaluate.turn import Conversation
from casemill.grading.grade import Judge, grade
from casemill.grading.tool_kinds import is_handoff
from casemill.grading.trace import Trace, parse_object
from casemill.grading.world import World
from casemill.store.canonical import to_json
from casemill_schemas.case import ROLES, Case
from casemill_schemas.tools import Tools


class Trial:
    """A case's mock tools and criteria, for answers that another harness fetches."""

    def __init__(self, fields: Mapping[str, Any], manifest: Mapping[str, Any]) -> None:
        self.case = Case.model_validate({name: fields[name] for name in Case.model_fields if name in fields})
        self._tools = Tools(tools=manifest.get("tools", {}))
        defaults = {name: facts.default for name, facts in self._tools.tools.items() if facts.default is not None}
        world = World(self.case, defaults)
        self._conversation = Conversation(
            self.case.case_id, 0, world, list(self.case.messages), False, None, sys.maxsize
        )

    def answer(self, text: str, calls: Sequence[tuple[str, Any]] = ()) -> list[str]:
        """Records one answer of the model, and returns the result of each of its calls."""
        requests = [
            self._conversation.request(name, arguments if isinstance(arguments, str) else to_json(arguments), position)
            for position, (name, arguments) in enumerate(calls)
        ]
        message = {"role": "assistant", "content": text, "tool_calls": requests}
        return [result.content for result in self._conversation.step(message)]

    def hear(self, text: str) -> None:
        self._conversation.hear(text)

    def trace(self, tokens: int | None = None) -> Trace:
        messages, start = self._conversation.messages, self._conversation.start
        handed_over = any(is_handoff(call.name) and not call.failed for call in Trace(messages, start).own_calls)
        return Trace(messages, start, self._conversation.world.state, tokens, "handoff" if handed_over else "completed")

    def end(self, trace: Trace, judge: Judge | None = None) -> Ending:
        return ending(grade(self.case, trace, judge), trace, self._conversation, self._tools)


def _answers(output: Any, case: Case) -> list[dict[str, Any]]:
    """A promptfoo provider returns text or, in a task, tool calls, one message, or all the messages of its work."""
    text = output if isinstance(output, str) else to_json(output)
    listed = (parse_object(f'{{"output": {text}}}') or {}).get("output")
    listed = listed if isinstance(listed, list) else [listed]
    if case.kind == "task" and listed and all(isinstance(each, dict) for each in listed):
        if all(isinstance(each.get("function"), dict) for each in listed):
            return [{"role": "assistant", "tool_calls": listed}]
        if all(each.get("role") in ROLES or "tool_calls" in each for each in listed):
            answers = [{"role": "assistant"} | each for each in listed if each.get("role", "assistant") == "assistant"]
            repeats_context = listed[0].get("role") in ("system", "developer", "user")
            return answers[repeats_context * sum(each["role"] == "assistant" for each in case.messages) :]
    return [{"role": "assistant", "content": text}]


def main() -> None:
    request = orjson.loads(sys.stdin.buffer.read())
    trial = Trial(request["case"], request["manifest"])
    # Results come from the case's own fixtures, so that an agent cannot vouch for its calls.
    for message in _answers(request["output"], trial.case):
        trial.answer(
            str(message.get("content") or ""), [(call.name, call.arguments) for call in Trace([message]).calls]
        )
    end = trial.end(trial.trace())
    reason = f"could not run: {end.reason}" if end.outcome == "could_not_run" else end.reason or "all criteria hold"
    passed = end.outcome == "pass"
    sys.stdout.buffer.write(orjson.dumps({"pass": passed, "score": int(passed), "reason": reason}))


if __name__ == "__main__":
    main()
