"""Which of the workspace's tools some requests are likely to need."""

import re
from collections import Counter

from casemill.migrate.lines import parsed
from casemill.migrate.old_eval import Json
from casemill.migrate.shapes import tool_definitions
from casemill.store.tables import row_groups
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case

MOST_SUGGESTIONS = 4

# A request and a tool's name seldom share a word, least of all across languages.
_SUBJECTS = (
    r"calendar|meeting|event|appointment|会议|會議|日程|日历|预约",
    r"flight|reservation|booking|seat|机票|航班|座位|改签",
    r"hotel|room|酒店|房间",
    r"restaurant|table|餐厅|订位",
    r"e?mail|邮件|郵件",
    r"message|sms|短信|消息",
    r"order|purchase|订单|訂單|下单",
    r"refund|退款|退货",
    r"pay|transfer|invoice|支付|付款|转账|发票",
    r"remind|alarm|timer|提醒|闹钟",
    r"ticket|issue|工单",
    r"account|password|账[户号]|密码",
    r"address|地址",
    r"file|document|文件|文档",
    r"light|thermostat|device|灯|空调",
    r"taxi|ride|打车|叫车",
)
_ACTIONS = (
    r"create|book|schedule|reserve|add|约|订(?!单)|安排|创建|添加",
    r"cancel|delete|remove|取消|删除|退订",
    r"update|change|modify|reschedule|move|改|更新",
    r"send|sent|forward|发",
)


def known_tools(workspace: Workspace, authored: list[Case]) -> dict[str, Json]:
    """Definitions by name: of authored cases, of the last build's incidents and cases, and bare names of tools.yaml."""
    known = {name: {"name": name} for name in workspace.tools.tools}
    for path, column in {
        workspace.table("validate", "incidents"): "tools",
        workspace.dataset / "cases.parquet": "available_tools",
    }.items():
        listings = {
            listing
            for part in (row_groups(path, [column]) if path.exists() else ())
            for listing in part[column].unique()
        }
        known |= {tool["name"]: tool for listing in sorted(listings) for tool in tool_definitions(parsed(listing))}
    return known | {
        tool.name: tool.model_dump(exclude_defaults=True) for case in authored for tool in case.available_tools
    }


def suggested_tools(texts: list[str], known: dict[str, Json]) -> list[Json]:
    """The likeliest first. A tool must share a subject with the texts, and then ranks by shared actions too."""
    wanted = Counter(concept for text in texts for concept in _concepts(text))
    scores = {}
    for name, tool in known.items():
        in_name = _concepts(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name))
        in_description = _concepts(str(tool.get("description", "")))
        if (in_name | in_description) & wanted.keys() - set(_ACTIONS):
            scores[name] = sum(2 * wanted[each] for each in in_name) + sum(wanted[each] for each in in_description)
    return [known[name] for name in sorted(scores, key=lambda name: (-scores[name], name))[:MOST_SUGGESTIONS]]


def _concepts(text: str) -> set[str]:
    """The subjects and actions that a text names, and its long words, for subjects that are not listed."""
    text = text.lower()
    listed = {
        pattern for pattern in (*_SUBJECTS, *_ACTIONS) if re.search(rf"(?:(?<![a-z])|(?![a-z]))(?:{pattern})", text)
    }
    words = {word.removesuffix("s") for word in re.findall("[a-z]{6,}", text)} if len(text) < 200 else set()
    return listed | {word for word in words if not re.match("|".join(_ACTIONS), word)}
