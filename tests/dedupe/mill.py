"""Runs dedupe, tag and split on inline cases, without the stages before them, git or DVC."""

import hashlib

import polars as pl
import pytest

from casemill.dataset.ledger import release_ledger
from casemill.dataset.validate.rows import candidate_row
from casemill.stages import dedupe, split, tag
from casemill.store.batches import content_name
from casemill.store.documents import to_yaml
from casemill.store.tables import frame, read_table, write_table
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.tables import ANNOTATIONS, CANDIDATES, INCIDENTS


def case(case_id, goal, **fields):
    """A candidate. Fields that a Case lacks, such as `links` and `metadata`, are set on its row."""
    own = {name: fields.pop(name) for name in list(fields) if name in Case.model_fields}
    own = {"origins": [f"case:{case_id}"], "success_criteria": [{"type": "reply"}]} | own
    return candidate_row(Case(case_id=case_id, goal=goal, **own), "data/cases/all.yaml", 1) | fields


def incident(incident_id, asked, **fields):
    blank = case(incident_id, asked) | {"incident_id": incident_id, "format": "plain", "status": "pending"}
    return blank | {"tools": "[]", "tool_call_count": 0, "signals": [], "record": "{}"} | fields


class Mill:
    def __init__(self, root):
        self.root = root
        (root / "data/cases").mkdir(parents=True)

    def build(self, cases, incidents=(), annotations=(), rulings=(), stages=(dedupe, tag, split), **params):
        (self.root / "params.yaml").write_text(to_yaml({"casemill_version": "0", **params}), encoding="utf-8")
        signed = [{"reviewer": "curator", "reason": "checked", **each} for each in rulings]
        (self.root / "data/cases/rulings.yaml").write_text(to_yaml(signed), encoding="utf-8")
        workspace = Workspace(self.root)
        write_table(workspace.table("validate", "candidates"), frame(cases, CANDIDATES))
        write_table(workspace.table("validate", "incidents"), frame(incidents, INCIDENTS))
        write_table(workspace.table("validate", "annotations"), frame(annotations, ANNOTATIONS))
        self.counts = {stage: stage.run(workspace) for stage in stages}
        return self

    def release(self):
        workspace = Workspace(self.root)
        draft = workspace.archive / "draft.parquet"
        write_table(draft, release_ledger(workspace))
        name = content_name("placements", draft)
        draft.replace(workspace.archive / name)
        (workspace.archive / f"{name}.dvc").touch()
        return self

    def table(self, stage, name) -> pl.DataFrame:
        return read_table(Workspace(self.root).table(stage, name))

    @property
    def placements(self):
        return self.table("split", "placements")

    def placed(self, column):
        return dict(self.placements.select("case_id", column).iter_rows())

    @property
    def held(self):
        return dict(self.table("dedupe", "held").select("case_id", "code").iter_rows())

    @property
    def duplicates(self):
        return dict(self.table("dedupe", "duplicates").iter_rows())

    @property
    def groups(self):
        members = self.table("dedupe", "grouped").group_by("group_id").agg(pl.col("case_id").sort())
        return sorted(members["case_id"].to_list())


@pytest.fixture
def mill(tmp_path):
    return Mill(tmp_path / "a [curator's] 工作区")


def unlike(number):
    """A request that resembles no other."""
    return f"about {hashlib.sha256(str(number).encode()).hexdigest()[:24]}"
