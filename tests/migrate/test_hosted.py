import json

import pytest
from tests.migrate.legacy import Migrated, outcome, write
from tests.workspaces import write_lines

import casemill
from casemill.grading.grade import grade
from casemill.grading.legacy import judge_messages, read_choice
from casemill.grading.scripted import play
from casemill.grading.verdict import overall

LABEL = {
    "type": "string_check",
    "name": "label",
    "input": "{{ sample.output_text }}",
    "reference": "{{item.label}}",
    "operation": "eq",
}
TEMPLATE = [
    {"role": "developer", "content": {"type": "input_text", "text": "Sort it."}},
    {"role": "user", "content": "Ticket: {{ item.ticket.text }}"},
]
ITEMS = [
    {"ticket": {"text": "屏幕 {{ x }} 坏了"}, "label": "{Hardware}"},
    {"ticket": {"text": "VPN"}, "label": "Network"},
]


def an_eval(*graders, source="custom"):
    config = {"type": source, "schema_": {"properties": {"item": {"required": ["ticket", "label"]}}}}
    return {
        "object": "eval",
        "id": "eval_1",
        "name": "tickets",
        "data_source_config": config,
        "testing_criteria": [*graders],
    }


def a_run(source=None, **more):
    data_source = {"source": source or {"type": "file_id", "id": "file-1"}, "input_messages": {"template": TEMPLATE}}
    return {"object": "eval.run", "id": "run_1", "eval_id": "eval_1", "data_source": data_source | more}


def graded(index, said, passed, item=None):
    return {
        "object": "eval.run.output_item",
        "run_id": "run_1",
        "datasource_item_id": index,
        "datasource_item": item or ITEMS[index],
        "results": [{"name": "label-0f3a", "passed": passed}],
        "sample": {"output": [{"role": "assistant", "content": said}], "error": None},
    }


def save(folder, **files):
    for name, value in files.items():
        write(folder / f"{name}.json", json.dumps(value, indent=1))
    return folder


def page(*data, more=False):
    return {"object": "list", "data": [*data], "has_more": more}


OUTPUTS = [graded(1, "network", True), graded(0, "{Hardware}", True)]


@pytest.mark.parametrize(
    "files",
    [
        {"eval": an_eval(LABEL), "runs": page(a_run()), "items": page(*OUTPUTS)},
        {
            "all": [
                an_eval(LABEL),
                a_run({"type": "file_content", "content": [{"item": each} for each in ITEMS]}),
                *OUTPUTS,
            ]
        },
        {"eval_1": {"eval": an_eval(LABEL), "rows": ITEMS, "runs": [{"run": a_run(), "output_items": OUTPUTS}]}},
    ],
)
def test_a_saved_eval_becomes_cases_and_its_grades_are_replayed(root, files):
    save(root / "data/legacy/saved", **files)

    done = Migrated(root)

    case = done.cases["tickets.0"]
    assert case.messages == [
        {"role": "developer", "content": "Sort it."},
        {"role": "user", "content": "Ticket: 屏幕 {{ x }} 坏了"},
    ]
    assert (outcome(case, "{Hardware}"), outcome(case, "{Hardware}.")) == ("pass", "fail")
    assert {"rows": 2, "exact": 2, "replayed": 2, "agreed": 1}.items() <= done.evals["tickets"].items()
    assert [(row["criterion"], row["replayed"]) for row in done.rows("replay")] == [("label", True), ("label", False)]


def test_each_criterion_is_marked_and_a_python_grader_is_never_run(root):
    code = f"open({str(root / 'ran')!r}, 'w')"
    asked = [{"role": "user", "content": "Is {{sample.output_text}} like {{item.label}}?"}]
    graders = [
        LABEL,
        LABEL | {"type": "text_similarity", "name": "close", "evaluation_metric": "rouge_l", "pass_threshold": 0.7},
        LABEL | {"type": "text_similarity", "name": "meaning", "evaluation_metric": "cosine"},
        {
            "type": "label_model",
            "name": "tone",
            "input": asked,
            "labels": ["good", "not good"],
            "passing_labels": ["good"],
        },
        {"type": "score_model", "name": "mark", "input": asked, "range": [1, 7], "pass_threshold": 5},
        {"type": "python", "name": "code", "source": code},
    ]
    save(root / "data/legacy", eval=an_eval(*graders), run=a_run())
    write_lines(root / "data/legacy/files/file-1.jsonl", [{"item": ITEMS[1]}])

    case = Migrated(root).cases["tickets.0"]

    *_, tone, mark, python = case.success_criteria
    assert [each.fidelity[0] for each in case.success_criteria] == list("eanaan")
    assert judge_messages(tone.classify, "X")[0]["content"].startswith("Is X like Network?")
    assert [read_choice(tone.classify, reply)[2] for reply in ("Hm.\nGood.", "not good")] == [True, False]
    assert [read_choice(mark.classify, reply)[2] for reply in ("2 faults.\n5", "4.5")] == [True, False]
    assert (python.source, outcome(case, "Network"), (root / "ran").exists()) == (code, "could_not_run", False)

    write(root / "data/legacy/migrate.yaml", "eval_1: {drop: [meaning, tone, mark, code]}")
    assert outcome(Migrated(root).cases["tickets.0"], "Network") == "pass"


@pytest.mark.parametrize(("reads", "held"), [("output_tools[0].function.name", 0), ("output_text", 2)])
def test_an_eval_with_tools_is_a_task_and_is_held_unless_it_checks_a_call(root, reads, held):
    tools = [{"type": "function", "name": "Network", "parameters": {"type": "object"}}, {"type": "web_search"}]
    grader = LABEL | {"input": f"{{{{ sample.{reads} }}}}"}
    save(root / "data/legacy", all=[an_eval(grader), a_run(sampling_params={"tools": tools}), *OUTPUTS])

    done = Migrated(root)

    assert len(done.held) == held
    if not held:
        case = done.cases["tickets.1"]
        assert (case.kind, outcome(case, "Network"), overall(grade(case, play(case)))) == ("task", "fail", "pass")


def test_a_dashboard_download_is_held_until_it_has_criteria_and_is_then_replayed(root):
    def row(run, said, passed):
        sample = {"trajectory": [{"role": "user", "content": "VPN?"}], "outputs": [{"content": said}]}
        return {"run_id": run, "data_source_idx": 0, "item": ITEMS[1], "sample": sample, "passes": {"Same": passed}}

    write_lines(root / "data/legacy/items.jsonl", [row("a", "Network", True), row("b", "Other", False), "stray"])
    before = Migrated(root)
    write(root / "data/legacy/migrate.yaml", 'items: {success_criteria: [{type: text, equals: "{{ label }}"}]}')
    after = Migrated(root)

    assert "no grader definitions" in before.held["items.0"]["reason"]
    assert [reject["line"] for reject in before.rejects] == [3]
    assert {"cases": 1, "replayed": 2, "agreed": 2}.items() <= after.evals["items"].items()


@pytest.mark.parametrize("run", [a_run() | {"result_counts": {"total": 9}}, a_run()])
def test_a_truncated_export_is_reported(root, tmp_path, run):
    saved = save(tmp_path / "saved", eval=an_eval(LABEL), run=run, items=page(*OUTPUTS, more=True))
    assert any("incomplete" in line for line in casemill.Project(root).migrate(saved).summary)


LOGGED = {"input": [{"role": "user", "content": "I am RAWTEXT"}], "output": [{"role": "assistant", "content": "Hi"}]}
LOG_RUN = a_run({"type": "stored_completions"})


@pytest.mark.parametrize(
    "files",
    [
        {"eval": an_eval(LABEL, source="logs"), "items": page(graded(0, "RAWTEXT", False, LOGGED))},
        {
            "all": {
                "eval": an_eval(LABEL),
                "rows": [LOGGED],
                "runs": [{"run": LOG_RUN, "output_items": [graded(0, "x", False, LOGGED)]}],
            }
        },
        {"items": [graded(0, "RAWTEXT", False, LOGGED)]},
    ],
)
def test_rows_from_production_logs_go_to_the_inbox_and_nowhere_else(root, tmp_path, files):
    saved = save(tmp_path / "saved", **files)

    migration = casemill.Project(root).migrate(saved)
    casemill.Project(root).migrate(saved)
    done = Migrated(root)

    (incidents,) = (root / "data/inbox").iterdir()
    assert json.loads(incidents.read_text())["messages"] == LOGGED["input"] + LOGGED["output"]
    assert [path for path in root.rglob("*") if path.is_file() and b"RAWTEXT" in path.read_bytes()] == [incidents]
    assert (migration.evals["status"].to_list(), done.cases, done.rejects) == (["inbox"], {}, [])


def test_a_later_download_of_a_logged_run_goes_to_the_inbox_too(root, tmp_path):
    casemill.Project(root).migrate(save(tmp_path / "first", all=[an_eval(LABEL), LOG_RUN]))
    casemill.Project(root).migrate(save(tmp_path / "later", items=[graded(0, "x", True, {"text": "RAWTEXT"})]))
    assert [path.parent.name for path in root.rglob("*.json*") if b"RAWTEXT" in path.read_bytes()] == ["inbox"]


def test_logged_rows_that_were_copied_in_by_hand_never_become_cases(root):
    save(root / "data/legacy", all=[an_eval(LABEL), LOG_RUN, *OUTPUTS])
    done = Migrated(root)
    assert (done.cases, ["production logs" in each["reason"] for each in done.rejects]) == ({}, [True, True])
