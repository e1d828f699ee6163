"""What every file contract shares."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

Risk = Literal["low", "medium", "high"]
Source = Literal["spec", "expert", "incident", "synthetic"]
Suite = Literal["golden", "regression", "challenge"]
Split = Literal["dev", "holdout"]
FailureLayer = Literal["model", "prompt", "planning", "tool", "retrieval", "orchestration", "memory", "interface"]


class Contract(BaseModel):
    """Refuses unknown keys, so that a misspelt one is never ignored."""

    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        defer_build=True,
        hide_input_in_errors=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )


class SettingsFile(Contract):
    """A file of sections, any of which may be left empty."""

    @model_validator(mode="before")
    @classmethod
    def _empty_sections_take_defaults(cls, sections: Any) -> Any:
        if not isinstance(sections, dict):
            return sections
        return {key: value for key, value in sections.items() if value is not None or key not in cls.model_fields}


def _as_list(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


Texts = Annotated[list[str], BeforeValidator(_as_list, json_schema_input_type=list[str] | str)]
Slice = Annotated[str, Field(pattern=r"^[^:\s][^:]*:.*\S$")]
Slices = Annotated[list[Slice], BeforeValidator(_as_list, json_schema_input_type=list[Slice] | Slice)]
