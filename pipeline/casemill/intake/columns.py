"""The usual names of columns and questions, in English and Chinese."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from casemill_schemas.params.intake import IntakeParams

# Of several columns that mean one field, the one named first here wins.
_NAMES = {
    "incident_id": "incident, 事件id, 事件编号, 事故编号, 事件, case_id, 案例编号",
    "trace_id": "trace, trace_url, trace_link, run_id, langfuse_trace_id, 追踪id, 链路id, 跟踪id",
    "ticket_id": "issue_key, 问题关键字, 事务关键字, ticket, ticket_number, incident_number, 工单号, 工单编号, 工单id",
    "id": "record_id, external_id, uuid, 编号, 记录id",
    "session_id": "conversation_id, thread_id, chat_id, 会话id, 会话编号, 对话id",
    "messages": "conversation, conversations, dialogue, dialog, chat, transcript, turns, traj, trajectory, "
    "对话, 对话记录, 消息",
    "system": "system_prompt, system_message, 系统提示, 系统提示词",
    "input": "user_input, user_message, question, query, prompt, customer_message, instruction, request, "
    "输入, 用户输入, 用户问题, 用户消息, 问题, 提问",
    "output": "response, answer, reply, completion, model_output, agent_response, agent_reply, assistant_response, "
    "bot_response, assistant, actual_output, 输出, 模型输出, 模型回答, 机器人回复, 客服回复, 回答, 回复",
    "tools": "tool_definitions, functions, 工具定义",
    "time": "timestamp, datetime, created_at, created, created_on, reviewed_at, occurred_at, opened, date, "
    "review_date, 时间, 创建时间, 创建日期, 已创建, 发生时间, 审核时间, 标注时间, 日期",
    "consent": "user_consent, consent_given, has_consent, consented, consent_basis, consent_status, "
    "同意, 授权, 用户同意, 用户授权, 是否同意, 是否授权",
    "error": "error_message, 错误, 错误信息, 报错",
    "metadata": "meta, 元数据",
    "subject": "summary, title, 概要, 摘要, 标题, 主题, 工单标题",
    "description": "body, details, 描述, 问题描述, 工单内容, 详情",
    "score": "rating, user_rating, satisfaction_score, satisfaction_rating, csat, feedback, user_feedback, "
    "评分, 满意度, 用户反馈",
    "tags": "labels, 标签",
    "status": "状态",
    "priority": "urgency, 优先级",
    "reviewer": "reviewed_by, reviewer_name, annotator, labeler, labeller, expert, "
    "审核人, 审核员, 评审人, 标注人, 标注员, 标注者, 专家",
    "decision": "决定, 决策, 审核结论, 审核结果, 处理意见, 是否采纳, 结论",
    "verdict": "pass_fail, correct, is_correct, 判定, 是否正确",
    "risk": "risk_level, severity, 风险, 风险等级, 风险级别, 严重程度",
    "expected_outcome": "expected, expected_output, expected_answer, expected_result, expected_response, "
    "expected_behaviour, expected_behavior, correct_answer, corrected_output, correction, ideal, ideal_answer, "
    "reference_answer, 期望结果, 预期结果, 期望输出, 预期输出, 期望回答, 正确答案, 标准答案, 参考答案",
    "expected_tools": "expected_tool, expected_calls, expected_tool_calls, 期望工具, 预期工具, 应调用工具",
    "forbidden_tools": "forbidden_tool, forbidden_calls, 禁止工具, 禁用工具, 禁止调用工具",
    "must_contain": "must_include, should_contain, 必须包含, 应包含",
    "must_not_contain": "must_not_include, should_not_contain, 不得包含, 不能包含, 禁止包含, 不应包含",
    "failure_layer": "layer, 失败层, 故障层, 失败层级, 故障层级, 失败环节",
    "failed_turn": "failing_turn, 失败轮次, 出错轮次",
    "agent": "智能体",
    "behaviours": "behaviors, behaviour, behavior, 行为",
    "slices": "slice, 切片",
    "suite": "套件, 测试集",
    "group": "分组",
    "root_cause": "根因, 根本原因",
    "fixed_by": "修复, 修复方式",
    "reason": "comment, comments, note, notes, remarks, rationale, 原因, 理由, 备注, 评论, 注释",
}
_CUSTOM_FIELD = re.compile(r"(?:custom field|自定义字段|自定义域)\s*\((.*)\)")


@lru_cache(4096)
def squeezed(name: str) -> str:
    """A name without its letter case, spacing, punctuation and width."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


_RANKED_FIELDS = {
    squeezed(name): (rank, field)
    for field, names in _NAMES.items()
    for rank, name in enumerate([field, *names.split(",")])
}


class Columns:
    """Which casemill field each column holds. The names in `params.yaml` come before the usual ones."""

    def __init__(self, params: IntakeParams) -> None:
        self.params = params
        self._known = _RANKED_FIELDS | {squeezed(name): (-1, field) for name, field in params.columns.items()}
        self.by_field = lru_cache(1024)(self._by_field)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process keeps one copy, with what it has learnt of the headers."""
        return _columns_for, (self.params.model_dump_json(exclude_unset=True),)

    def field(self, name: str) -> str | None:
        return self._ranked(name)[1]

    def is_known(self, name: str) -> bool:
        return len(name) < 200 and self.field(name) is not None

    def _ranked(self, name: str) -> tuple[int, str | None]:
        name = unicodedata.normalize("NFKC", name).casefold().strip()
        if name.startswith("context:"):
            return 0, "ignore"
        if custom := _CUSTOM_FIELD.fullmatch(name):
            name = custom[1]
        # A header may explain itself in brackets: `Risk (low/medium/high)`.
        return self._known.get(squeezed(name)) or self._known.get(squeezed(name.partition("(")[0]), (0, None))

    def _by_field(self, names: Iterable[str]) -> dict[str, str]:
        ranked = sorted((rank, name, field) for name in names for rank, field in [self._ranked(name)] if field)
        return {field: name for _, name, field in reversed(ranked) if field != "ignore"}


@lru_cache(1)
def _columns_for(params: str) -> Columns:
    return Columns(IntakeParams.model_validate_json(params))
