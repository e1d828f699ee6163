"""The stages, in the order that dvc.yaml runs them. Each module has `run(workspace)`, which returns its counts."""

from importlib import import_module

from casemill.store.errors import CasemillError, suggest
from casemill.store.files import write_json
from casemill.store.lock import locked
from casemill.store.version import VERSION
from casemill.store.workspace import Workspace

STAGES = ("scrub", "migrate", "validate", "dedupe", "tag", "split", "freeze", "report")
PARAMS_CHECK = "params"


def run_stage(workspace: Workspace, name: str) -> None:
    if name not in (PARAMS_CHECK, *STAGES):
        raise CasemillError(f"There is no stage called {name}. {suggest(name, STAGES)}")
    if workspace.params.casemill_version != VERSION:
        raise CasemillError(
            f"params.yaml was last built by casemill {workspace.params.casemill_version}, and {VERSION} is installed. "
            "Run `casemill build`, which records the new version and reruns every stage."
        )
    if name != PARAMS_CHECK:
        with locked(workspace):
            write_json(workspace.metrics(name), import_module(f"casemill.stages.{name}").run(workspace))
