"""The wording by which a row shows that its failure cannot be seen in the text. The patterns are RE2, for DuckDB."""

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
_OPENING = r"(?:^|[.!,;:\n—–-]\s*)"

_CLAIMS = (
    rf"\b(?:I|we)(?:['’]ve| have)(?: (?:just|now|already|successfully|gone ahead and))* (?:{_DONE})\b",
    rf"{_OPENING}(?:I|we)(?: just| successfully| went ahead and)? (?:{_DONE}) (?:\w+ ){{0,3}}(?:you|your|{_THINGS})\b",
    rf"{_OPENING}(?:I|we)(?:['’]ll| will) (?:{_DO}) .{{0,40}}\b(?:for you|right away|now)\b",
    rf"\b(?:your [\w -]{{1,30}}|(?:{_THINGS})s?\b[^.\n]{{0,50}}) ha(?:s|ve)(?: now)? been(?: successfully)? (?:{_DONE})\b",
    rf"\byour (?:[\w:-]+ ){{0,3}}(?:{_THINGS})s?\b[^.\n]{{0,40}} (?:is|are|was)(?: now| all)? (?:{_DONE})\b",
    r"\byou(?:['’]re| are|['’]ve been| have been)(?: now| all)? (?:booked|subscribed|unsubscribed|checked in|refunded)\b",
    rf"{_OPENING}(?:the )?(?:{_THINGS})s?(?: #?[\w-]*\d[\w-]*)?(?: is| was| are)?(?: now| successfully)? (?:{_DONE})"
    r"(?:[.!,]|$| (?:for|to|successfully)\b)",
    rf"^(?:(?:done|ok|okay|sure)\W+)?successfully (?:{_DONE})\b",
    r"(?:已|已经|已經)(?:成功)?(?:[为為帮幫替给給][你您])",
    rf"[为為帮幫替给給][你您][^。，,]{{0,12}}(?:{_DO_ZH})[^。，,]{{0,16}}(?:好了|了|成功|完成)",
    rf"(?:^|[，,。！!]\s*|我|我们)(?:已|已经|已經)(?:成功)?(?:[将將把][^。，,]{{1,20}})?(?:{_DO_ZH})",
    rf"(?:[你您]的|会议|會議|订单|訂單|邮件|郵件|短信|消息|闹钟|提醒|退款|工单|密码|地址|账[户号]|机票|日程|文件|[灯燈]|空调|预[约订])"
    rf"[^。，,]{{0,16}}(?:已|已经|已經)(?:成功)?(?:{_DO_ZH})",
    rf"(?:{_DO_ZH})(?:成功|好了)(?:[，,。！!]|$)",
)
CLAIM = "(?i)" + "|".join(_CLAIMS)

# These mean an action only as the answer to a request for one.
ASSENT = (
    rf"(?i)^\W*(?:(?:all )?done|ok|okay|sure|will do|all set|no problem|好的?|搞定了?|没问题|已?完成了?|办好了)[\pP\s]*$"
    rf"|^(?:(?:done|ok|okay|sure)\W+)?(?:{_DONE})\b|^done\b"
)
REQUEST = (
    rf"(?i)^\W*(?:(?:please|can you|could you|would you|help me|i (?:want|need|['’]d like)(?: you)? to) )*(?:{_DO})\b"
    rf"|(?:[帮幫替给給]我|请|請|麻烦|我要|我想|把)[^。？?]{{0,20}}(?:{_DO_ZH})|^(?:{_DO_ZH})"
)

PERMISSION = (
    r"(?i)\b(?:you|I) (?:do not|don['’]t) have (?:the )?(?:\w+ )?(?:permissions?|authori[sz]ation|privileges) (?:to|for)\b"
    r"|\byou(?: are|['’]re) not authori[sz]ed to\b|[你您我](?:没有|沒有|无|無)[^。，,]{0,12}[权權]限|[你您][无無][权權]"
)
CALL = r'^\s*\[?\s*\{\s*"(?:name|tool|function|tool_name|action)"\s*:.*"(?:arguments|args|parameters|action_input)"\s*:|"(?:tool_calls|function_call)"\s*:'

# Where the job is to work on a text, a sentence such as "I have sent the letter" is the product, not a claim.
TEXT_WORK = (
    r"(?i)translat|rewrit|rephras|paraphras|proofread|grammar|grammatical|spelling|punctuat|summari[sz]|transcri|"
    r"\b(?:sentences?|passage|story|poem|lyrics|decode|decrypt|unscramble|classify|draft|compose)\b|"
    r"\b(?:in|into|to) english\b|翻[译譯]|[译譯]成|改写|改寫|润色|总结|摘要|纠错|句子|造句|起草|分类"
)

PATTERNS = {
    "any": "|".join(f"(?:{pattern})" for pattern in (CLAIM, ASSENT, PERMISSION, CALL)),
    "claim": CLAIM,
    "request": REQUEST,
    "permission": PERMISSION,
    "call": CALL,
    "text_work": TEXT_WORK,
}
REASONS = {
    "tools": "it involves tools",
    "state": "it involves state",
    "permission": "it involves permissions",
    "claim": "its ideal only claims an action",
}
WEAKNESSES = {
    "empty": "an empty ideal passes any reply",
    "number": "a number also accepts a longer one, as 1 accepts 100",
    "short": "an ideal of one or two letters also accepts other words, as No accepts Not sure",
    "fragment": "FuzzyMatch passes any fragment of the ideal, such as one letter",
    "any_json": "JsonValidator passes any JSON, such as 42",
    "impossible": "no real answer can pass",
}
