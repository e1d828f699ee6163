"""The JSON Schemas in json/, by which editors complete and check the files. `python -m casemill_schemas.export`."""

import json
from pathlib import Path

from pydantic import BaseModel

from casemill_schemas.case import Case
from casemill_schemas.gate import Gate
from casemill_schemas.migration import MigrationPlan
from casemill_schemas.params import Params
from casemill_schemas.review import Decision, Ruling
from casemill_schemas.spec import Spec
from casemill_schemas.tools import Tools

FOLDER = Path(__file__).with_name("json")
MODELS: dict[str, type[BaseModel]] = {
    "case": Case,
    "decision": Decision,
    "gate": Gate,
    "migrate": MigrationPlan,
    "params": Params,
    "ruling": Ruling,
    "spec": Spec,
    "tools": Tools,
}


def schema_text(model: type[BaseModel]) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **model.model_json_schema()}
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    for name, model in MODELS.items():
        (FOLDER / f"{name}.json").write_text(schema_text(model), encoding="utf-8")
