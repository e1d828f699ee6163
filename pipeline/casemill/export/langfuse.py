"""A Langfuse dataset, as the arguments of the client's `create_dataset` and `create_dataset_item`."""

from casemill.export.bundle import Bundle, Json, answers, stated
from casemill.store.canonical import fingerprint
from casemill.store.files import write_json

_LONGEST_ID = 255
_INPUT = ("messages", "follow_ups", "available_tools", "seed_data")


def write(bundle: Bundle) -> str:
    bundle.write_lines("items.jsonl", (_item(bundle, case) for case in bundle.cases()))
    write_json(bundle.folder / "dataset.json", {"name": bundle.name, "metadata": bundle.stamp})
    bundle.add_file("upload.py", "langfuse_upload.py.template")
    bundle.limits["A Langfuse dataset has no graders, so the criteria are only metadata"] = bundle.count
    return (
        "Set `LANGFUSE_PUBLIC_KEY`, `LANGFUSE_SECRET_KEY` and `LANGFUSE_BASE_URL`, then run `python upload.py`. "
        "Running it again updates the same items."
    )


def _item(bundle: Bundle, case: Json) -> Json:
    if case["fixtures"] or case["faults"]:
        bundle.limits["Nothing answers tool calls, so fixtures and faults are only metadata"] += 1
    # Items upsert by an id that is unique across the whole project.
    item_id = f"{bundle.name}-{case['case_id']}"
    return {
        "dataset_name": bundle.name,
        "id": item_id if len(item_id) <= _LONGEST_ID else fingerprint(item_id),
        "input": stated({name: case[name] for name in _INPUT}),
        "expected_output": stated({"answers": answers(case)} | case["expected"]),
        "metadata": stated({name: value for name, value in case.items() if name not in _INPUT} | bundle.stamp),
    }
