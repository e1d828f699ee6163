"""A promptfoo config. Its own assertions serve where they can, and casemill's grading for the rest."""

import re
from typing import Any

from casemill.evaluate.wire import wire_tools
from casemill.export.bundle import Bundle, Json, prompt, stated
from casemill.grading.legacy import judge_messages
from casemill.grading.legacy_template import fields, render
from casemill.store.canonical import to_json
from casemill.store.documents import to_yaml
from casemill_schemas.case import Tool
from casemill_schemas.legacy_criteria import ChoiceJudge

# promptfoo renders these as a template, or loads a file or package that they name.
_ACTIVE = re.compile(r"\{[{%#]|#\}|^file://|^package:")
# promptfoo neither renders nor expands a list of objects, but it does turn a `file://` text in one into a path.
_PROMPT = "{{ verbatim[0].json if verbatim else messages | dump }}"
_STRING_CHECKS = {"eq": "equals", "ne": "not-equals", "like": "contains", "ilike": "icontains"}
_LOOSE_TEXT = "Text criteria ignore case only, not width forms, digit grouping or word boundaries"
_JUDGED = "Judges are `llm-rubric` assertions, with promptfoo's own prompt and grader"
_DELEGATED = "Some criteria have no assertion, so `checks.cjs` has casemill grade them"
_ONE_ANSWER = (
    "promptfoo answers no tool calls and sends no follow-ups. A task of several steps passes only if the provider "
    "returns the agent's whole work, as a list of OpenAI chat messages"
)


def write(bundle: Bundle) -> str:
    bundle.write_lines("tests.jsonl", (_test(bundle, case) for case in bundle.cases()))
    config = {"description": bundle.name, "prompts": [_PROMPT], "providers": ["echo"]}
    text = to_yaml(config | {"tests": "file://tests.jsonl", "metadata": stated(bundle.stamp)})
    (bundle.folder / "promptfooconfig.yaml").write_text(text, "utf-8")
    bundle.add_file("checks.cjs", "promptfoo_checks.cjs")
    bundle.add_grading()
    return (
        "Run `promptfoo eval -r PROVIDER` in this folder. Without `-r` it runs offline, with the `echo` provider.\n\n"
        "Criteria that call casemill's grading use the Python that made this export. "
        "On another machine, set `PROMPTFOO_PYTHON` to one that has casemill."
    )


def _test(bundle: Bundle, case: Json) -> Json:
    limits = {_ONE_ANSWER} if case["available_tools"] or case["follow_ups"] else set()
    assertions: list[Json] = []
    delegated: Json = {"success_criteria": [], "forbidden": []}
    for section in delegated:
        for criterion in case[section]:
            # In a task the output may be calls or messages, and an assertion would read their JSON as the reply.
            native = _assertion(criterion) if criterion["type"] == "judge" or case["kind"] == "text" else None
            if native is None:
                delegated[section].append(criterion)
                continue
            limits |= {"text": {_LOOSE_TEXT}, "judge": {_JUDGED}}.get(criterion["type"], set())
            assertions.append(_negated(native) if section == "forbidden" else native)
    if any(delegated.values()) or not assertions:
        limits.add(_DELEGATED)
        assertions.append(_script("casemill", stated(case | delegated)))
    bundle.limits.update(limits)
    labels = {name: case[name] for name in ("case_id", "kind", "suite", "split", "risk", "slices", "group_id")}
    tools = wire_tools(Tool.model_validate(tool) for tool in case["available_tools"])
    messages = prompt(case)
    names_a_file = '"file://' in to_json(messages)
    return {
        "description": _inert(case["case_id"]),
        "vars": {"verbatim": [{"json": to_json(messages)}]} if names_a_file else {"messages": messages},
        "assert": assertions,
        "metadata": _inert(stated(labels | bundle.stamp)),
    } | ({"options": {"tools": _inert(tools)}} if tools else {})


def _assertion(criterion: Json) -> Json | None:
    match criterion:
        case {"type": "legacy", "grader": "Match", "ideal": [ideal]} if ideal:
            return _native("starts-with", ideal)
        case {"type": "legacy", "grader": "Includes", "ideal": ideals} if all(ideals):
            return _native("icontains-any" if criterion.get("ignore_case") else "contains-any", ideals)
        case {"type": "legacy", "grader": "Match" | "Includes" | "FuzzyMatch" | "JsonMatch" | "JsonValidator"}:
            return _script("legacy", criterion)
        case {"type": "legacy", "grader": "string_check", "ideal": [ideal]} if ideal and not fields(ideal):
            check = _STRING_CHECKS[criterion.get("operation", "eq")]
            return None if "input" in criterion else _native(check, render(ideal, {}))
        case {"type": "text", "contains": texts} if criterion.get("scope") != "conversation":
            return _native("icontains-any", texts)
        case {"type": "reply"}:
            return _native("regex", r"\S")
        case {"type": "judge", "classify": classify}:
            judge = ChoiceJudge.model_validate(classify)
            asked = "\n\n".join(message["content"] for message in judge_messages(judge, "(the output)"))
            passing = " or ".join(judge.passing) if judge.choices else f"at least {judge.threshold}"
            return _native("llm-rubric", f"The answer to the following is {passing}.\n\n{asked}")
        case {"type": "judge"}:
            return _native(
                "llm-rubric", "\n".join(filter(None, [criterion.get("rubric"), *criterion.get("claims", ())]))
            )
    return None


def _native(kind: str, value: Any) -> Json:
    return {"type": kind, "value": _inert(value)}


def _script(function: str, data: Json) -> Json:
    """The data is JSON text, in which promptfoo looks for no file to load."""
    return {"type": "javascript", "value": f"file://checks.cjs:{function}", "config": {"json": to_json(data)}}


def _negated(assertion: Json) -> Json:
    kind = assertion["type"]
    return assertion | {"type": kind.removeprefix("not-") if kind.startswith("not-") else f"not-{kind}"}


def _inert(value: Any) -> Any:
    """Texts that promptfoo would act on become template literals, which render as the text itself."""
    if isinstance(value, dict):
        return {key: _inert(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_inert(each) for each in value]
    if isinstance(value, str) and _ACTIVE.search(value):
        return '{{ "' + value.replace("\\", "\\\\").replace('"', '\\"') + '" }}'
    return value
