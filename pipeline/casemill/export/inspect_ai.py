"""An Inspect task whose tools and scorer are casemill's own."""

from casemill.export.bundle import Bundle, Json, answers, criteria, prompt, stated
from casemill.grading.trace import parse_object

_EXAMPLE_ROLES = {"example_user": "user", "example_assistant": "assistant"}


def write(bundle: Bundle) -> str:
    bundle.write_lines("dataset.jsonl", (_sample(bundle, case) for case in bundle.cases()))
    bundle.add_file("task.py", "inspect_task.py.template")
    bundle.add_grading()
    return (
        "Run `inspect eval task.py --model PROVIDER/MODEL` in this folder. Judge criteria go to the model role "
        "`grader` (`--model-role grader=...`), or else to the same model.\n\n"
        "The task calls casemill's mock tools and grading. On another machine, install casemill beside Inspect."
    )


def _sample(bundle: Bundle, case: Json) -> Json:
    messages = prompt(case)
    if any("name" in message or message["role"] == "developer" for message in messages):
        bundle.limits["Messages have no `name` and no developer role; examples become user and assistant turns"] += 1
    if any(criterion["type"] == "opaque" for criterion in criteria(case)):
        bundle.limits["An old grader that was not carried over never passes"] += 1
    tools = {call["id"]: call["function"]["name"] for message in messages for call in message.get("tool_calls", ())}
    return {
        "id": case["case_id"],
        "input": [_message(message, tools) for message in messages],
        "target": answers(case) or "",
        "metadata": stated(case | bundle.stamp),
    }


def _message(message: Json, tools: dict[str, str]) -> Json:
    role = _EXAMPLE_ROLES.get(message.get("name", "")) or message["role"].replace("developer", "system")
    calls = [
        {"id": call["id"], "function": tools[call["id"]], "arguments": parse_object(call["function"]["arguments"])}
        for call in message.get("tool_calls", ())
    ]
    answered = (
        {"tool_call_id": message["tool_call_id"], "function": tools[message["tool_call_id"]]} if role == "tool" else {}
    )
    return {"role": role, "content": message["content"] or ""} | stated({"tool_calls": calls}) | answered
