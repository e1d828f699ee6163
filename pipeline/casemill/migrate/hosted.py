"""Saved hosted evals, as old evals."""

from dataclasses import dataclass
from typing import Any

from casemill.grading.legacy_template import as_text, fields, look_up, render
from casemill.migrate.hosted_files import Export, inside, listed
from casemill.migrate.hosted_graders import criteria_for, message_text, resolved
from casemill.migrate.hosted_groups import Group, grades_of, groups, item_of, row_key
from casemill.migrate.old_eval import Json, OldEval, Recording, Refused, Shaped
from casemill.migrate.shapes import opaque, tool_definitions
from casemill.store.canonical import to_json

_INPUT_KEYS = ("input", "messages", "prompt", "question", "query", "request", "user_input", "user_message", "text")
_IDEAL_KEYS = ("ideal", "expected", "expected_answer", "expected_output", "reference", "reference_answer", "answer")
_LOGGED = "it was drawn from production logs; move the export out of data/legacy and run `casemill migrate` on it"


def hosted_evals(export: Export) -> list[OldEval]:
    return [_old_eval(group, export) for group in groups(export)]


def _old_eval(group: Group, export: Export) -> OldEval:
    name = " ".join(str(group.definition.get("name") or "").split() or group.eval_id.split() or ["hosted"])
    old = OldEval(name, "hosted", group.path, aliases=[group.eval_id] if name != group.eval_id else [])
    old.logged_rows = export.moved.get(group.eval_id, (None, 0))[1]
    old.graded_in = {item.path for item in group.items}
    old.notes += _signs_of_truncation(group, export)
    sources = [inside(run.sample, "data_source") for run in reversed(group.runs.values())]
    old.tools = next(
        filter(None, (tool_definitions(inside(each, "sampling_params").get("tools")) for each in sources)), []
    )
    readers = [grader.get("type") for grader in group.graders if "output_tools" in to_json(grader)]
    old.has_tools, old.checks_tools = bool(old.tools or readers), "string_check" in readers
    shape = old.shape = _Shape(group, next(filter(None, (inside(each, "input_messages") for each in sources)), {}), {})
    names = [str(grader.get("name")) for grader in group.graders]
    numbers: dict[str, int] = {}
    for entry in group.entries:
        row = numbers.setdefault(row_key(entry.sample), len(numbers))
        if row == len(old.rows):
            old.rows.append(entry._replace(sample=item_of(entry.sample)))
        if prompt := recorded_prompt(entry.sample):
            shape.recorded_prompts[row] = prompt
        old.recordings += filter(None, [_recording(row, entry.sample, names)])
    return old


def recorded_prompt(entry: Json) -> list[Json]:
    return listed(inside(entry, "sample").get("input") or inside(entry, "sample").get("trajectory"))


def recorded_output(entry: Json) -> list[Json]:
    sample = inside(entry, "sample")
    if isinstance(sample.get("output_text"), str):
        return [{"role": "assistant", "content": sample["output_text"], "tool_calls": sample.get("output_tools")}]
    return listed(sample.get("output") or sample.get("outputs"))


@dataclass
class _Shape:
    group: Group
    template: Json  # the `input_messages` of the latest run that has them
    recorded_prompts: dict[int, list[Json]]

    def __call__(self, old: OldEval, item: Json, row: int) -> Shaped:
        if row_key({"item": item}) in self.group.logged:
            raise Refused(_LOGGED)
        graders = [each for each in self.group.graders if not (old.plan and each.get("name") in old.plan.drop)]
        criteria = [criterion for grader in graders for criterion in criteria_for(old, grader, item)]
        references = [text for each in criteria if each["type"] == "legacy" for text in each["ideal"]]
        ideals = [item[key] for key in _IDEAL_KEYS if isinstance(item.get(key), str)]
        ideals += [render(reference, {}) for reference in references if not fields(reference)]
        ungraded = None
        if all(criterion["type"] == "opaque" for criterion in criteria):
            ungraded = "none of its graders could be carried" if graders else "the export holds no grader definitions"
        return Shaped(self._input(item, row), list(dict.fromkeys(ideals)), criteria or [opaque("unknown")], ungraded)

    def _input(self, item: Json, row: int) -> Any:
        if template := listed(self.template.get("template")):
            messages = map(_message, template)
            return [each | {"content": render(resolved(each["content"], item), {})} for each in messages]
        try:
            found = look_up({"item": item}, self.template["item_reference"])
        except (LookupError, TypeError):
            found = self.recorded_prompts.get(row) or next((item[key] for key in _INPUT_KEYS if key in item), None)
        if found is None:
            # What no grader reads is what the model was shown.
            graded = to_json(self.group.graders)
            unread = [text for key, text in item.items() if isinstance(text, str) and f"item.{key}" not in graded]
            found = unread[0] if len(unread) == 1 else None
        return list(map(_message, listed(found))) if isinstance(found, list) else found


def _message(message: Json) -> Json:
    kept = {key: str(message[key]) for key in ("name", "tool_call_id") if message.get(key)}
    calls = [_call(call) for call in listed(message.get("tool_calls"))]
    said = {"role": message.get("role", "user"), "content": message_text(message.get("content"))}
    return said | kept | ({"tool_calls": calls} if calls else {})


def _call(call: Json) -> Json:
    function = inside(call, "function") or call
    named = {"name": str(function.get("name")), "arguments": as_text(function.get("arguments") or {})}
    return {"id": str(call.get("id")), "type": "function", "function": named}


def _recording(row: int, entry: Json, names: list[str]) -> Recording | None:
    grades = grades_of(entry, names)
    if not grades or not (output := recorded_output(entry)) or inside(entry, "sample", "error").get("message"):
        return None
    try:
        messages = [_message({"role": "assistant"} | message) for message in output]
    except Refused:
        return None
    return Recording(row, str(entry.get("run_id")), messages, all(grades.values()), grades)


def _signs_of_truncation(group: Group, export: Export) -> list[str]:
    notes = []
    for run_id, run in group.runs.items():
        saved = sum(item.sample.get("run_id") == run_id for item in group.items)
        total = inside(run.sample, "result_counts").get("total")
        if isinstance(total, int) and saved < total and not export.moved.get(group.eval_id):
            notes.append(f"the export is incomplete: run {run_id} had {total} output items, and {saved} were saved")
    cut = {str(item.sample.get("run_id")) for item in group.items} & export.last_pages.keys()
    return notes or [
        f"the export is incomplete: the last page of run {run_id} was not saved"
        for run_id in sorted(cut)
        if not export.last_pages[run_id]
    ]
