"""Small registries, and what the migrate stage makes of them."""

from tests.workspaces import write_lines

from casemill.grading.grade import grade
from casemill.grading.trace import Trace
from casemill.grading.verdict import overall
from casemill.migrate.stored import read_migrated
from casemill.stages import migrate
from casemill.store.cases import row_to_fields
from casemill.store.documents import to_yaml
from casemill.store.tables import checked, read_table
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.tables import CANDIDATES

CLASSES = {
    "Match": "basic.match",
    "Includes": "basic.includes",
    "FuzzyMatch": "basic.fuzzy_match",
    "JsonMatch": "basic.json_match",
    "JsonValidator": "basic.json_validator",
    "MatchWithSolvers": "basic.match_with_solvers",
    "Translate": "translate",
    "MultipleChoice": "multiple_choice",
    "ModelBasedClassify": "modelgraded.classify",
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        path.write_text(content if isinstance(content, str) else to_yaml(content), "utf-8")
    return path


def add_eval(registry, name, rows, grader="Match", **args):
    """`rows` may be the bytes of the file, or None for no file."""
    kind = f"evals.elsuite.{CLASSES[grader]}:{grader}" if grader in CLASSES else grader
    write(registry / f"evals/{name}.yaml", {name: {"class": kind, "args": {"samples_jsonl": f"{name}.jsonl"} | args}})
    if rows is not None:
        (write if isinstance(rows, bytes) else write_lines)(registry / f"data/{name}.jsonl", rows)


def asks(text, ideal=None, **more):
    return {"input": [{"role": "user", "content": text}]} | ({} if ideal is None else {"ideal": ideal}) | more


class Migrated:
    """Runs the stage."""

    def __init__(self, root):
        self._workspace = Workspace(root)
        migrate.run(self._workspace)
        self.cases = {row["case_id"]: Case.model_validate(row_to_fields(row)) for row in self.rows("candidates")}
        self.evals = {row["eval"]: row for row in self.rows("migration")}
        self.held = {row["case_id"]: row for row in self.rows("held")}
        self.rejects = self.rows("rejects")

    def rows(self, table):
        path = self._workspace.table("migrate", table)
        if table == "candidates":
            return [row for part in read_migrated(path) for row in checked(part, CANDIDATES).to_dicts()]
        return read_table(path).to_dicts()


def outcome(case, reply):
    return overall(grade(case, Trace([*case.messages, {"role": "assistant", "content": reply}], len(case.messages))))
