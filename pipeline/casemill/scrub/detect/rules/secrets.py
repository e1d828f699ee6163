"""Keys, tokens and passwords."""

import re

from casemill.scrub.detect.rules.context import START, labelled, words
from casemill.scrub.detect.rules.rule import Match, Rule
from casemill.scrub.detect.spans import CERTAIN, LIKELY, SECRET, SURE

_ISSUED_TOKEN = "|".join(
    (
        r"(?:sk|rk)[-_][\w-]{16,}",
        r"(?:gh[pousr]|github_pat|hf|npm|gsk|whsec|shpat|shpss|dop_v1|lsv2|r8|sbp|ntn|lin_api)_\w{20,}",
        r"(?:glpat|xox[abeprs]|xapp|pypi|xai|pplx|tvly|GOCSPX)-[\w-]{16,}",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}",
        r"(?:LTAI|AKID)[A-Za-z0-9]{12,}",
        r"AIza[\w-]{30,}",
        r"dapi[0-9a-f]{32}",
        r"(?:ya29|hvs)\.[\w-]{20,}",
        r"SG\.[\w-]{16,}\.[\w-]{16,}",
        r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"\d{8,10}:AA[\w-]{30,}",
    )
)
_PLACEHOLDER = re.compile(
    r"(?i)x{5}|\*{3}|\.{3}|^your|[-_]your|placeholder|redacted|^[<{%\[]|^\$[{(A-Z_]+[})]?$|^\$[{(]"
    r"|^(?:null|none|nil|true|false|undefined|string|str|text|required|optional|pass(?:word)?|secret|token|pwd)$"
)
_MADE_UP = re.compile("(?i)example|dummy|fake|change_?me")
_COMPLAINT = re.compile(
    r"(?i).*(?:ed|ing|ly|[ai]ble|ive|less)|(?:in)?(?:correct|valid|secure)|wrong|right|weak|strong|safe|unsafe|fine|okay"
    "|good|long|short|empty|blank|lost|gone|stolen|forgotten|broken|hidden|unknown|reset|private|different|same|ready"
    "|mandatory|necessary|important|temporary|below|above|here|there|again|today|now|what|this|that|work|login|mine"
)
_CODE = re.compile(
    r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:\.[A-Za-z_]+)+|[A-Z]+(?:_[A-Z]+)+|[a-z]+(?:_[a-z]+)+|https?://.*|/.*|[a-z_]+=[a-z_].*"
)
_PASSWORD_LABEL = r"pass(?:word|wd|phrase|code)|" + words("pwd|pw|pass") + "|密码|密碼|口令"
_KEY_LABEL = (
    r"(?:api|access|secret|private|auth|app|account|license|encryption|signing|subscription)[ _-]?key"
    r"|secret|credentials?|sess(?:ion)?id=|(?<!page_)(?<!page)(?<!next_)(?<!next)token|密钥|秘钥|令牌"
)
_PIN_LABEL = (
    words("pin(?: code)?|cvv2?|cvc|otp|passcode|(?:security|verification|one-time|2fa) code") + "|验证码|安全码|校验码"
)
_VALUE = r"[!#-&(-+\--:<-\[\]-_a-~]{0,199}[!#-&*+/-9=@-Z^_a-z~]"


def _mixes_kinds(value: str) -> bool:
    return bool(re.search("[0-9]", value) and re.search("[A-Za-z]", value))


def _certain_if(is_clear: object, value: str) -> float:
    return CERTAIN if is_clear and not _MADE_UP.search(value) else SURE


def _judge_token(match: Match) -> float:
    token = match[0]
    if not re.search("[0-9A-Z]", token) or not re.search("[A-Za-z0-9]{10}", token):
        return 0
    return LIKELY if _PLACEHOLDER.search(token) or _MADE_UP.search(token) or len(set(token)) < 10 else CERTAIN


def _judge_embedded(match: Match) -> float:
    value = match["value"]
    return 0 if _PLACEHOLDER.search(value) else _certain_if(_mixes_kinds(value), value)


def _judge_password(match: Match) -> float:
    """A plain word is a value only if it ends the clause and is no complaint (`my password is wrong`)."""
    value = match["value"]
    gap = match.string[match.start() : match.start("value")]
    if len(value) < 4 or _PLACEHOLDER.search(value) or _CODE.fullmatch(value):
        return 0
    assigned = re.search("[:=是为]", gap)
    if re.match(r"(?i)pass\b", gap) and not assigned:
        return 0
    if _mixes_kinds(value) and not re.fullmatch(r"\d+-[a-z]+|\d+(?:st|nd|rd|th)", value):
        return _certain_if(assigned and len(value) >= 8, value)
    if value.isdigit() or re.search(r"[@#$%^&*!][A-Za-z]|[a-z][A-Z]", value):
        return SURE
    after = match.string[match.end() : match.end() + 1]
    stands_alone = after in "\n.,;&\"'`" and (assigned or " is " in gap) and not _COMPLAINT.fullmatch(value)
    return LIKELY if stands_alone or gap[-1] == "=" else 0


def _judge_quoted(match: Match) -> float:
    """A sentence about passwords, as a translation file holds, is none."""
    return 0 if _PLACEHOLDER.search(match["value"]) or re.search("(?i)password |[.:]$|密码", match["value"]) else SURE


def _judge_key(match: Match) -> float:
    value = match["value"]
    random_looking = _mixes_kinds(value) or len(re.findall("[a-z][A-Z]", value)) >= 4
    if not random_looking or _PLACEHOLDER.search(value) or _CODE.fullmatch(value):
        return 0
    if re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+|[a-z]\w*\.[a-z_]+", value):
        return 0
    named_key = re.match("(?i)api|access|secret|private|bearer", match[0])
    return _certain_if(named_key and len(value) >= 20, value)


def _judge_key_line(match: Match) -> float:
    return LIKELY if all(re.search(kind, match[0]) for kind in ("[a-z]", "[A-Z]", r"\d")) else 0


_KEY_VALUE = START + r"[A-Za-z0-9][\w+/.~-]{6,}[\w+/]={0,2}"
RULES = (
    Rule(SECRET, rf"(?<![\w-])(?:{_ISSUED_TOKEN})", _judge_token, hard=True),
    Rule(
        SECRET,
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\s\\]*[\w+/=]{16,})+"
        r"(?:[\s\\\w+/=]{0,40}-----END [A-Z ]{0,40}-----)?",
        lambda _: CERTAIN,
        hard=True,
    ),
    Rule(SECRET, r"(?<![^\n])[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?(?![^ \n])", _judge_key_line),
    Rule(SECRET, r"AKIA[A-Z0-9]{16}[^\w]{1,6}(?P<value>[A-Za-z0-9+/]{40})"),
    Rule(SECRET, r"://[^\s:/@\"]{0,64}:(?P<value>[^\s/\"]{1,128})@[\w\[]", _judge_embedded, hard=True),
    Rule(SECRET, r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{20,})"),
    Rule(SECRET, r"[?&](?i:key|sig|signature|auth|code|x-amz-signature)=(?P<value>[\w%+/.~-]{16,})", _judge_key),
    Rule(SECRET, rf"(?:(?i:bearer)|Basic) (?P<value>{_KEY_VALUE})", _judge_key, hard=True),
    Rule(SECRET, labelled(_KEY_LABEL, _KEY_VALUE), _judge_key, hard=True),
    Rule(
        SECRET,
        rf"(?i:{_PASSWORD_LABEL})(?i:(?: for [\w ]{{1,24}}?)?(?: is| was| to| as| now|是|为|改成|改为|设为|设置为))*"
        rf"(?:[\\\"'*]{{0,3}} ?(?::|=>?))?\*{{0,2}} {{0,3}}[\\\"'`]{{0,2}}(?<![A-Za-z])(?P<value>{_VALUE})",
        _judge_password,
        hard=True,
    ),
    Rule(
        SECRET, rf"(?i:{_PASSWORD_LABEL})[\"']?(?: ?[:=] ?| is )[\"'](?P<value>[^\"'\n\\]{{4,80}})[\"']", _judge_quoted
    ),
    Rule(SECRET, r" (?:-u|--user) [\"']?[\w.@-]{1,64}:(?P<value>[^\s\"']{4,128})", _judge_embedded),
    Rule(SECRET, labelled(_PIN_LABEL, START + r"\d{3,8}") + r"(?![\w-])"),
)
