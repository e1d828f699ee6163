import json
import re
import shutil

import pytest
from scipy.stats import binom
from tests.audit.conftest import MARKUP, set_params
from tests.workspaces import build, run, write_lines

import casemill
from casemill.evaluate.compare import SIGNIFICANCE
from casemill.evaluate.statistics import sign_test


def test_counts_targets_and_shortfalls(project):
    columns = "value, cases, dev, holdout, high, synthetic, dev_groups, target, shortfall"

    assert project.sql(f"SELECT {columns} FROM coverage WHERE dimension = 'topic'").rows() == [
        ("bags", 2, 2, 0, 1, 0, 1, 2, 0),
        (MARKUP, 1, 1, 0, 0, 0, 1, 2, 1),
        ("refund", 1, 0, 1, 0, 1, 0, 1, 0),
        ("unknown", 2, 2, 0, 0, 0, 2, None, 0),
    ]


def test_case_slices_agree_with_coverage_whether_stored_or_counted_afresh(project, tmp_path):
    counted = project.sql("SELECT dimension, value, count(*) FROM case_slices GROUP BY ALL ORDER BY ALL").rows()
    copy = casemill.Project(shutil.copytree(project.root, tmp_path / "copy"))
    (copy.root / "data/reports/about.json").write_text('{"digest": "of another dataset"}')
    (copy.root / "data/reports/coverage.parquet").write_text("stale")

    assert project.sql("SELECT dimension, value, cases FROM coverage WHERE cases > 0 ORDER BY ALL").rows() == counted
    assert copy.coverage().equals(project.coverage())


def test_gaps_come_in_order_of_urgency(project):
    assert project.sql("SELECT dimension || ':' || value, gap FROM gaps").rows() == [
        ("behaviour:apologises", "behaviour with no case"),
        ("language:ja", "below its target"),
        (f"topic:{MARKUP}", "below its target"),
        ("device:watch", "no case"),
        ("device:web", "no case"),
        ("own:never", "no case"),
    ]


def test_a_pair_of_dimensions_shows_its_empty_cells(project):
    crossed = project.coverage(pair=("device", "source")).select("value_a", "value_b", "cases", "holdout")

    assert crossed.rows() == [
        ("ios", "expert", 1, 0),
        ("ios", "synthetic", 1, 1),
        ("unknown", "expert", 3, 0),
        ("unknown", "synthetic", 0, 0),
    ]
    with pytest.raises(casemill.CasemillError, match="Did you mean device"):
        project.coverage(pair=("devise", "source"))


def test_drift_compares_recent_incidents_and_marks_new_values(project):
    assert project.drift().filter(dimension="device").drop("dimension").rows() == [
        ("watch", 1, 0, 0, 0.5, 0.0, 0.5, True),
        ("web", 1, 1, 0, 0.5, 0.0, 0.5, False),
        ("ios", 0, 0, 2, 0.0, 0.4, -0.4, False),
    ]


def test_check_fails_until_the_targets_are_met_and_needs_no_rebuild(project, tmp_path):
    root = shutil.copytree(project.root, tmp_path / "copy")

    assert "language:ja has 0 of 3" in run(root, "casemill", "coverage", "--check", status=1).stderr
    set_params(root, coverage={"targets": {"topic:bags": 2, "behaviour:apologises": 0}})
    run(root, "casemill", "coverage", "--check")


def test_the_detectable_drop_is_found_four_times_in_five(empty):
    cases = [
        {
            "case_id": n,
            "goal": f"{n}" * 3 + chr(0x4E00 + n) * 3,
            "slices": [f"part:{n < 4}"],
            "success_criteria": [{"type": "reply"}],
        }
        for n in range(64)
    ]
    write_lines(empty / "data/cases/cases.jsonl", cases)
    set_params(empty, split={"holdout": 0})
    build(empty)

    (groups, drop), too_few = (
        casemill.Project(empty).sql("SELECT dev_groups, detectable_drop FROM coverage WHERE dimension = 'part'").rows()
    )

    assert too_few == (4, None)
    assert sign_test(0, 6) < SIGNIFICANCE < sign_test(0, 5)
    assert 0.8 <= binom.sf(5, groups, drop) < 0.85


def test_the_funnel_adds_up(project):
    assert project.sql("SELECT records, set_aside, pending, cases, groups FROM funnel").rows() == [(9, 1, 3, 5, 4)]


def test_the_stored_report_is_one_inert_page_that_ignores_the_clock(project, tmp_path):
    stored = (project.root / "data/reports/report.html").read_text(encoding="utf-8")

    assert "as of 2020-06-11" in stored
    assert "&lt;b&gt;行李" in stored
    assert not re.search(r"<script|<b>行|src=|href=\"[^#]|url\(|dana|Question", stored)
    assert project.report().read_text(encoding="utf-8") == stored
    assert "as of 2020" not in project.report(tmp_path).read_text(encoding="utf-8")


def test_ages_are_counted_from_today(project):
    ages = project.sql(
        "SELECT total, older, oldest_days - (current_date - DATE '2020-01-01') FROM ages WHERE subject = 'backlog'"
    )

    assert ages.rows() == [(3, 3, 0)]


def test_the_stage_writes_sheets_and_metrics(project):
    metrics = json.loads((project.root / "data/build/report.json").read_text())

    assert (metrics["shortfall"], metrics["behaviours_without_a_case"], metrics["backlog"]) == (5, 1, 3)
    assert "\n'=1+1,x,1," in (project.root / "data/reports/coverage.csv").read_text(encoding="utf-8-sig")
    assert "cases.jsonl,6," in (project.root / "data/reports/rejects.csv").read_text(encoding="utf-8-sig")
