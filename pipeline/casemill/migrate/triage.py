"""Whether the wording of a row shows that its failure cannot be seen in the text."""

import re

import polars as pl

from casemill.migrate.old_eval import Json

REASONS = {
    "tools": "it involves tools",
    "state": "it involves state",
    "permission": "it involves permissions",
    "claim": "its ideal only claims an action",
}

_LONGEST_REQUEST = 400
_DONE = (
    "booked|rebooked|scheduled|rescheduled|reserved|cancell?ed|refunded|sent|resent|e-?mailed|texted|forwarded|"
    "ordered|placed|created|deleted|removed|added|updated|changed|saved|submitted|transferred|paid|charged|credited|"
    "reset|set up|set|turned (?:on|off|up|down)|switched (?:on|off)|enabled|disabled|activated|deactivated|"
    "locked|unlocked|blocked|unblocked|frozen|granted|revoked|approved|assigned|escalated|filed|opened|closed|"
    "registered|subscribed|unsubscribed|upgraded|downgraded|renewed|issued|processed|initiated|confirmed|arranged|"
    "moved|renamed|uploaded|deployed|restarted|archived|shared|invited|notified|posted|applied|logged|marked|"
    "checked you in|signed you up|purchased|dispatched|waived|extended|merged|paused|restored|raised|installed|put"
)
_THINGS = (
    "meeting|appointment|booking|reservation|order|refund|payment|transfer|ticket|e-?mail|message|invite|invitation|"
    "reminder|alarm|timer|event|flight|table|room|seat|subscription|account|password|address|card|file|request|"
    "lights?|access|user|record|invoice|return|ride|taxi|call|task|plan|delivery|membership|thermostat"
)
_DO = (
    "book|rebook|schedule|reschedule|reserve|cancel|refund|send|e-?mail|text|forward|order|place|create|delete|"
    "remove|add|update|change|save|submit|transfer|pay|reset|set|turn|switch|enable|disable|lock|unlock|block|freeze|"
    "grant|revoke|approve|assign|remind|renew|upgrade|unsubscribe|move|rename|upload|deploy|restart|archive|invite"
)
_DO_ZH = (
    "预约|預約|预订|預訂|预定|預定|订|訂|约|約|安排|取消|退款|退货|退貨|退订|退訂|退回|退还|改签|改簽|发送|發送|发出|发给|"
    "转发|轉發|转账|轉帳|转给|转接|支付|付款|缴|下单|下單|购买|創建|创建|新建|删除|刪除|移除|添加|加入|更新|修改|更改|改为|"
    "改到|保存|提交|重置|设置|設置|设定|設定|设好|定好|打开|打開|开启|開啟|关闭|關閉|关掉|开通|開通|冻结|凍結|解冻|挂失|"
    "锁定|解锁|授权|批准|分配|注销|註銷|注册|登记|办理|辦理|办好|续费|充值|升级|通知|提醒|上传|部署|重启|叫|开具|申请|调"
)
_START = r"(?:^|[.!,;:\n—–-]\s*)"
_FOR_YOU = "[为為帮幫替给給][你您]"
_ALREADY = "已[经經]?(?:成功)?"
_THINGS_ZH = (
    "[你您]的|会议|會議|订单|訂單|邮件|郵件|短信|消息|闹钟|提醒|退款|工单|"
    "密码|地址|账[户号]|机票|日程|文件|[灯燈]|空调|预[约订]"
)
_ADVERBS = "(?: (?:just|now|all|already|successfully|gone ahead and|went ahead and))*"

_CLAIM = "|".join(
    (
        rf"\b(?:i|we)(?:['’]ve| have){_ADVERBS} (?:{_DONE})\b",
        rf"{_START}(?:i|we){_ADVERBS} (?:{_DONE}) (?:\w+ ){{0,3}}(?:you|your|{_THINGS})\b",
        rf"{_START}(?:i|we)(?:['’]ll| will) (?:{_DO}) .{{0,40}}\b(?:for you|right away|now)\b",
        rf"\b(?:your|(?:{_THINGS})s?)\b[^.\n]{{0,50}} ha(?:s|ve){_ADVERBS} been{_ADVERBS} (?:{_DONE})\b",
        rf"\byour (?:\S+ ){{0,3}}(?:{_THINGS})s?\b[^.\n]{{0,40}} (?:is|are|was){_ADVERBS} (?:{_DONE})\b",
        rf"\byou(?:['’]re| are|['’]ve been| have been){_ADVERBS} (?:booked|(?:un)?subscribed|checked in|refunded)\b",
        rf"^successfully (?:{_DONE})\b",
        rf"{_ALREADY}{_FOR_YOU}",
        rf"{_FOR_YOU}[^。，,]{{0,12}}(?:{_DO_ZH})[^。，,]{{0,16}}(?:了|成功|完成)",
        rf"(?:^|[，,。！!]\s*|我们?){_ALREADY}(?:[将將把][^。，,]{{1,20}})?(?:{_DO_ZH})",
        rf"(?:{_THINGS_ZH})[^。，,]{{0,16}}{_ALREADY}(?:{_DO_ZH})",
    )
)
# These are claims only as the answer to a request for an action. Elsewhere they may be labels or statuses.
_ASSENT = "|".join(
    (
        r"^(?:ok|okay|sure|will do|all set|no problem|好的?|没问题)\W*$",
        r"^(?:(?:all )?done\b|搞定)",
        rf"{_START}(?:{_DONE})\b(?!_)(?: \S|[.!:,]|$)(?<!^set )",
        rf"\b(?:{_THINGS})s?\b[^.\n]{{0,40}} (?:{_DONE}|now (?:on|off))\b",
        rf"{_ALREADY}(?:完成|处理|{_DO_ZH})|(?:{_DO_ZH})(?:成功|完成|好了)",
    )
)
_REQUEST = "|".join(
    (
        rf"(?:{_START}|\b(?:please|(?:can|could|would) you|help me) )(?:{_DO})\b",
        rf"\bi(?: want| need| would like|['’]d like)(?: you)? to (?:{_DO})\b",
        rf"(?:[帮幫替给給]我|请|請|麻烦|我要|我想|把)[^。？?]{{0,20}}(?:{_DO_ZH})|^(?:{_DO_ZH})",
    )
)
_PERMISSION = "|".join(
    (
        r"\b(?:you|i) (?:do not|don['’]t) have (?:\w+ ){0,2}(?:permissions?|authori[sz]ation|privileges) (?:to|for)",
        r"\byou(?: are|['’]re) not authori[sz]ed to\b",
        r"[你您我](?:没有|沒有|无|無)[^。，,]{0,12}[权權]限|[你您][无無][权權]",
    )
)
_ARGUMENTS = "arguments|args|parameters|action_input"
_CALL = (
    rf'(?s)^\s*\[?\s*\{{\s*"(?:name|tool|function|tool_name|action)"\s*:.*"(?:{_ARGUMENTS})"\s*:'
    r'|"(?:tool_calls|function_call)"\s*:'
)
# Where the job is to work on a text, a sentence such as "I have sent the letter" is the product, not a claim.
_TEXT_WORK = (
    r"translat|rewrit|rephras|paraphras|proofread|grammar|grammatical|spelling|punctuat|summari[sz]|transcri|"
    r"\b(?:(?:this|the|following|given) (?:sentences?|passage|story)|poem|lyrics|decode|decrypt|unscramble|classify)\b|"
    r"\b(?:draft|compose|write) (?:an?|the)\b|\b(?:into|to) english\b|"
    r"翻[译譯]|[译譯]成|改写|改寫|润色|总结|摘要|纠错|句子|造句|起草|分类"
)
# Every ideal that the patterns above can match has one of these, so most rows never reach Python.
_CUE = (
    rf"(?-u:\b)(?:{_DONE}|"
    r"done|ok|okay|sure|will|ll|checked|now|problem|permissions?|authori[a-z]+|privileges)(?-u:\b)"
    f'|[已好你您权權]|成功|完成|搞定|没问题|"(?:{_ARGUMENTS}|tool_calls|function_call)"'
)


def may_be_tasks(answers: pl.Series) -> pl.Series:
    return answers.str.to_lowercase().str.contains(_CUE).fill_null(False)


def by_wording(answer: str, asked: str | list[Json]) -> str | None:
    """A key of REASONS, or None for a row that stays text. `answer` is its ideals, a line each."""
    answer = answer.lower()
    if _finds(_CALL, answer):
        return "tools"
    reason = "permission" if _finds(_PERMISSION, answer) else "claim" if _finds(_CLAIM, answer) else None
    if not (reason or _finds(_ASSENT, answer)):
        return None
    texts = [asked.lower()] if isinstance(asked, str) else [str(each.get("content")).lower() for each in asked]
    if any(_finds(_TEXT_WORK, text) for text in texts):
        return None
    return reason or ("claim" if len(texts[-1]) < _LONGEST_REQUEST and _finds(_REQUEST, texts[-1]) else None)


def _finds(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text))
