"""A model behind an OpenAI-compatible endpoint."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from casemill.evaluate.turn import CouldNotRun, Usage
from casemill_schemas.runs import JudgeOptions


class Refused(CouldNotRun):
    """The endpoint found fault with the request itself."""


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _ToolCall(BaseModel):
    function: _Function
    extra_content: Any = None


class Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning_content: Any = None
    reasoning_details: Any = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(part.get("text", "")) for part in self.content if part.get("type") == "text")
        return self.content or self.refusal or ""


class _Choice(BaseModel):
    message: Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    model: str | None = None


class Answer(NamedTuple):
    message: Message
    finish_reason: str | None
    model: str  # as the server names it, which shows when an alias has moved
    waited: float  # on attempts that failed and on back-off


class Chat:
    """The client backs off and retries on 429, server errors and time-outs."""

    def __init__(self, url: str, model: str, key: str, options: JudgeOptions) -> None:
        self.model = model
        self._attempts = 1 + min(options.retries, 2)
        self._client = openai.AsyncOpenAI(
            base_url=url.rstrip("/").removesuffix("/chat/completions"),
            api_key=key or "none",
            timeout=options.timeout,
            max_retries=options.retries,
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def ask(self, messages: Sequence[Mapping[str, Any]], usage: Usage, /, **parameters: Any) -> Answer:
        began = time.perf_counter()
        for _ in range(self._attempts):
            response = await self._post({"model": self.model, "messages": messages, **parameters})
            try:
                completion = _Completion.model_validate_json(response.content)
            except ValidationError:
                continue
            if completion.usage:
                usage.add(completion.usage.prompt_tokens or 0, completion.usage.completion_tokens or 0)
            # A gateway reports an upstream failure this way, under status 200.
            if (choice := completion.choices[0]).finish_reason == "error":
                continue
            waited = time.perf_counter() - began - response.elapsed.total_seconds()
            return Answer(choice.message, choice.finish_reason, completion.model or self.model, max(waited, 0))
        raise CouldNotRun("infrastructure", f"{self.model} answered with no chat completion: {response.text}")

    async def _post(self, body: dict[str, Any]) -> httpx2.Response:
        try:
            # The untyped call sends the body as it is, whatever parameters this server takes.
            return await self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except openai.APITimeoutError:
            raise CouldNotRun("timeout", f"{self.model} did not answer in time; see --timeout") from None
        except openai.APIStatusError as error:
            kind = Refused if error.status_code in (400, 422) else CouldNotRun
            reason = f"{self.model} answered with HTTP {error.status_code}: {error.body}"
            raise kind("infrastructure", reason) from None
        except openai.OpenAIError as error:
            reason = f"the endpoint of {self.model} could not be reached: {error.__cause__ or error}"
            raise CouldNotRun("infrastructure", reason) from None
