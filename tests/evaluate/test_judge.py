import csv
import json

import polars as pl
import pytest
from tests.evaluate.fakes import completion, fails_on, question

from casemill import CasemillError

RUBRIC = {"type": "judge", "rubric": "The agent agrees.", "rubric_version": "v1"}
CLASSIFY = {
    "type": "judge",
    "rubric_version": "old",
    "classify": {
        "messages": [{"role": "user", "content": "Agrees? {output_text}"}],
        "choices": ["Y", "N"],
        "passing": "Y",
    },
}
TRUSTING = "judge: {min_labels: 6}"


def says(*verdicts, span="yes", model="j-1"):
    found = {str(number): {"span": span, "verdict": verdict} for number, verdict in enumerate(verdicts, 1)}
    return completion(json.dumps(found), model=model)


def fair(request, model="j-1"):
    agreed = '"text":"yes"' in request["messages"][-1]["content"]
    return says("supported", model=model) if agreed else says("contradicted", span="no", model=model)


@pytest.fixture
def judged(project, serve):
    def play(*script, **fields):
        server, made = serve(*script), project([question(**{"success_criteria": [RUBRIC]} | fields)])
        made.run("r", fails_on(), judge_url=server.url, judge_model="j", retries=0)
        return made.replay("r", "ask") | {"requests": server.requests}

    return play


@pytest.mark.parametrize(
    ("answers", "outcome"),
    [
        ([says("supported"), says("contradicted"), says("supported")], "pass"),
        ([says("supported"), says("contradicted"), says("insufficient", span="")], "fail"),
        ([says("supported"), completion("Fine by me."), says("supported")], "pass"),
        ([says("supported"), completion("Fine by me."), says("excellent")], "could_not_run"),
        ([says("supported", span="words that nobody said")], "could_not_run"),
    ],
)
def test_the_median_of_the_readable_samples_decides(judged, answers, outcome):
    assert judged(*answers)["outcome"] == outcome


def test_each_claim_gets_a_verdict_with_its_span_and_the_raw_answers_are_kept(judged):
    answer = says("supported", "insufficient")

    found = judged(answer, success_criteria=[RUBRIC | {"claims": ["It agrees.", "It says why."]}])

    judgement = found["judgements"][0]
    assert judgement["findings"] == [
        {"claim": "It agrees.", "verdict": "supported", "span": "yes", "step": 1},
        {"claim": "It says why.", "verdict": "insufficient", "span": "yes", "step": 1},
    ]
    assert judgement["answers"] == [answer["choices"][0]["message"]["content"]] * 3
    assert (found["outcome"], {request["temperature"] for request in found["requests"]}) == ("fail", {0})


def test_a_judge_that_is_down_is_an_infrastructure_error_and_hides_no_failure(project, serve):
    criteria = [RUBRIC, {"type": "text", "contains": "yes"}]
    made = project([question(name, success_criteria=criteria) for name in "ab"])

    summary = made.run("r", fails_on("b"), judge_url=serve((500, "", {})).url, judge_model="j", retries=0)

    assert [(each["outcome"], each["cause"]) for each in summary.not_passed] == [
        ("could_not_run", "infrastructure"),
        ("fail", None),
    ]


def test_a_forbidden_claim_that_is_supported_fails(judged):
    assert judged(says("supported"), success_criteria=[], forbidden=[RUBRIC])["outcome"] == "fail"


def test_a_server_without_structured_output_is_asked_in_words(judged):
    found = judged(lambda request: (400, "", {}) if "response_format" in request else says("supported"))

    assert (found["outcome"], len(found["requests"])) == ("pass", 4)


@pytest.mark.parametrize(("answer", "outcome"), [("Y", "pass"), ("N", "fail"), ("perhaps", "could_not_run")])
def test_a_migrated_judge_keeps_its_prompt(judged, answer, outcome):
    found = judged(completion(answer), success_criteria=[CLASSIFY])

    assert (found["outcome"], found["requests"][0]["messages"][0]["content"]) == (outcome, "Agrees? yes")


def test_without_a_judge_there_is_no_pass(project):
    assert project([question(success_criteria=[RUBRIC])]).run("r", fails_on()).not_passed[0]["cause"] == "judge"


def test_a_sample_is_the_same_in_every_run_and_alone_makes_the_rate(project, serve):
    made = project([question(f"q{n}", success_criteria=[RUBRIC]) for n in range(20)])
    options = {"judge_url": serve(fair).url, "judge_model": "j", "judge_share": 0.3, "judge_samples": 1}

    first, second = (made.run(name, fails_on(), **options) for name in "ab")

    assert first.not_passed == second.not_passed
    assert (0 < first.overall["passed"] < 12, first.overall["success"]) == (True, 1)


@pytest.fixture
def reviewed(project, serve, tmp_path):
    """A judged run in which q0 to q3 fail, and a function that fills in a reviewer's copy of its sheet."""
    cases = [question(f"q{n}", success_criteria=[RUBRIC], slices=[f"half:{n % 2}"]) for n in range(10)]
    made, options = project(cases, TRUSTING), {"judge_url": serve(fair).url, "judge_model": "j", "judge_samples": 1}
    made.run("r", fails_on("q0", "q1", "q2", "q3"), **options)
    made.spot_check("r", tmp_path / "blank.csv", judged=True)

    def sheet(name, failing):
        rows = read(tmp_path / "blank.csv")
        for row in rows:
            row["verdict"] = " Fail" if row["trial"][3] in failing else "PASS"
        return write(tmp_path / f"{name}.csv", rows)

    return made, sheet, options


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_the_judge_is_measured_against_the_reviewers_consensus(reviewed, tmp_path):
    made, sheet, _ = reviewed

    rows = made.calibrate(sheet("ann", "0124"), sheet("bo", "01249")).slices

    names = ("slice", "reviewed_twice", "reviewers_agree", "true_pass", "false_pass", "false_fail", "true_fail")
    assert [tuple(row[name] for name in names) for row in rows] == [
        ("all", 10, 9, 4, 1, 1, 3),
        ("half:0", 5, 5, 2, 1, 0, 2),
        ("half:1", 5, 4, 2, 0, 1, 1),
    ]
    assert (rows[0]["reviewer_kappa"], rows[0]["judge_kappa"]) == (pytest.approx(0.8), pytest.approx(0.55))
    assert "contradicted" not in (tmp_path / "blank.csv").read_text()


@pytest.mark.parametrize(
    ("first", "second", "doubt"),
    [
        ("0123", "0123", None),
        ("0123", "0156", "the reviewers agree"),
        ("2345", "2345", "the judge agrees"),
        ("", "", "both"),
    ],
)
def test_only_a_calibrated_judge_decides_a_gate(reviewed, command, first, second, doubt):
    made, sheet, _ = reviewed
    assert "not calibrated" in made.gate("r", "r").blocking[0].cases["q9"]

    printed = command("calibrate", sheet("ann", first), sheet("bo", second), status=int(bool(doubt))).output

    assert (doubt or "may decide") in printed
    assert made.gate("r", "r").passed == (doubt is None)


def test_another_model_behind_the_same_name_is_calibrated_anew_on_the_same_labels(reviewed, serve):
    made, sheet, options = reviewed
    sheets = sheet("ann", "0123"), sheet("bo", "0123")
    made.calibrate(*sheets)
    options |= {"judge_url": serve(lambda request: fair(request, "j-2")).url}
    made.run("moved", fails_on(), **options)

    assert not made.gate("r", "moved").passed
    made.calibrate(*sheets, **options)
    assert made.gate("r", "moved").passed


def test_labels_need_two_reviewers_and_the_trace_that_they_saw(reviewed):
    made, sheet, options = reviewed
    ann, bo = sheet("ann", "0123"), sheet("bo", "0123")

    with pytest.raises(CasemillError, match="two reviewers"):
        made.calibrate(ann, ann)
    made.run("r", fails_on(), overwrite=True, **options)
    with pytest.raises(CasemillError, match="no longer holds this trace"):
        made.calibrate(ann, bo)


def test_migrated_labels_calibrate_a_migrated_judge(project, serve, tmp_path):
    made = project([question(success_criteria=[CLASSIFY])], TRUSTING)
    labels = {"eval": "e", "criterion": json.dumps(CLASSIFY), "output": ["yes", "no"] * 3, "passed": [True, False] * 3}
    pl.DataFrame(labels).write_parquet(tmp_path / "data/build/migrate/calibration.parquet", mkdir=True)
    server = serve(lambda request: completion("Y" if "yes" in request["messages"][0]["content"] else "N"))
    made.run("r", fails_on(), judge_url=server.url, judge_model="j")

    assert made.calibrate(migrated=True, judge_url=server.url, judge_model="j").doubts == {"old": None}
    assert made.gate("r", "r").passed


def test_a_spot_check_draws_passes_and_failures_and_counts_the_findings(project, tmp_path):
    made, path = project([question(f"q{n}") for n in range(20)]), tmp_path / "sheet.csv"
    made.run("r", fails_on("q1", "q2"))
    made.spot_check("r", path, size=4)
    rows = read(path)
    assert sorted(row["outcome"] for row in rows) == ["fail", "fail", "pass", "pass"]

    write(path, [row | {"finding": "Criterion_too strict" * (row["outcome"] == "fail")} for row in rows])

    assert made.spot_check_findings(path) == [
        {"outcome": "fail", "finding": "criterion too strict", "answers": 2, "cases": ["q1", "q2"]}
    ]
    with pytest.raises(CasemillError, match="may hold someone's answers"):
        made.spot_check("r", path)
