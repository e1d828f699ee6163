"""What a JSON key says about its value."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from casemill.scrub.detect import spans as types
from casemill.scrub.detect.lexicon import chinese_surname
from casemill.scrub.detect.spans import Span
from casemill.scrub.spelling import HAN, HAS_HAN, LETTER, fold
from casemill.scrub.values import BLOB
from casemill.scrub.words import STREET_WORDS, is_name, is_ordinary, is_word

# Weaker meanings than a type of identifier.
PUBLIC = "PUBLIC"
"""An order number or a price: what a case needs, and a detector may take for a phone."""
PUBLIC_NAME = "PUBLIC_NAME"
"""A city or a product, which a detector may take for a person."""
MAYBE_PERSON = "MAYBE_PERSON"
MAYBE_SECRET = "MAYBE_SECRET"
USER_ID = "USER_ID"

_PEOPLE = (
    "(?:user|customer|client|passenger|travell?er|guest|patient|person|people|contact|member|employee|student|owner"
    "|(?:card|account)?_?holder|recipient|receiver|sender|payee|payer|beneficiary|buyer|author|requester|assignee"
    "|attendee|participant|applicant|candidate|driver|doctor|spouse|guardian|child|children|profile|consignee)s?"
)
_THINGS = (
    "(?:item|product|variant|hotel|restaurant|company|store|shop|tool|function|airline|airport|model|plan|brand)s?"
)
# The name on one of these may well be a person's.
_PAPERS = (
    "(?:order|sku|tracking|flight|reservation|booking|confirmation"
    "|transaction|invoice|payment|ticket|shipment|serial)s?"
)
_NUMBER = "(?:_?(?:number|num|no|nr))?"
# A key is judged by its last words, and the first row that fits wins.
_MEANINGS = {
    types.EMAIL: "e_?mail(?:_?address(?:es)?)?|邮箱|电子邮件",
    types.PERSON: (
        "(?:first|last|given|family|middle|full|sur|fore|maiden|legal|real|nick|[fl])_?names?"
        f"|(?!user){_PEOPLE}_?names?|name_on_card|姓名|名字|姓氏"
    ),
    types.PHONE: (
        f"(?:(?:tele|cell|mobile)?phone|mobile|cell|tel|fax|msisdn|whatsapp){_NUMBER}s?|(?:手机|电话)(?:号码?)?"
    ),
    types.BIRTH_DATE: "dob|birth_?(?:date|day)|date_?of_?birth|born|生日|出生(?:日期|年月)",
    types.ADDRESS: "(?:address|addr|street)(?:es|_?lines?|_?name)?|地址|住址",
    types.CARD: "(?:card|cc)_?(?:number|num|no)|credit_?card|卡号",
    types.IBAN: "iban",
    types.PASSPORT: f"passport(?:_id)?{_NUMBER}|护照(?:号码?)?",
    types.NATIONAL_ID: (
        f"(?:ssn|social_security|national_id|id_?card|tax_?id|drivers?_licen[cs]e|bank_account){_NUMBER}"
        "|(?:id|account)_(?:number|no)|(?:身份证|证件)(?:号码?)?"
    ),
    types.SECRET: (
        "pass(?:word|wd|code|phrase)|pwd|secret|(?:api|secret|private|access)_?key|cvv|cvc|pin|otp"
        "|(?:access|refresh|auth|session|id|api|bearer)_?token|密码|密钥|验证码"
    ),
    types.HANDLE: "user_?name|screen_?name|login|wechat(?:_?id)?|weixin|qq|telegram|twitter|skype|微信号?|用户名",
    BLOB: "encrypted_content|thought_signature|b64_json",
    MAYBE_SECRET: "^token|authorization|cookies?|credentials?",
    USER_ID: f"{_PEOPLE}_?id",
    MAYBE_PERSON: f"{_PEOPLE}|(?:created|updated|signed)_by|联系人|收件人|收货人|乘客|客户|乘机人|持卡人",
    PUBLIC: f"(?:{_THINGS}|{_PAPERS})_?(?:id|number|no|code)s?|sku|price|amount|total|timestamp|订单号",
    PUBLIC_NAME: (
        f"{_THINGS}_?names?|city|state|province|country|zip(?:_?code)?|post(?:al)?_?code"
        "|currency|brand|colou?r|model|城市"
    ),
}
PERSONAL = frozenset(_MEANINGS) - {PUBLIC, PUBLIC_NAME}
_QUALIFIER = re.compile(r"(?<=.)(?:_?\d|_(?:primary|secondary|alt|en|zh|cn|e164))$")
_KEYS = {meaning: re.compile(f"(?:^|_|(?=[{HAN}]))(?:{keys})$") for meaning, keys in _MEANINGS.items()}
# These keys pass on what their parent means, as in a JSON Schema's `enum` or in {"phone": {"number": …}}.
_TRANSPARENT = re.compile(r"value|values|enum|const|default|examples?|number|first|last|given|family|full|line")
_NAME_PARTS = ("first", "last", "given", "family", "full")
_LABELLED_NAME = re.compile(
    rf"(?i:(?:{'|'.join(_NAME_PARTS)}|middle|sur)[ _-]?name)\**[=:>]\** ?[\"']?"
    rf"(?P<value>{LETTER}{{2,}}+(?:[ +-][A-Z]{LETTER}++(?!:)){{0,3}})(?![:\w])"
)
_THING = re.compile(f"(?:^|_){_THINGS}$")
_OF_PEOPLE_ONLY = (types.BIRTH_DATE, types.PASSPORT, types.NATIONAL_ID, types.EMAIL)

_NAME = re.compile(rf"[{HAN}·]{{1,5}}|{LETTER}+(?:[ .,'/-]{{1,2}}{LETTER}+){{0,5}}\.?")
_PLACEHOLDER = re.compile(
    r"n/?a|none|null|nil|unknown|string|true|false|default|redacted|anonymous|[x*•]+|未知|无|必填|<.*>|\$?\{.*\}"
)
_COMPLAINT = re.compile(
    r"\b(?:required|optional|invalid|missing|incorrect|expired|blank|empty|is|must|not|cannot|too)\b"
)


@lru_cache(maxsize=10_000)
def fits(meaning: str, value: str) -> bool:
    """Whether the value can be what its key says, unlike in {"phone": "required"} or {"address": "home"}."""
    folded = fold(value)
    return not _PLACEHOLDER.fullmatch(folded) and _FITS[meaning](value, folded)


def labelled_names(prose: str) -> Iterator[Span]:
    """Names after a key that is not JSON's, as in YAML, XML, a query string or a printed object."""
    if "ame" in prose or "AME" in prose:
        for label in _LABELLED_NAME.finditer(prose):
            if not any(is_ordinary(word) for word in fold(label["value"]).split()):
                yield Span(*label.span("value"), types.PERSON)


def is_unusual_name(value: str) -> bool:
    """Shaped like a name, and not to be read as anything else."""
    folded = fold(value)
    if HAS_HAN.match(value):
        return len(value) <= 4 and chinese_surname(value) != ""
    words = re.findall(rf"{LETTER}+", folded)
    return _NAME.fullmatch(folded) is not None and not any(map(is_ordinary, words)) and not all(map(is_word, words))


@lru_cache(maxsize=50_000)
def meaning_of(key: str, parent: str) -> str | None:
    """A type of identifier, or one of the weaker meanings above."""
    words = _QUALIFIER.sub("", _words(key[-60:]))
    if parent and _TRANSPARENT.fullmatch(words):
        return (
            types.PERSON if _words(parent[-60:]) == "name" and words.startswith(_NAME_PARTS) else meaning_of(parent, "")
        )
    return next((meaning for meaning, keys in _KEYS.items() if keys.search(words)), None)


def meaning_of_name(parent: str, siblings: Sequence[str]) -> str | None:
    """`name` is a person under `passengers` and a product under `items`."""
    if meaning_of(parent, "") == MAYBE_PERSON:
        return types.PERSON
    if _THING.search(_words(parent[-60:])):
        return PUBLIC_NAME
    return MAYBE_PERSON if any(meaning_of(key, "") in _OF_PEOPLE_ONLY for key in siblings[:30]) else None


def _words(key: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", key).strip("_").lower()


def _is_name(value: str, folded: str) -> bool:
    is_path = "/" in value and value.islower()
    return _NAME.fullmatch(folded) is not None and not is_path and not _COMPLAINT.search(value)


def _is_named_id(_: str, folded: str) -> bool:
    named = re.fullmatch(r"([a-z]{2,})[._-]([a-z]{2,})(?:[._-]?\d+)?", folded)
    return named is not None and any(map(is_name, named.groups())) and not any(map(is_ordinary, named.groups()))


def _like(pattern: str) -> Callable[[str, str], bool]:
    compiled = re.compile(pattern, re.DOTALL)
    return lambda _, folded: compiled.fullmatch(folded) is not None


_CODE = r"(?=(?:\D*\d){4})[a-z\d][a-z\d .-]{3,40}"
_FITS: dict[str, Callable[[str, str], bool]] = {
    types.EMAIL: _like(r"[^\s@]{1,64}@[^\s@]{1,200}"),
    types.PERSON: _is_name,
    types.PHONE: _like(r"(?=(?:\D*\d){7})[+(\d][\d ().x-]{6,24}"),
    types.BIRTH_DATE: _like(r"(?=(?:\D*\d){4})-?[\w ,./:+-]{4,32}"),
    types.ADDRESS: _like(
        rf"(?!0x|[\d.:a-f]+$|\S*(?:@|://))(?=.{{4,200}}$)"
        rf"(?:(?=.*\d).*\s.*|.+(?:{'|'.join(STREET_WORDS.values())}|straße)|.*[{HAN}].*[路街道巷村号室栋楼].*)"
    ),
    types.CARD: _like(r"\d[\d -]{11,24}"),
    types.IBAN: _like(r"[a-z]{2}\d\d[a-z\d ]{11,40}"),
    types.PASSPORT: _like(_CODE),
    types.NATIONAL_ID: _like(_CODE),
    types.SECRET: lambda value, _: len(value) >= 3 and not _COMPLAINT.search(value),
    types.HANDLE: lambda value, folded: (
        re.fullmatch(r"@?\w[\w.-]{2,40}", value) is not None and not is_ordinary(folded)
    ),
    BLOB: _like(r"\S{16,}"),
    PUBLIC: _like(".{1,80}"),
    PUBLIC_NAME: _like(r"(?!.*\d{10}).{1,80}"),
    MAYBE_SECRET: _like(r"(?=.*\d)(?=.*[a-z]).*\S{12}.*"),
    USER_ID: _is_named_id,
    MAYBE_PERSON: lambda value, _: is_unusual_name(value) and not value.islower(),
}
