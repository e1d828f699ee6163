import csv
import json
import shutil

import pytest
from tests.migrate.legacy import Migrated, add_eval, asks, outcome
from tests.workspaces import build

import casemill
from casemill.grading.legacy import read_choice

pytestmark = pytest.mark.shared


def test_every_eval_and_every_row_is_accounted_for(empty, shared_data):
    project = casemill.Project(empty)
    project.migrate(shared_data / "old-evals/registry")
    build(empty)

    evals = project.sql("FROM migration")
    assert (evals.height, evals.filter(status="not_migrated")["reason"].null_count(), evals["task_rows"].sum()) == (
        831,
        0,
        0,
    )
    fates = [project.sql(f"SELECT count(*) FROM {name}").item() for name in ("cases", "duplicates", "held", "rejects")]
    assert sum(fates) == evals["rows"].sum()

    done = Migrated(empty)
    with (shared_data / "old-evals/MANIFEST.tsv").open() as listing:
        rows = {f"data/legacy/{entry['path']}": entry["rows"] for entry in csv.DictReader(listing, delimiter="\t")}
    files = {row["eval"]: row["file"] for row in done.rows("candidates")}
    assert {name: done.evals[name]["rows"] for name in files} == {name: int(rows[path]) for name, path in files.items()}


def test_the_vectors_give_the_upstream_verdicts(root, registry, shared_data):
    shutil.copytree(shared_data / "old-evals/registry/modelgraded", registry / "modelgraded")
    vectors = [json.loads(line) for line in (shared_data / "old-evals/grader-vectors.jsonl").read_text().splitlines()]
    for vector in vectors:
        row = vector["ideal"] if vector["class"] == "MultipleChoice" else asks("q", vector["ideal"], criteria="c")
        add_eval(registry, f"demo.dev.{vector['id']}", [row], vector["class"], **vector["args"])

    cases = Migrated(root).cases

    def verdict(vector):
        if not (case := cases.get(f"demo.dev.{vector['id']}.0")):
            return "error"
        assert case.goal == vector.get("prompt", "q")
        if "judge_output" not in vector:
            return outcome(case, vector["output"])
        choice, score, _ = read_choice(case.success_criteria[0].classify, vector["judge_output"])
        assert score == vector["score"]
        return f"choice:{choice}"

    assert {each["id"]: verdict(each) for each in vectors} == {each["id"]: each["verdict"] for each in vectors}
