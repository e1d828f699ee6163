import json
import re

import pytest
from tests.workspaces import REPOSITORY, build, run

import casemill
from casemill import CasemillError

TABLES = [
    *("incidents", "annotations", "cases", "held", "duplicates", "rejects", "case_slices", "coverage", "migration"),
    *("versions", "case_history", "results", "coverage_pairs", "gaps", "drift", "ages", "backlog", "funnel"),
    *("provenance", "replacements", "replay", "rubrics", "calibration"),
]
DOCUMENTED = re.findall(r"```sql\n(.*?)```", (REPOSITORY / "docs/audit.md").read_text(encoding="utf-8"), re.DOTALL)


def test_every_table_is_listed_and_can_be_read(project):
    assert sorted(project.sql("SHOW TABLES")["name"]) == sorted(TABLES)
    assert project.sql(" UNION ALL ".join(f"SELECT count(*) FROM {name}" for name in TABLES)).height == len(TABLES)


def test_an_unbuilt_workspace_says_what_to_do(empty):
    with pytest.raises(CasemillError, match="casemill build"):
        casemill.Project(empty).sql("FROM cases")


@pytest.mark.parametrize(
    "query",
    [
        "COPY (SELECT 1) TO '{cases}' (USE_TMP_FILE false)",
        "WITH d AS (COPY (SELECT 1) TO '{cases}' (USE_TMP_FILE false)) FROM cases",
        "FROM cases WHERE EXISTS (WITH d AS (COPY (SELECT 1) TO '{cases}') SELECT 1)",
        "DESCRIBE WITH d AS (COPY (SELECT 1) TO '{cases}') FROM cases",
        "FROM cases, query('SELECT 1')",
        "FROM cases; COPY cases TO '{cases}'",
        "DELETE FROM cases",
        "SET enable_external_access = true",
        "ATTACH '{root}/new.db'",
        "FROM read_text('{root}/params.yaml')",
        "FROM '{root}/data/inbox/incidents.jsonl'",
    ],
)
def test_a_query_can_neither_write_nor_read_other_files(project, query):
    cases = project.root / "data/dataset/cases.parquet"
    before = cases.read_bytes(), sorted(project.root.iterdir())

    with pytest.raises(CasemillError, match="refused"):
        project.sql(query.format(cases=str(cases).replace("'", "''"), root=str(project.root).replace("'", "''")))

    assert (cases.read_bytes(), sorted(project.root.iterdir())) == before


@pytest.mark.parametrize(
    ("query", "version", "message"),
    [
        ("FROM case_slice", None, "no table case_slice. Did you mean case_slices"),
        ("SELECT rsk FROM cases", None, "risk"),
        ("-- nothing", None, "empty"),
        ("PIVOT cases ON split", None, "PIVOT needs its values"),
        ("SELECT 1", "v9", "no version v9"),
    ],
)
def test_a_faulty_query_is_explained(project, query, version, message):
    with pytest.raises(CasemillError, match=message):
        project.sql(query, version)


def test_a_query_comes_from_an_argument_a_file_or_standard_input(project, tmp_path):
    query = "-- 行李\nSELECT sum(1) AS n, 1.5 AS n FROM Cases WHERE goal LIKE '%行李%';"
    (tmp_path / "q.sql").write_text(query, encoding="utf-16")

    for arguments, given in (([query], None), ([tmp_path / "q.sql"], None), (["-"], query)):
        printed = run(project.root, "casemill", "sql", "--format", "json", *arguments, input=given).stdout
        assert json.loads(printed) == [{"n": 1, "n_1": 1.5}]


def test_the_documented_queries_run(built_sample):
    assert len(DOCUMENTED) >= 12
    assert sum(casemill.Project(built_sample).sql(query).height > 0 for query in DOCUMENTED) >= 9


def test_the_documented_way_to_use_plain_duckdb_runs(built_sample, monkeypatch, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/audit.md").read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.chdir(built_sample)

    exec(code)

    assert "language:zh" in capsys.readouterr().out


@pytest.mark.slow
def test_a_released_version_is_queried_by_name(sample):
    project = casemill.Project(sample)
    released = project.sql("FROM cases").height
    project.release("v1")
    (sample / "data/cases/new.yaml").write_text("{case_id: new, goal: Hello, success_criteria: [{type: reply}]}")
    build(sample)
    sizes = "SELECT (SELECT count(*) FROM cases), sum(cases) FROM coverage WHERE dimension = 'source'"

    assert project.sql(sizes, "v1").rows() == [(released, released)]
    assert project.sql(sizes).rows() == [(released + 1, released + 1)]
    assert "Changes since v1" in (page := project.report().read_text(encoding="utf-8"))
    assert "1 added, 0 changed, 0 retired" in page
