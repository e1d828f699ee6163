"""A run: its options, its `run.json`, and the columns of its results."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import polars as pl
from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt, RootModel, model_validator

from casemill_schemas.base import Contract, Texts
from casemill_schemas.case import Fixture


def host_of(url: str) -> str:
    """The part of a URL that cannot hold a key."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or not url.isprintable() or " " in url:
        raise ValueError("a URL begins with http:// or https:// and a host, and has no spaces")
    return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname


Url = Annotated[str, AfterValidator(lambda url: host_of(url) and url)]
Price = tuple[NonNegativeFloat, NonNegativeFloat]


class JudgeOptions(Contract):
    judge_model: str | None = None
    judge_url: Url | None = None
    judge_key_env: str | None = None
    judge_samples: PositiveInt = 3
    concurrency: PositiveInt = 5
    timeout: float = Field(120, gt=0)
    """Seconds for one request to a model, or for one turn of any other agent."""
    retries: int = Field(5, ge=0)


class RunOptions(JudgeOptions):
    """The options of `casemill run`."""

    base_url: Url | None = None
    model: str | None = None
    api_key_env: str | None = None
    parameters: dict[str, Any] = {}
    system_prompt: str | None = None
    """The text itself. `Project.run` also takes the `Path` of a file."""
    tools: str | None = None
    corpus_revision: str | None = None
    code_revision: str | None = None

    version: str | None = None
    split: Literal["dev", "holdout", "all"] = "dev"
    suite: Literal["smoke", "golden", "regression", "challenge"] | None = None
    slices: Texts = []
    cases: Texts = []
    repeats: PositiveInt = 1

    now: str | None = None
    fixtures: str | None = None
    sandbox: str | None = None
    max_steps: PositiveInt = 12
    user_model: str | None = None
    max_turns: PositiveInt = 8
    judge_share: float = Field(1, gt=0, le=1)

    token_budget: PositiveInt | None = None
    price: Price | None = None
    judge_price: Price | None = None

    hypothesis: str | None = None
    should_help: Texts = []
    might_hurt: Texts = []

    @model_validator(mode="after")
    def _every_model_has_an_address(self) -> Self:
        if self.base_url and not self.model:
            raise ValueError("--base-url needs --model")
        if (self.judge_model or self.user_model) and not (self.judge_url or self.base_url):
            raise ValueError("--judge-model and --user-model need --judge-url")
        if self.judge_url and not (self.judge_model or self.user_model):
            raise ValueError("--judge-url needs --judge-model")
        if taken := sorted(self.parameters.keys() & {"model", "messages", "tools", "stream", "n"}):
            raise ValueError(f"--param cannot set {taken[0]}")
        return self


class ExtraFixtures(RootModel[dict[str, list[Fixture]]]):
    """Fixtures by case id, as `casemill fixtures` drafts them."""


class RunRecord(Contract):
    """`run.json`. It holds no text of a case or a prompt, and no key."""

    name: str
    started_at: str
    casemill_version: str
    agent: str
    dataset: str | None
    """The released version, or null for the current dataset."""
    dataset_digest: str
    dataset_slices: list[str]
    selection: dict[str, Any]
    trials: int
    system_version: str
    system: dict[str, Any]
    """What is under test, part by part."""
    conditions: dict[str, Any]
    """What else bears on the results."""
    hypothesis: str | None = None
    should_help: Texts = []
    might_hurt: Texts = []

    @property
    def dataset_label(self) -> str:
        return f"{self.dataset or 'dataset'} {self.dataset_digest[:12]}"


RESULTS: dict[str, Any] = {
    "run": pl.String,
    "case_id": pl.String,
    "repeat": pl.Int64,
    "dataset_digest": pl.String,
    "system_version": pl.String,
    "group_id": pl.String,
    "risk": pl.String,
    "slices": pl.List(pl.String),
    "failure_layer": pl.String,
    "expected_outcome": pl.String,
    "outcome": pl.String,
    "cause": pl.String,
    "reason": pl.String,
    "failed_step": pl.Int64,
    "exit_reason": pl.String,
    "constraints_kept": pl.Boolean,
    "tool_choice": pl.Float64,
    "needless_calls": pl.Int64,
    "recovered": pl.Boolean,
    "steps": pl.Int64,
    "tool_calls": pl.Int64,
    "tool_errors": pl.Int64,
    "input_tokens": pl.Int64,
    "output_tokens": pl.Int64,
    "harness_tokens": pl.Int64,
    "cost": pl.Float64,
    "latency": pl.Float64,
    "started_at": pl.String,
    "now": pl.String,
    "start": pl.Int64,
    # JSON text
    "messages": pl.String,
    "timings": pl.String,
    "tools": pl.String,
    "state": pl.String,
    "verdicts": pl.String,
    "judgements": pl.String,
    "missing_fixtures": pl.String,
}
