"""What a run is likely to spend."""

from typing import NamedTuple

from casemill.evaluate.plan import Plan
from casemill.evaluate.trial import cost_of, judge_criteria
from casemill.evaluate.turn import Usage
from casemill.store.canonical import to_json

BYTES_PER_TOKEN = 4
TOKENS_PER_ANSWER = 150
TOKENS_PER_RESULT = 300
JUDGE_INSTRUCTIONS = 300


class Estimate(NamedTuple):
    trials: int
    tokens: int
    cost: float | None
    judge_tokens: int
    judge_cost: float | None

    def __str__(self) -> str:
        def spent(tokens: int, cost: float | None, option: str) -> str:
            return f"about {tokens:,} tokens " + (f"(for a cost, give {option})" if cost is None else f"(${cost:,.2f})")

        judge = f", and for the judge {spent(self.judge_tokens, self.judge_cost, '--judge-price')}"
        agent = spent(self.tokens, self.cost, "--price")
        return f"Estimate: {self.trials:,} trials, {agent}{judge if self.judge_tokens else ''}."


def estimate(plan: Plan) -> Estimate:
    """Each step sends the whole conversation again. A case is taken to need a look-up for each expected call."""
    options, agent, judge = plan.options, Usage(0, 0), Usage(0, 0)
    for case in plan.cases():
        conversation = plan.setting.begin(case, 1)
        context = _tokens(conversation.messages)
        tools = _tokens([dict(tool) for tool in conversation.world.tools.values()])
        calls = max(len(case.expected.tool_path), sum(each.type == "tool_call" for each in case.success_criteria))
        turns = 1 + (
            len(case.follow_ups) or (options.max_turns // 2 if options.user_model and case.kind == "task" else 0)
        )
        steps = min(turns + 2 * calls, turns * options.max_steps)
        growth = (steps - 1) * (TOKENS_PER_ANSWER + TOKENS_PER_RESULT)
        agent.add(
            options.repeats * steps * (context + tools + growth // 2), options.repeats * steps * TOKENS_PER_ANSWER
        )
        if options.judge_model:
            asked = options.repeats * options.judge_samples * options.judge_share * len(judge_criteria(case))
            judge.add(round(asked * (JUDGE_INSTRUCTIONS + context + growth)), round(asked * TOKENS_PER_ANSWER))
    return Estimate(
        plan.record.trials, agent.total, cost_of(agent, options.price), judge.total, cost_of(judge, options.judge_price)
    )


def _tokens(value: object) -> int:
    return len(to_json(value).encode()) // BYTES_PER_TOKEN
