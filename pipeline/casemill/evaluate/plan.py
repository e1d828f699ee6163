"""What a run is to do, settled before anything is spent."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
from pydantic import ValidationError

from casemill.evaluate.agents.choice import Agent, choose_agent
from casemill.evaluate.keys import api_key, key_hider
from casemill.evaluate.setting import Setting
from casemill.store.canonical import fingerprint
from casemill.store.cases import read_cases, selection
from casemill.store.documents import explain
from casemill.store.errors import CasemillError, suggest
from casemill.store.files import read_json
from casemill.store.releases import dataset_folder
from casemill.store.tables import read_table
from casemill.store.version import VERSION
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.runs import JudgeOptions, RunOptions, RunRecord

Options = TypeVar("Options", bound=JudgeOptions)


@dataclass(frozen=True)
class Plan:
    options: RunOptions
    agent: Agent
    setting: Setting
    record: RunRecord
    cases_file: Path

    def cases(self) -> Iterator[Case]:
        for case in read_cases(self.cases_file, _chosen(self.options)):
            fields = ("risk", case.risk), ("suite", case.suite)
            case.slices = sorted({*case.slices, *(f"{name}:{value}" for name, value in fields if value)})
            yield case


def parse_options(model: type[Options], given: dict[str, Any]) -> Options:
    try:
        return model.model_validate(
            {
                key: str(value) if isinstance(value, Path) else list(value) if isinstance(value, tuple) else value
                for key, value in given.items()
                if value is not None
            }
        )
    except ValidationError as error:
        raise CasemillError("\n".join(explain(each, model) for each in error.errors())) from None


def make_plan(workspace: Workspace, name: str, agent: str | Callable[..., Any] | None, given: dict[str, Any]) -> Plan:
    if isinstance(prompt := given.get("system_prompt"), Path):
        given = given | {"system_prompt": _read_prompt(prompt)}
    options = parse_options(RunOptions, given)
    folder = dataset_folder(workspace, options.version)
    count, slices = _survey(folder / "cases.parquet", options)
    for variable in (options.api_key_env, options.judge_key_env):
        api_key(variable)
    chosen, setting = choose_agent(agent, options, workspace.root), Setting(workspace, options)
    system = {
        "model": options.model,
        "parameters": fingerprint(options.parameters)[:12] if options.parameters else None,
        "prompt": None if options.system_prompt is None else fingerprint(options.system_prompt)[:12],
        "tools": setting.tools_digest,
        "corpus_revision": options.corpus_revision,
        "code_revision": options.code_revision or chosen.code,
    }
    record = RunRecord(
        name=name,
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        casemill_version=VERSION,
        agent=key_hider(options.api_key_env)(chosen.label),
        dataset=options.version,
        dataset_digest=read_json(folder / "manifest.json")["digest"],
        dataset_slices=slices,
        selection=options.model_dump(include={"split", "suite", "slices", "cases", "repeats"}),
        trials=count * options.repeats,
        system_version=fingerprint(system)[:12],
        system=system,
        conditions=options.model_dump(
            include={"max_steps", "now", "user_model", "max_turns", "judge_model", "judge_samples", "judge_share"}
        )
        | {"mocks": setting.mocks_digest},
        **options.model_dump(include={"hypothesis", "should_help", "might_hurt"}),
    )
    return Plan(options, chosen, setting, record, folder / "cases.parquet")


def _read_prompt(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise CasemillError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def _all_slices() -> pl.Expr:
    return pl.concat_list("slices", "risk:" + pl.col("risk"), "suite:" + pl.col("suite"))


def _chosen(options: RunOptions) -> pl.Expr:
    tests = [_all_slices().list.contains(name) for name in options.slices]
    if options.cases:
        tests.append(pl.col("case_id").is_in(options.cases))
    return pl.all_horizontal(selection(split=options.split, suite=options.suite), *tests)


def _survey(cases_file: Path, options: RunOptions) -> tuple[int, list[str]]:
    """How many cases are chosen, and every slice of the dataset."""
    cases = read_table(cases_file, ["case_id", "split", "suite", "smoke", "risk", "slices"])
    slices = cases.select(_all_slices().explode().drop_nulls().unique().sort()).to_series().to_list()
    for name in (*options.slices, *options.should_help, *options.might_hurt):
        if name not in slices:
            raise CasemillError(f"No case is in the slice {name}. {suggest(name, slices)}")
    chosen = cases.filter(_chosen(options))["case_id"]
    for case_id in options.cases:
        if case_id not in cases["case_id"]:
            raise CasemillError(f"The dataset has no case {case_id}. {suggest(case_id, cases['case_id'])}")
        if case_id not in chosen:
            raise CasemillError(f"The case {case_id} is outside --split {options.split}, --suite or --slice.")
    if chosen.is_empty():
        raise CasemillError(
            f"None of the dataset's {cases.height} case(s) fits --split {options.split} and the other filters. "
            "See `casemill coverage`."
        )
    return chosen.len(), slices
