"""Rows of hosted evals that were drawn from production logs. They are raw, so they go through the inbox."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from casemill.migrate.hosted import recorded_output, recorded_prompt
from casemill.migrate.hosted_files import MOVED, Export, inside, listed
from casemill.migrate.hosted_groups import Group, grades_of, groups, item_of, row_key, source_of
from casemill.migrate.old_eval import Json
from casemill.store.canonical import to_json


class Parted(NamedTuple):
    incidents: list[Json]
    remains: dict[Path, list[Json]]  # for each file that held such rows, its other objects


def part_logs(export: Export) -> Parted:
    incidents: list[Json] = []
    objects: defaultdict[Path, list[Json]] = defaultdict(list)
    tainted: set[Path] = set()
    for group in groups(export):
        logged = [entry for entry in group.entries if row_key(entry.sample) in group.logged]
        # The last copy of a row is the one with grades.
        found = {row_key(entry.sample): entry.sample for entry in logged}
        incidents += (_incident(group, key, entry) for key, entry in found.items())
        tainted.update(entry.path for entry in logged)
        owner = {"eval_id": group.eval_id}
        objects[group.path] += [group.definition] if group.definition else []
        for run in group.runs.values():
            objects[run.path].append(_without_logs(run.sample, group) | owner)
        for row in (*group.uploads, *group.items):
            objects[row.path] += [] if row_key(row.sample) in group.logged else [row.sample | owner]
        if logged:
            objects[logged[0].path].append({"object": MOVED, "rows": len(found)} | owner)
    return Parted(incidents, {path: objects[path] for path in tainted})


def _without_logs(run: Json, group: Group) -> Json:
    source = source_of(run)
    content = [entry for entry in listed(source.get("content")) if row_key(entry) not in group.logged]
    return run | {
        "data_source": run["data_source"] | {"source": source | ({"content": content} if "content" in source else {})}
    }


def _incident(group: Group, key: str, entry: Json) -> Json:
    item = dict(item_of(entry))
    asked = item.pop("input", None) or item.pop("messages", None) or recorded_prompt(entry) or to_json(item)
    answered = item.pop("output", None) or recorded_output(entry)
    grades = grades_of(entry, [str(grader.get("name")) for grader in group.graders])
    run = group.runs.get(str(entry.get("run_id")))
    created = item.get("created_at") or item.get("created")
    incident = {
        "id": f"{group.eval_id}-{key[:12]}",
        "time": datetime.fromtimestamp(created, UTC).isoformat()
        if isinstance(created, int) and 0 < created < 2**32
        else None,
        "messages": _as_messages(asked, "user") + _as_messages(answered, "assistant"),
        "tools": item.pop("tools", None) or (run and inside(run.sample, "data_source", "sampling_params").get("tools")),
        "feedback": [{"name": name, "value": passed, "source": "old eval"} for name, passed in grades.items()],
        "metadata": item | {"eval": group.definition.get("name") or group.eval_id},
    }
    return {name: value for name, value in incident.items() if value}


def _as_messages(value: object, role: str) -> list[Json]:
    if isinstance(value, list) and len(listed(value)) == len(value):
        return listed(value)
    return [{"role": role, "content": value if isinstance(value, str) else to_json(value)}]
