"""Rows of the stock classes that are not plain `input` and `ideal`, and of custom classes."""

from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import Any

from casemill.migrate.old_eval import Json, OldEval, Refused, Shaped
from casemill_schemas.case import ROLES

CUSTOM_CLASS = "custom class: its grader is Python code, which casemill never runs"
_TOOL_KEYS = {"name": str, "description": str, "parameters": dict}
_SHUFFLE_SEED = 20220722
# Question, options and the right option's index: hellaswag, hendrycks_test, and upstream's own names.
_CHOICE_KEYS = (("ctx", "endings", "label"), ("question", "choices", "answer"), ("question", "answers", "label"))


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(message, dict) and message.get("role") in ROLES and isinstance(message.get("content"), str)
        for message in value
    )


def opaque(grader: str, source: str = "", name: str | None = None) -> Json:
    given = {"source": source, "name": name}
    return {"type": "opaque", "grader": grader, "fidelity": "not_carried"} | {k: v for k, v in given.items() if v}


def tool_definitions(tools: Any) -> list[Json]:
    """The function tools among these, whether in Chat Completions or in Responses shape."""
    functions = (
        [tool.get("function") or tool for tool in tools if isinstance(tool, dict)] if isinstance(tools, list) else []
    )
    return [
        {key: value for key, kind in _TOOL_KEYS.items() if isinstance(value := function.get(key), kind) and value}
        for function in functions
        if isinstance(function, dict) and isinstance(function.get("name"), str) and function["name"]
    ]


def plain(old: OldEval, sample: Json, row: int) -> Shaped:
    return Shaped(sample.get("input"), sample.get("ideal"))


def custom(old: OldEval, sample: Json, row: int) -> Shaped:
    return Shaped(sample.get("input"), sample.get("ideal"), [opaque(old.kind)], CUSTOM_CLASS)


def attach_solver_task(old: OldEval, args: Json, description_file: Path | None) -> None:
    description = str(args.get("task_description", ""))
    if description_file and description_file.is_file():
        description = description_file.read_text("utf-8-sig", errors="replace")
    elif description.endswith(".txt"):
        raise Refused(f"missing data: the task description {description} is not in the registry")

    def shape(old: OldEval, sample: Json, row: int) -> Shaped:
        ideal = sample.get("ideal")
        first = ideal[0] if isinstance(ideal, list) and ideal else ideal
        if not isinstance(first, str) or not is_chat(sample.get("input")):
            raise Refused("it needs a list of messages as `input` and a text as `ideal`")
        messages = [{"role": "system", "content": description}, *sample["input"]]
        return Shaped(messages, list(dict.fromkeys([first, first.capitalize()])))

    old.grader, old.shape = "Match", shape
    if args.get("n_samples"):
        old.notes.append(f"the old eval drew {args['n_samples']} of its rows; all are carried")


def attach_multiple_choice(old: OldEval, args: Json) -> None:
    def shape(old: OldEval, sample: Json, row: int) -> Shaped:
        keys = next((keys for keys in _CHOICE_KEYS if sample.keys() >= set(keys)), ())
        question, options, label = [sample[key] for key in keys] or ("", None, "")
        if not isinstance(options, list) or str(label) not in map(str, range(len(options[:26]))):
            raise Refused("it needs `question`, `choices` and the index `answer`, or `ctx`, `endings` and `label`")
        order = list(range(len(options[:26])))
        Random(f"{'.'.join(old.name.split('.')[:2])}.{row}:{_SHUFFLE_SEED}".encode()).shuffle(order)
        listed = "\n".join(f"{letter}) {options[index]}" for letter, index in zip(ascii_uppercase, order, strict=False))
        request = "Please answer with the letter of the correct answer."
        prompt = f"{args.get('instructions') or ''}\n{request}\n\n{question}\n{listed}"
        return Shaped(prompt, ascii_uppercase[order.index(int(label))])

    old.grader, old.shape = "Match", shape
