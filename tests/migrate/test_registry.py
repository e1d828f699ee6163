import gzip
import json
import subprocess
import sys

import pytest
from tests.migrate.legacy import Migrated, add_eval, asks, outcome, write
from tests.workspaces import write_lines

from casemill.grading.legacy import judge_messages
from casemill.migrate import lines
from casemill.store.cases import case_to_row
from casemill.store.errors import CasemillError


def test_an_empty_folder_gives_empty_tables_without_duckdb(root):
    program = (
        "import sys, pathlib; from casemill.stages import migrate; from casemill.store.workspace import Workspace;"
        "print(sum(migrate.run(Workspace(pathlib.Path(sys.argv[1]))).values()), 'duckdb' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, root], text=True) == "0 False\n"
    assert len(list((root / "data/build/migrate").iterdir())) == 7


@pytest.mark.parametrize("place", ["", "deep/down/mine"])
def test_a_case_keeps_its_name_row_and_grader(root, place):
    registry = root / "data/legacy" / place
    add_eval(registry, "geo.dev.v0", [asks("First?", "Oslo"), asks("Second?", ["Bern", "Berne"])], "Includes")
    write(registry / "evals/names.yaml", {"geo": {"id": "geo.dev", "description": "Capitals"}, "geo.dev": "geo.dev.v0"})
    write(registry / "eval_sets/sets.yaml", {"all": {"evals": ["ge*", "absent"]}, "other": {"evals": ["g"]}})

    done = Migrated(root)

    case = done.cases["geo.dev.v0.1"]
    assert (case.origins, case.goal, case.kind) == (["eval:geo.dev.v0#1"], "Second?", "text")
    assert case.slices == ["eval:geo.dev.v0", "eval_set:all"]
    assert [each.model_dump(exclude_defaults=True) for each in case.success_criteria] == [
        {"type": "legacy", "grader": "Includes", "ideal": ["Bern", "Berne"], "fidelity": "exact"}
    ]
    wanted = {"rows": 2, "cases": 2, "status": "migrated", "aliases": ["geo", "geo.dev"], "description": "Capitals"}
    assert list(done.evals) == ["geo.dev.v0"]
    assert wanted.items() <= done.evals["geo.dev.v0"].items()


def test_sql_spells_a_case_as_python_does(root, registry):
    text = '中文 {{ x }} "q" \\ / \x00 \x1f \u2028 😀 \\u001F'
    messages = [{"role": "system", "name": "example_user", "content": text}, {"role": "user", "content": text}]
    rows = [{"input": messages, "ideal": text}, {"input": text, "ideal": ["4", ""]}, asks("", [])]
    add_eval(registry, "odd.v0", "".join(json.dumps(row) + "\n" for row in rows).encode(), "Includes", ignore_case=True)

    done = Migrated(root)

    assert [case.messages for case in done.cases.values()] == [
        messages,
        [{"role": "system", "content": text}],
        rows[2]["input"],
    ]
    for row in done.rows("candidates"):
        assert case_to_row(done.cases[row["case_id"]]).items() <= row.items()
    assert [(row["asked"], row["turns"]) for row in done.rows("candidates")] == [(text, 1), (text, 0), ("", 1)]


def test_few_shot_rows_go_before_the_last_message(root, registry):
    shots = [{"sample": [{"role": "system", "name": "example_user", "content": word}]} for word in ("a", "b", "c")]
    write_lines(registry / "data/shots.jsonl", shots)
    rows = [{"input": [{"role": "system", "content": "s"}, {"role": "user", "content": "q"}], "ideal": "x"}]
    add_eval(
        registry,
        "few.v0",
        [*rows, asks("alone", "x"), {"input": "q", "ideal": "x"}],
        num_few_shot=2,
        few_shot_jsonl="shots.jsonl",
    )

    done = Migrated(root)

    assert [[each["content"] for each in case.messages] for case in done.cases.values()] == [
        list("sabq"),
        ["a", "b", "alone"],
    ]
    assert [reject["line"] for reject in done.rejects] == [3]


def test_a_bad_row_is_rejected_with_its_line_and_the_rest_go_on(root, registry):
    bad = {
        b'{"input": "SECRET", ': "not a JSON object",
        b'["SECRET"]': "not a JSON object",
        b'{"ideal": "SECRET"}': "no `input`",
        b'{"input": [], "ideal": "SECRET"}': "no `input`",
        b'{"input": "SECRET"}': "no `ideal`",
        b'{"input": "SECRET", "ideal": 4}': "ideal is not text",
        b'{"input": "SECRET", "ideal": ["a", 4]}': "ideal is not text",
        b'{"input": [{"role": "robot", "content": "SECRET"}], "ideal": "a"}': "role",
        b'{"input": ["SECRET"], "ideal": "a"}': "role",
        b'{"input": [{"role": "user", "content": 4}], "ideal": "a"}': "not text",
        b'{"input": "SECRET \xe9", "ideal": "a"}': "not UTF-8",
    }
    add_eval(registry, "bad.v0", b"\n".join([b" ", *bad, b'{"input": "fine", "ideal": "a"}']))

    done = Migrated(root)

    assert list(done.cases) == [f"bad.v0.{len(bad)}"]
    assert [(each["file"], each["line"]) for each in done.rejects] == [
        ("data/legacy/registry/data/bad.v0.jsonl", line) for line in range(2, len(bad) + 2)
    ]
    for reject, reason in zip(done.rejects, bad.values(), strict=True):
        assert reason in reject["reason"]
        assert "SECRET" not in reject["reason"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("block", [1, 7, 1000])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_are_the_same_however_they_are_saved_and_cut(tmp_path, monkeypatch, ending, block, encoding):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    path = write(tmp_path / "rows.jsonl", ending.join(["1", "", '"中文"', "[3]"]).encode(encoding))
    assert list(lines.read_values(path)) == [(1, 1), (3, "中文"), (4, [3])]


def test_data_may_be_compressed_a_folder_or_named_from_an_old_working_directory(root, registry):
    line = json.dumps(asks("q", "a")).encode()
    write(registry / "data/packed.jsonl.gz", gzip.compress(line))
    write(registry / "data/parts/1.jsonl", line)
    write(registry / "data/parts/2.jsonl", line)
    names = ["packed.jsonl.gz", "parts", "registry/data/parts/1.jsonl", "/home/old/registry/data/parts/2.jsonl"]
    for number, name in enumerate(names):
        add_eval(registry, f"e.v{number}", None, samples_jsonl=name)

    assert [row["cases"] for row in Migrated(root).evals.values()] == [1, 2, 1, 1]


def test_no_file_outside_the_legacy_folder_is_read(root, registry):
    outside = write(root / "data/inbox/raw.jsonl", json.dumps(asks("q", "a")))
    add_eval(registry, "absolute.v0", None, samples_jsonl=str(outside))
    add_eval(registry, "relative.v0", None, samples_jsonl="../../../inbox/raw.jsonl")
    add_eval(registry, "above.v0", None, samples_jsonl="data/inbox/raw.jsonl")
    add_eval(registry, "linked.v0", b"")
    (registry / "data/linked.v0.jsonl").unlink()
    (registry / "data/linked.v0.jsonl").symlink_to(outside)

    assert [(row["rows"], row["reason"][:12]) for row in Migrated(root).evals.values()] == [(0, "missing data")] * 4


def test_every_eval_that_is_not_migrated_says_why(root, registry):
    write(registry / "trap.py", f"open({str(root / 'ran')!r}, 'w')")
    add_eval(registry, "custom.v0", [asks("q", "a"), {"task": "t"}], "trap:Match")
    add_eval(registry, "missing.v0", None)
    add_eval(registry, "pointer.v0", b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    add_eval(registry, "judged.v0", [asks("q")], "ModelBasedClassify", modelgraded_spec="lost")
    write(registry / "evals/loop.yaml", {"loop": {"id": "loop"}})
    write(registry / "solvers/s.yaml", {"solver": {"class": "a:B"}})

    done = Migrated(root)

    assert {
        name: (row["status"], row["held"], row["rejected"], row["reason"][:11]) for name, row in done.evals.items()
    } == {
        "custom.v0": ("held", 1, 1, "custom clas"),
        "judged.v0": ("not_migrated", 0, 1, "missing jud"),
        "loop": ("not_migrated", 0, 0, "an alias of"),
        "missing.v0": ("not_migrated", 0, 0, "missing dat"),
        "pointer.v0": ("not_migrated", 0, 0, "LFS pointer"),
    }
    assert not (root / "ran").exists()


def test_two_evals_of_one_name_are_both_kept(root):
    for folder in ("a", "b"):
        add_eval(root / "data/legacy" / folder, "same.v0", [asks(folder, "x")])
    assert {name: case.goal for name, case in Migrated(root).cases.items()} == {"same.v0.0": "a", "same.v0~2.0": "b"}


def test_broken_yaml_stops_the_stage_and_leaves_its_tables(root, registry):
    add_eval(registry, "good.v0", [asks("q", "a")])
    done = Migrated(root)
    write(registry / "evals/bad.yaml", "a:\n  - b\n c: d\n")

    with pytest.raises(CasemillError, match=r"data/legacy/registry/evals/bad.yaml, line 3"):
        Migrated(root)
    assert len(done.rows("candidates")) == 1


@pytest.mark.parametrize(
    ("grader", "ideal", "weakness"),
    [
        ("Match", "", "an empty ideal"),
        ("Includes", ["Oslo", "1"], "1 accepts 100"),
        ("Match", "No", "Not sure"),
        ("FuzzyMatch", "Oslo", "any fragment"),
        ("FuzzyMatch", "A", "no real answer"),
        ("JsonMatch", '{"a": [null]}', "no real answer"),
        ("JsonMatch", '{"a": "null"}', None),
        ("Match", "Oslo", None),
    ],
)
def test_graders_that_pass_nearly_anything_are_flagged(root, registry, grader, ideal, weakness):
    add_eval(registry, "e.v0", [asks("q", ideal)], grader)
    row = Migrated(root).evals["e.v0"]
    assert (row["cases"], row["weak_rows"]) == (1, int(bool(weakness)))
    assert weakness in row["weakness"] if weakness else row["weakness"] is None


def test_a_solver_eval_gains_its_task_and_a_capitalised_ideal(root, registry):
    add_eval(registry, "s.v0", [asks("q", ["yes", "ja"])], "MatchWithSolvers", task_description="Be brief.")
    case = Migrated(root).cases["s.v0.0"]
    assert case.messages[0] == {"role": "system", "content": "Be brief."}
    assert [outcome(case, reply) for reply in ("yes", "Yes", "ja")] == ["pass", "pass", "fail"]


POLITE = """
polite:
  prompt: "Is {completion} a {tone} answer to {input}? {{sic}}"
  choice_strings: [Yes, No, Unsure]
  choice_scores: {Yes: 1, No: 0, Unsure: 0.5}
  input_outputs: {input: completion}
"""


def add_judged(registry, rows, spec=POLITE):
    write(registry / "modelgraded/polite.yaml", spec)
    args = {"modelgraded_spec": "polite", "eval_type": "cot_classify", "modelgraded_spec_args": {"tone": "polite"}}
    add_eval(registry, "tone.v0", rows, "ModelBasedClassify", **args)


def test_a_judge_prompt_becomes_a_versioned_rubric(root, registry):
    add_judged(registry, [asks("{a}"), asks("b")])
    first, second = (case.success_criteria[0] for case in Migrated(root).cases.values())
    add_judged(registry, [asks("{a}")], POLITE.replace("answer", "reply"))
    reworded = Migrated(root)

    assert judge_messages(first.classify, "HI")[0]["content"].startswith("Is HI a polite answer to {a}? {sic}\n\n")
    assert (first.rubric, first.fidelity, first.classify.passing) == ("polite", "approximate", ["Yes"])
    assert first.rubric_version == second.rubric_version != reworded.rows("rubrics")[0]["rubric_version"]


def test_meta_eval_rows_become_labels_and_not_cases(root, registry):
    add_judged(registry, [asks("q", completion="Go away", choice="No"), asks("q", completion="Hi"), asks("q")])

    done = Migrated(root)

    assert [(row["label_id"], row["output"], row["choice"], row["passed"]) for row in done.rows("calibration")] == [
        ("tone.v0.0", "Go away", "No", False)
    ]
    assert (list(done.cases), len(done.rejects)) == (["tone.v0.2"], 2)


def test_a_private_registry_may_name_a_stock_judge(root, registry):
    add_eval(
        registry,
        "f.v0",
        [asks("q", "a"), asks("q")],
        "ModelBasedClassify",
        modelgraded_spec="fact",
        eval_type="classify",
    )
    done = Migrated(root)
    assert done.cases["f.v0.0"].success_criteria[0].classify.passing == ["A", "B", "C", "E"]
    assert "no `ideal`" in done.rejects[0]["reason"]


def test_a_run_log_is_replayed(root, registry):
    add_eval(registry, "geo.dev.v0", [asks("a", "Oslo"), asks("b", "Bern")])
    events = [
        {"sample_id": f"geo.dev.{row}", "type": kind, "data": data}
        for row, said in enumerate(["Oslo!", "Rome"])
        for kind, data in {"sampling": {"sampled": [said]}, "match": {"correct": True}}.items()
    ]
    write_lines(registry / "log.jsonl", [{"spec": {"eval_name": "geo.dev.v0", "run_id": "r"}}, *events])

    done = Migrated(root)

    assert [(row["recorded"], row["replayed"]) for row in done.rows("replay")] == [(True, True), (True, False)]
    assert (done.evals["geo.dev.v0"]["replayed"], done.evals["geo.dev.v0"]["agreed"]) == (2, 1)


@pytest.mark.parametrize(
    "text",
    [
        "- input: 007\n  ideal: 1.50\n- input: Sure?\n  ideal: [no, true]\n",
        "cases:\n- {input: 007, ideal: 1.50}\n- {input: 'Sure?', ideal: [no, true]}\n",
        "input: 007\nideal: 1.50\n---\ninput: Sure?\nideal: [no, true]\n",
    ],
)
def test_a_bare_list_keeps_what_was_typed(root, text):
    write(root / "data/legacy/faq.yml", text)
    assert [(case.messages, case.success_criteria[0].ideal) for case in Migrated(root).cases.values()] == [
        ([{"role": "user", "content": "007"}], ["1.50"]),
        ([{"role": "user", "content": "Sure?"}], ["no", "true"]),
    ]
