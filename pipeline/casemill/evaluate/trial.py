"""One trial: play a case, grade it, and give its row of results."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import orjson

from casemill.evaluate.agents.choice import PlayTurn
from casemill.evaluate.scoring import ending, measures
from casemill.evaluate.setting import Setting
from casemill.evaluate.turn import Conversation, CouldNotRun, Stopped, Usage
from casemill.grading.grade import grade
from casemill.grading.tool_kinds import is_handoff
from casemill.grading.trace import Trace
from casemill.grading.verdict import Check
from casemill.store.canonical import fingerprint
from casemill_schemas.case import Case
from casemill_schemas.criteria import JudgeCriterion
from casemill_schemas.runs import Price, RunOptions

if TYPE_CHECKING:
    from casemill.evaluate.judge import Judge


@dataclass(frozen=True)
class Trials:
    setting: Setting
    options: RunOptions
    play_turn: PlayTurn
    judge: "Judge | None"
    user: Callable[[str, Conversation, Usage], Awaitable[str | None]] | None

    async def run(self, case: Case, repeat: int, halted: CouldNotRun | None = None) -> dict[str, Any]:
        """With `halted`, the row of a trial that was not begun."""
        started_at, overhead = datetime.now(UTC).isoformat(), Usage()
        conversation = self.setting.begin(case, repeat)
        conversation.failure = halted
        if not halted:
            await self._converse(case, conversation, overhead)
        latency = conversation.elapsed - conversation.waited
        trace = Trace(
            list(conversation.messages),
            conversation.start,
            conversation.world.state,
            None if conversation.usage.input_tokens is None else conversation.usage.total,
            conversation.exit_reason,
        )
        checks, judgements, outage = await self._judge(case, trace, conversation, overhead)
        try:
            verdicts = grade(case, trace, lambda criterion: checks[id(criterion)])
        except Exception as error:
            # One odd reply must not end a run that has been paid for.
            verdicts, conversation.failure = [], CouldNotRun("criterion", f"grading raised {error!r}")
        end = ending(verdicts, trace, conversation, self.setting.known_tools)
        if outage and end.cause == "judge":
            end = end._replace(cause=outage.cause, reason=f"the judge failed: {outage}")
        elif self._is_unsampled(case) and end.cause in (None, "judge"):
            end = end._replace(cause="unsampled")
        return {
            **_about(case, repeat),
            **end._asdict(),
            **measures(case, trace, verdicts, end.outcome, self.setting.known_tools),
            **_what_happened(conversation, trace),
            "harness_tokens": overhead.total,
            "cost": cost_of(conversation.usage, self.options.price),
            "latency": None if conversation.failure else latency,
            "started_at": started_at,
            "verdicts": _json([] if halted else [each._asdict() for each in verdicts]),
            "judgements": _json(judgements),
        }

    async def _converse(self, case: Case, conversation: Conversation, overhead: Usage) -> None:
        try:
            await self.play_turn(conversation)
            turns = 1
            while not (conversation.ended or _handed_over(conversation)):
                if (text := await self._next_message(case, conversation, turns, overhead)) is None:
                    break
                conversation.hear(text)
                await self.play_turn(conversation)
                turns += 1
        except Stopped:
            pass
        except (CouldNotRun, TimeoutError) as error:
            timeout = CouldNotRun("timeout", f"the agent did not finish its turn in {self.options.timeout:g} s")
            # An agent that was stopped at the step limit may well crash or hang afterwards.
            if not conversation.ended:
                conversation.failure = error if isinstance(error, CouldNotRun) else timeout
        if not conversation.ended:
            conversation.exit_reason = "handoff" if _handed_over(conversation) else "completed"

    async def _next_message(self, case: Case, conversation: Conversation, turns: int, overhead: Usage) -> str | None:
        if turns <= len(case.follow_ups):
            return case.follow_ups[turns - 1]
        if self.user and case.kind == "task" and case.goal and not case.follow_ups and turns < self.options.max_turns:
            return await self.user(case.goal, conversation, overhead)
        return None

    def _is_unsampled(self, case: Case) -> bool:
        """The draw depends on the case alone, so that two runs judge the same ones."""
        share = self.options.judge_share
        return share < 1 and bool(judge_criteria(case)) and int(fingerprint(case.case_id)[:8], 16) >= share * 16**8

    async def _judge(
        self, case: Case, trace: Trace, conversation: Conversation, overhead: Usage
    ) -> tuple[dict[int, Check], list[dict[str, Any]], CouldNotRun | None]:
        """Checks by the identity of their criterion, the judge's records, and what kept it from answering."""
        checks, records, outage = {}, [], None
        for criterion in judge_criteria(case):
            if self.judge is None:
                check = Check(None, "only a judge can decide this; name one with --judge-model")
            elif conversation.failure or self._is_unsampled(case):
                check = Check(None, "the trial was not sent to the judge")
            else:
                try:
                    check, record = await self.judge.judge(criterion, trace, overhead)
                    forbidden = any(criterion is each for each in case.forbidden)
                    asked = criterion.model_dump(exclude_defaults=True)
                    records.append(record | {"criterion": asked, "forbidden": forbidden, "holds": check.holds})
                except CouldNotRun as error:
                    check, outage = Check(None, "the judge gave no answer"), error
            checks[id(criterion)] = check
        return checks, records, outage


def judge_criteria(case: Case) -> list[JudgeCriterion]:
    return [each for each in (*case.success_criteria, *case.forbidden) if isinstance(each, JudgeCriterion)]


def cost_of(usage: Usage, price: Price | None) -> float | None:
    if price is None or usage.input_tokens is None:
        return None
    return (usage.input_tokens * price[0] + (usage.output_tokens or 0) * price[1]) / 1_000_000


def _handed_over(conversation: Conversation) -> bool:
    calls = Trace(conversation.messages[conversation.start :]).calls
    return any(is_handoff(call.name) and not call.failed for call in calls)


def _about(case: Case, repeat: int) -> dict[str, Any]:
    return {
        "case_id": case.case_id,
        "repeat": repeat,
        "group_id": case.group_id or case.case_id,
        "risk": case.risk,
        "slices": case.slices,
        "failure_layer": case.failure_layer,
        "expected_outcome": case.expected.outcome,
    }


def _what_happened(conversation: Conversation, trace: Trace) -> dict[str, Any]:
    unanswered = (trace.own_calls[position] for position in conversation.unanswered)
    return {
        "exit_reason": conversation.exit_reason,
        "input_tokens": conversation.usage.input_tokens,
        "output_tokens": conversation.usage.output_tokens,
        "now": conversation.now,
        "start": conversation.start,
        "messages": _json(trace.messages),
        "timings": _json(conversation.timings),
        "tools": _json([dict(tool) for tool in conversation.world.tools.values()]),
        "state": _json(trace.state),
        "missing_fixtures": _json([{"tool": call.name, "when": call.arguments} for call in unanswered]),
    }


def _json(value: Any) -> str:
    """A sandbox may leave anything in the state."""
    return orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS).decode()
