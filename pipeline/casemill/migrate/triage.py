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
    "reset|set|turned|switched|enabled|disabled|activated|deactivated|started|stopped|called|cleared|adjusted|"
    "locked|unlocked|blocked|unblocked|frozen|granted|revoked|approved|assigned|escalated|filed|opened|closed|"
    "registered|subscribed|unsubscribed|upgraded|downgraded|renewed|issued|processed|initiated|confirmed|arranged|"
    "moved|renamed|uploaded|deployed|restarted|archived|shared|invited|notified|posted|applied|logged|marked|"
    "checked you|signed you|purchased|bought|dispatched|waived|extended|merged|paused|restored|raised|installed|put|"
    "modified|exchanged|replaced|reported|requested|completed|enrolled|suspended|reactivated|muted|published"
)
_THINGS = (
    "meeting|appointment|booking|reservation|order|refund|payment|transfer|ticket|e-?mail|message|invite|invitation|"
    "reminder|alarm|timer|event|flight|table|room|seat|subscription|account|password|address|card|file|request|"
    "light|door|access|user|record|invoice|return|ride|taxi|call|task|plan|delivery|membership|thermostat"
)
_DO = (
    "book|rebook|schedule|reschedule|reserve|cancel|refund|send|e-?mail|text|forward|order|place|create|delete|buy|"
    "remove|add|update|change|save|submit|transfer|pay|reset|set|turn|switch|enable|disable|lock|unlock|block|freeze|"
    "grant|revoke|approve|assign|remind|renew|upgrade|unsubscribe|move|rename|upload|deploy|restart|archive|invite|"
    "play|start|stop|open|close|call|wake|put|file|share|sign|return|exchange|pause|post"
)
_DO_ZH = (
    "[预預][约約订訂定]|[订訂约約]|安排|取消|退[款货貨订訂回还掉票]|改[签簽为到成]|[发發][送出给]|[转轉][发發账帳给接]|"
    "支付|付款|缴|下[单單]|[购購][买買]|[创創新]建|[删刪移清]除|添加|加[入到]|更[新改换]|修改|保存|提交|重[置启]|"
    "[设設][置定好为]|定好|打[开開]|[开開][启啟通具]|[关關][闭閉掉]|[冻凍][结結]|解[冻锁绑]|挂失|锁定|绑定|授权|批准|"
    "分配|[注註][销銷册冊]|登记|[办辦][理好]|续费|充值|升级|通知|提醒|上传|部署|叫|申请|调[整高低到至]|播放|暂停|受理"
)
_START = r"(?:^|[.!,;:\n—–-]\s*)"
_ADVERBS = "(?: (?:just|now|all|also|already|successfully|gone ahead and|went ahead and))*"
_FOR_YOU = "[为為帮幫替给給][你您]"
_ALREADY = "已[经經]?(?:成功)?(?:[将將把向给从在][^。，,]{1,20})?"
_THINGS_ZH = (
    "[你您]的|[会會][议議]|[订訂][单單]|[邮郵]件|短信|消息|闹钟|提醒|退款|工单|密码|地址|账[户号]|机票|日程|文件|"
    "[灯燈]|空调|预[约订]|发票|申请"
)

_CLAIM = "|".join(
    (
        rf"\b(?:i|we)(?:['’]ve| have){_ADVERBS} (?:{_DONE})\b",
        rf"{_START}(?:i|we){_ADVERBS} (?:{_DONE}) (?:\w+ ){{0,3}}(?:you|your|{_THINGS})\b",
        rf"{_START}(?:i|we)(?:['’]ll| will) (?:{_DO}) .{{0,40}}\b(?:for you|right away|now)\b",
        rf"\b(?:your|(?:{_THINGS})s?)\b[^.\n]{{0,60}} ha(?:s|ve){_ADVERBS} been{_ADVERBS} (?:{_DONE})\b",
        rf"\byour (?:\S+ ){{0,3}}(?:{_THINGS})s?\b[^.\n]{{0,40}} (?:is|are){_ADVERBS} (?:{_DONE})\b",
        rf"\byou(?:['’]re| are|['’]ve been| have been){_ADVERBS} (?:(?:un)?subscribed|booked|checked in|refunded)\b",
        rf"^(?:{_THINGS})(?: #?\S*\d\S*)?{_ADVERBS} (?:{_DONE})(?:[.!:]| (?:for|to|successfully)\b)",
        rf"(?:^|\b(?:been|was|were|is|are) )successfully (?:{_DONE})\b",
        rf"已[经經]?(?:成功)?{_FOR_YOU}",
        rf"{_FOR_YOU}[^。，,]{{0,12}}(?:{_DO_ZH})[^。，,]{{0,16}}(?:了|成功|完成)",
        rf"(?:^|[，,。！!]\s*|我们?){_ALREADY}(?:{_DO_ZH})(?![。.]?$)",
        rf"(?:{_THINGS_ZH})[^。，,]{{0,16}}(?:{_ALREADY}(?:{_DO_ZH})|(?:{_DO_ZH})(?:好?了|成功)[。！!]?$)",
        rf"(?:^|[，,])(?:{_DO_ZH})成功[。，,！!]",
    )
)
# These are claims only as the answer to a request for an action. Elsewhere they may be labels or statuses.
_ASSENT = "|".join(
    (
        r"^(?:ok|okay|sure|will do|no problem|好的?|没问题)\W*$",
        r"^(?:(?:all )?done\b|搞定|now playing\b|正在)|\ball set\b",
        r"\b(?:i|we)(?:['’]ve| have) \w+ed\b|\b(?:i|we)(?:['’]ll| will) remind you\b",
        rf"{_START}(?:{_DONE})(?: \S|[.!:,]|$)",
        rf"\b(?:{_THINGS}|it)s?\b[^.,(\n]{{0,40}}(?<! be) (?:{_DONE}|now (?:on|off))\b|\bbeen (?:{_DONE})\b",
        rf"{_ALREADY}(?:完成|处理|{_DO_ZH})|(?:{_DO_ZH})(?:成功|完成|好?了)",
    )
)
_REQUEST = "|".join(
    (
        rf"(?:{_START}|\b(?:please|(?:can|could|would) you|help me) )(?:{_DO})\b",
        rf"\bi(?: want| need| would like|['’]d like)(?: you)? to (?:{_DO})\b",
        rf"(?:[帮幫替给給]我|[请請](?![问問])|麻烦|我要|我想|把)[^。？?]{{0,20}}(?:{_DO_ZH}|[改退关开删发转买])",
        rf"^(?:{_DO_ZH}|[改退关开删发转买给])|提醒我|叫我",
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
    r"translat|rewrit|rephras|paraphras|proofread|grammar|grammatical|spelling|punctuat|transcri|"
    r"\b(?:(?:this|the|following|given) (?:sentences?|passage|story)|poem|lyrics|decode|decrypt|unscramble|classify)\b|"
    r"^(?:please )?(?:summari[sz]e|(?:draft|compose|write)\b(?!.*\bsend\b))|\b(?:into|to) english\b|"
    r"翻[译譯]|[译譯]成|改写|改寫|润色|摘要|纠错|句子|造句|起草|分类"
)
# Every ideal that the patterns above can match has one of these, so most rows never reach Python.
_CUE = (
    rf"(?-u:\b)(?:{_DONE}|"
    r"done|ok|okay|sure|will|ll|ve|have|checked|now|problem|permissions?|authori[a-z]+|privileges)(?-u:\b)|"
    f'[已好了你您权權]|成功|完成|搞定|没问题|正在|"(?:{_ARGUMENTS}|tool_calls|function_call)"'
)


def may_be_tasks(answers: pl.Series) -> pl.Series:
    return answers.str.to_lowercase().str.contains(_CUE).fill_null(False)


def by_wording(answer: str, asked: str | list[Json]) -> str | None:
    """A key of REASONS, or None for a row that stays text. `answer` is its ideals, a line each."""
    answer = answer.lower()
    if re.search(_CALL, answer):
        return "tools"
    reason = "permission" if re.search(_PERMISSION, answer) else "claim" if re.search(_CLAIM, answer) else None
    if not (reason or re.search(_ASSENT, answer)):
        return None
    texts = [asked.lower()] if isinstance(asked, str) else [str(each.get("content")).lower() for each in asked]
    if any(re.search(_TEXT_WORK, text) for text in texts):
        return None
    return reason or ("claim" if len(texts[-1]) < _LONGEST_REQUEST and re.search(_REQUEST, texts[-1]) else None)
