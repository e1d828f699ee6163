"""Phone numbers. Digits alone make none: a product id looks the same."""

import re

from casemill.scrub.detect.rules.context import (
    HAN,
    NUMBER_END,
    NUMBER_START,
    business_label_unless,
    digits,
    followed_by,
    is_arithmetic,
    labelled,
    preceded_by,
    words,
)
from casemill.scrub.detect.rules.rule import Match, Rule
from casemill.scrub.detect.spans import CERTAIN, LIKELY, PHONE, SURE

_EXTENSION = r"(?: ?(?:x|ext\.? ?|转)\d{1,6})?"
_GROUPS = r"(?:\(\d{1,5}\)[ .-]?)?\d{1,12}(?:(?:[ .-]| - )\d{2,8}){0,5}"
_PHONE_LABEL = (
    words("(?:tele|cell|mobile|home|work)?phone(?:number)?|tel|ph|mobile|mob|cell|fax|whatsapp|landline|telefon|tél")
    + r"|\b[mtp]:|电话|電話|手机|手機|座机|传真|联系方式|致电|拨打"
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
_after_topic = preceded_by(
    words("about|regarding|ids?|items?|products?|orders?") + rf"(?:(?!{_PHONE_LABEL}|call|reach|text|contact).)*\Z", 60
)
_has_business_label = business_label_unless(_PHONE_LABEL + "|contact|callback|联系")
_before_phone_word = followed_by(r"[ (,-]{1,3}(?:office|mobile|cell|home|work|fax|phone)\b")
_before_unit = followed_by(r" ?(?:元|块|万|円|次|人|个|米|(?:dollars|euros|usd|eur|miles|points|times|bytes|ms|km)\b)")
_near_chinese = preceded_by(f"[{HAN}]", 12)
_DATE_OR_AMOUNT = re.compile(
    r"(?:19|20)\d\d[-. ][01]?\d[-. ][0-3]?\d(?: \d\d)?|[0-3]?\d[-.][0-3]?\d[-.](?:19|20)\d\d(?: \d\d)?|\d+\.\d+"
    r"|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d{1,3}(?:[ .]\d00)?(?:[ .]000)+|\d{1,3}(?:\.\d{1,3}){3}"
    r"|[01]?\d{3} ?- ?[012]\d[03]0"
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


def _is_hotline(match: Match) -> bool:
    """In China only companies have 400 and 800 numbers."""
    return bool(re.fullmatch(r"[48]00\d{7}", digits(match[0])) and (_near_chinese(match) or not match[0].isascii()))


def _is_other_number(match: Match) -> bool:
    return _has_business_label(match) or is_arithmetic(match) or _before_unit(match) or _is_hotline(match)


def _judge_international(match: Match) -> float:
    if len(_phone_digits(match[0])) < 8 or _DATE_OR_AMOUNT.fullmatch(match[0].lstrip("+")) or _before_unit(match):
        return 0
    return 0 if match[0][1:].isdigit() and is_arithmetic(match) else _certain_if_dialable(match[0], "US")


def _judge_north_american(match: Match) -> float:
    if _is_hotline(match) or ("(" not in match[0] and _has_business_label(match)):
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
    if re.search(r"(?i)[ _]id\b", match[0]) or _is_hotline(match):
        return 0
    if not 7 <= count <= 15 or _DATE_OR_AMOUNT.fullmatch(value) or (count < 10 and _before_unit(match)):
        return 0
    # Dialling plans are slow to consult, and a Chinese mobile has a rule of its own.
    if count < 10 or re.fullmatch(_CHINESE_MOBILE, value):
        return SURE
    return max(
        _certain_if_dialable(value, region) for region in (("GB", "CN") if value.lstrip("(")[0] == "0" else ("US",))
    )


def _judge_other(match: Match) -> float:
    """A number in groups needs a trunk prefix or a word about phoning. A bare one needs the word."""
    value = match[0]
    count = len(_phone_digits(value))
    if not 7 <= count <= 13 or _DATE_OR_AMOUNT.fullmatch(value) or _is_other_number(match):
        return 0
    if _before_phone_word(match) or (_after_phone_word(match) and not (value.isdigit() and _after_topic(match))):
        return SURE
    has_prefix = value[0] in "0(" and count >= 8 and not value.isdigit()
    return LIKELY if has_prefix or re.fullmatch(r"07\d{9}", value) else 0


_INTERNATIONAL = rf"(?<![\w+])(?:\+ ?[1-9]\d{{0,2}}|\(\+[1-9]\d{{0,2}}\))[ .-]?(?:\(0\) ?)?{_GROUPS}{_EXTENSION}(?!\d)"
_NORTH_AMERICAN = r"(?:(?:00)?1[ .-])?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3}(?:-\d{3}-|\.\d{3}\.| \d{3}[ -]))\d{4}"
_CHINESE_MOBILE = r"(?<![\w#$€£¥])(?<!\d[-.])(?:(?:00)?86[ -]?)?1[3-9]\d(?:[ -]?\d{4}[ -]?\d{4}| \d{3} \d{5})"
_ANY_NUMBER = r"(?:\(\d{1,5}\)[ .-]?)?\d(?:[ .-]?\d){5,14}"

RULES = (
    Rule(PHONE, _INTERNATIONAL, _judge_international, hard=True),
    Rule(PHONE, NUMBER_START + _NORTH_AMERICAN + _EXTENSION + NUMBER_END, _judge_north_american, hard=True),
    Rule(PHONE, _CHINESE_MOBILE + NUMBER_END, _judge_chinese_mobile, hard=True),
    Rule(PHONE, labelled(_PHONE_LABEL, _GROUPS + _EXTENSION) + NUMBER_END, _judge_labelled, hard=True),
    Rule(PHONE, rf"{NUMBER_START}{_ANY_NUMBER}{_EXTENSION}{NUMBER_END}(?!:\d)", _judge_other),
    Rule(PHONE, "[幺一][三四五六七八九](?:[ ,-]?[零〇幺一二三四五六七八九]){9}"),
)
