"""E-mail addresses and phone numbers."""

import re

from casemill.scrub.detect.rules.context import (
    HAN,
    NUMBER_END,
    NUMBER_START,
    digits,
    followed_by,
    has_business_label,
    is_arithmetic,
    labelled,
    preceded_by,
    words,
)
from casemill.scrub.detect.rules.rule import Match, Rule
from casemill.scrub.detect.spans import CERTAIN, EMAIL, LIKELY, PHONE, SURE

_LETTER = "A-Za-z0-9À-ÖØ-öø-ɏͰ-ӿ"
_MAILBOX = rf"(?<![{_LETTER}])[{_LETTER}](?:[{_LETTER}._%+-]|'[A-Za-z]){{0,63}}"
_DOMAIN = rf"(?:[{_LETTER}][{_LETTER}-]{{0,62}}\.){{1,6}}(?:[a-z]{{2,24}}|[A-Z]{{2,24}}|[A-Z][a-z]{{1,23}})"
_RESERVED_DOMAIN = re.compile(r"[@.](?:example\.(?:com|org|net)|test|example|invalid|localhost)$")
_FILE_NAME = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|service)$|^git@")
_in_connection_string = preceded_by(r"://[^\s/@]*\Z", 200)
_AT = r"(?: ?[\[({](?i:at)[\])}] ?| @ ?|@ | (?i:at) |%40|艾特|#)"
_DOT = r"(?: ?[\[({](?i:dot)[\])}] ?| (?i:dot) | \. |\.|点)"
_PROVIDER = "(?i:gmail|yahoo|hotmail|outlook|icloud|proton(?:mail)?|aol|qq|163|126|sina|foxmail)"


def _judge_email(match: Match) -> float:
    address = match[0].lower()
    if _FILE_NAME.search(address) or _in_connection_string(match):
        return 0
    return SURE if _RESERVED_DOMAIN.search(address) else CERTAIN


def _judge_spelt_email(match: Match) -> float:
    """`look at amazon.com` is no address: a bare `at` needs a spelt dot or a mail provider."""
    marked = re.search(r"[@%\[({]|艾特|(?i: dot )", match[0])
    return SURE if marked or re.search(rf"(?:(?i: at )|#){_PROVIDER}\b", match[0]) else 0


_EXTENSION = r"(?: ?(?:x|ext\.? ?|转)\d{1,6})?"
_GROUPS = r"(?:\(\d{1,5}\)[ .-]?)?\d{1,12}(?:(?:[ .-]| - )\d{2,8}){0,5}"
_PHONE_LABEL = (
    words("(?:tele|cell|mobile|home|work)?phone(?:number)?|tel|mobile|mob|cell|fax|whatsapp|landline|telefon|tél")
    + "|电话|電話|手机|手機|座机|传真|联系方式|致电|拨打"
)
_after_phone_word = preceded_by(
    _PHONE_LABEL
    + "|联系|号码|打给|回电|短信|"
    + words(
        "call(?:ed|ing|s|back)?|text|sms|dial|ring|reach(?:ed|able)?|contact(?:ed)?"
        "|messages?|answering|(?:my|his|her|new|this|their) number|desk|office"
    ),
    60,
)
_before_phone_word = followed_by(r"[ (,-]{1,3}(?:office|mobile|cell|home|work|fax|phone)\b")
_before_unit = followed_by(r" ?(?:元|块|万|円|次|人|个|米|(?:dollars|euros|usd|eur|miles|points|times|bytes|ms|km)\b)")
_near_chinese = preceded_by(f"[{HAN}]", 12)
_DATE_OR_AMOUNT = re.compile(
    r"(?:19|20)\d\d[-. ][01]?\d[-. ][0-3]?\d(?: \d\d)?|[0-3]?\d[-.][0-3]?\d[-.](?:19|20)\d\d(?: \d\d)?|\d+\.\d+"
    r"|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d{1,3}(?:[ .]\d00)?(?:[ .]000)+|\d{1,3}(?:\.\d{1,3}){3}|[01]?\d{3} ?- ?[012]\d[03]0"
)
_FICTIONAL_OR_TOLL_FREE = re.compile(
    r"1?(?:\d{3}55501\d\d|8(?:00|33|44|55|66|77|88)\d{7})|447700900\d{3}|442079460\d{3}"
)


def _phone_digits(text: str) -> str:
    return digits(re.split("[xe转]", text)[0])


def _certain_if_dialable(text: str, region: str) -> float:
    import phonenumbers

    if _FICTIONAL_OR_TOLL_FREE.fullmatch(_phone_digits(text)):
        return SURE
    try:
        return CERTAIN if phonenumbers.is_valid_number(phonenumbers.parse(text, region)) else SURE
    except phonenumbers.NumberParseException:
        return SURE


def _is_other_number(match: Match) -> bool:
    return has_business_label(match) or is_arithmetic(match) or _before_unit(match)


def _judge_international(match: Match) -> float:
    if len(_phone_digits(match[0])) < 8 or _DATE_OR_AMOUNT.fullmatch(match[0].lstrip("+")) or _before_unit(match):
        return 0
    return 0 if match[0][1:].isdigit() and is_arithmetic(match) else _certain_if_dialable(match[0], "US")


def _judge_north_american(match: Match) -> float:
    if has_business_label(match):
        return 0
    if match[0].replace(" ", "").isdigit() and not _after_phone_word(match):
        return LIKELY
    return _certain_if_dialable(match[0], "US")


def _judge_chinese_mobile(match: Match) -> float:
    if _is_other_number(match):
        return 0
    return CERTAIN if _near_chinese(match) or _after_phone_word(match) else SURE


def _judge_labelled(match: Match) -> float:
    value = match["value"]
    count = len(_phone_digits(value))
    if not 7 <= count <= 15 or _DATE_OR_AMOUNT.fullmatch(value) or (count < 10 and _before_unit(match)):
        return 0
    return max(_certain_if_dialable(value, region) for region in ("US", "GB", "CN")) if count >= 10 else SURE


def _judge_other(match: Match) -> float:
    """A number in groups needs a trunk prefix or a word about phoning. A bare one needs the word."""
    value = match[0]
    count = len(_phone_digits(value))
    if not 7 <= count <= 13 or _DATE_OR_AMOUNT.fullmatch(value) or _is_other_number(match):
        return 0
    if _after_phone_word(match) or _before_phone_word(match):
        return SURE
    has_prefix = value[0] in "0(" and count >= 8 and not value.isdigit()
    return LIKELY if has_prefix or re.fullmatch(r"07\d{9}", value) else 0


RULES = (
    Rule(EMAIL, rf"{_MAILBOX}@{_DOMAIN}(?![A-Za-z0-9(])", _judge_email, hard=True),
    Rule(
        EMAIL,
        rf"\b\w[\w.+-]{{0,40}}(?: dot \w{{1,20}}){{0,2}}{_AT}(?:[\w-]{{2,30}}{_DOT}){{1,3}}(?:com|org|net|edu|gov|io|cn|uk|de)\b",
        _judge_spelt_email,
    ),
    Rule(EMAIL, rf"{_MAILBOX}@{_PROVIDER}\b"),
    Rule(EMAIL, rf"(?<![{HAN}])[{HAN}]{{2,4}}\d{{0,6}}@{_DOMAIN}"),
    Rule(
        PHONE,
        rf"(?<![\w+])(?:\+ ?[1-9]\d{{0,2}}|\(\+[1-9]\d{{0,2}}\))[ .-]?(?:\(0\) ?)?{_GROUPS}{_EXTENSION}(?!\d)",
        _judge_international,
        hard=True,
    ),
    Rule(
        PHONE,
        rf"{NUMBER_START}(?:(?:00)?1[ .-])?(?:\(\d{{3}}\)[ -]?\d{{3}}[ .-]?|\d{{3}}(?:-\d{{3}}-|\.\d{{3}}\.| \d{{3}}[ -]))"
        rf"\d{{4}}{_EXTENSION}{NUMBER_END}",
        _judge_north_american,
        hard=True,
    ),
    Rule(
        PHONE,
        rf"(?<![\w#$€£¥])(?<!\d[-.])(?:(?:00)?86[ -]?)?1[3-9]\d(?:[ -]?\d{{4}}[ -]?\d{{4}}| \d{{3}} \d{{5}}){NUMBER_END}",
        _judge_chinese_mobile,
        hard=True,
    ),
    Rule(PHONE, labelled(_PHONE_LABEL, rf"{_GROUPS}{_EXTENSION}") + NUMBER_END, _judge_labelled, hard=True),
    Rule(
        PHONE,
        rf"{NUMBER_START}(?:\(\d{{1,5}}\)[ .-]?)?\d(?:[ .-]?\d){{5,14}}{_EXTENSION}{NUMBER_END}(?!:\d)",
        _judge_other,
    ),
    Rule(PHONE, "[幺一][三四五六七八九](?:[ ,-]?[零〇幺一二三四五六七八九]){9}"),
)
