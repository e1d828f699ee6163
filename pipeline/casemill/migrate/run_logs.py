"""The logs that `oaieval` wrote, as recordings to replay."""

from collections import defaultdict
from pathlib import Path

from casemill.migrate.lines import read_values
from casemill.migrate.old_eval import Json, OldEval, Recording


def attach(path: Path, evals: list[OldEval]) -> bool:
    """Whether the file is a run log. Its recordings go to the eval that it names, if that is here."""
    records = (record for _, record in read_values(path) if isinstance(record, dict))
    spec = next(records, {}).get("spec")
    if not isinstance(spec, dict):
        return False
    events: defaultdict[int, defaultdict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        row = str(record.get("sample_id")).rpartition(".")[2]
        if row.isdecimal() and isinstance(record.get("data"), dict):
            events[int(row)][str(record.get("type"))].append(record["data"])
    run = str(spec.get("run_id") or path.stem)
    for old in evals:
        if spec.get("eval_name") in (old.name, *old.aliases):
            old.recordings += filter(None, (_recording(row, run, events[row]) for row in sorted(events)))
    return True


def _recording(row: int, run: str, events: defaultdict[str, list[Json]]) -> Recording | None:
    sampled = [event.get("sampled") for event in events["sampling"] or events["match"]]
    texts = [each[0] if isinstance(each, list) and each else each for each in sampled]
    if not texts or not all(isinstance(text, str) for text in texts):
        return None
    output = [{"role": "assistant", "content": texts[0]}]
    if events["match"]:
        return Recording(row, run, output, bool(events["match"][0].get("correct")), {})
    choice = next((event["choice"] for event in events["metrics"] if "choice" in event), None)
    return None if choice is None else Recording(row, run, output, None, {}, (str(texts[-1]), str(choice)))
