"""What the words around a value say about it."""

import re
from collections.abc import Callable

from casemill.scrub.detect.rules.rule import Match

HAN = "\u3400-\u9fff"
START = r"(?<![A-Za-z0-9])"
END = r"(?![A-Za-z0-9])"
NUMBER_START = r"(?<![\w#$€£¥])(?<!\w[-.])"
WORD_END = r"(?![\dA-Z_%])(?![a-z]{1,12}\d)(?![a-z]\b)"
"""A word may be typed straight after a number, but the number may not run on as a code."""
NUMBER_END = WORD_END + r"(?![-.]\d)"

_FILLER = (
    r"(?:[ \n:=#\"'`*|()\[\]>_.\\,-]|number|num|no|nr|id|is|was|are|it's|its|it|as|to|now|be|should|would|has|been"
    r"|changed|updated|on file|here|reads|号码|号|码|是|为|就|改成|改|换成|如下|【|「)"
)


def labelled(label: str, value: str) -> str:
    """A pattern for a value that follows its label, with only filler such as ` number is: ` between them."""
    return rf"(?i:(?:{label}){_FILLER}{{0,12}}?)(?P<value>{value})"


def words(alternatives: str) -> str:
    """Whole English words, which may be parts of a snake_case key."""
    return rf"(?<![A-Za-z])(?:{alternatives})(?![A-Za-z])"


def preceded_by(pattern: str, within: int) -> Callable[[Match], bool]:
    compiled = re.compile(pattern, re.ASCII | re.IGNORECASE)
    return lambda match: bool(compiled.search(match.string, max(0, match.start() - within), match.start()))


def followed_by(pattern: str) -> Callable[[Match], bool]:
    compiled = re.compile(pattern, re.ASCII | re.IGNORECASE)
    return lambda match: bool(compiled.match(match.string, match.end()))


def digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)


_BUSINESS_LABEL = (
    words(
        "orders?|tracking|invoice|ticket|case|ref|reference|booking|reservation|confirmation|transaction|txn|product|item"
        "|sku|serial|part|model|isbn|ean|upc|imei|shipment|parcel|package|waybill|flight|version|build|batch|receipt|claim"
        "|po|rma|trace|request|timestamp|total|amount|price|balance|seed|voucher|coupon|variant"
    )
    + "|订单|单号|运单|快递|流水|编号|货号|序列号|型号|票号|发票|交易|工单|商品|版本|金额|时间戳|条码|批次"
)
_BUSINESS_FILLER = r"(?:s|code|number|num|n[or]\.?|ids?|is|was|are|:\n|[ :=#/\"'`*|(\[_\\-]|号码|号|是|为)"
has_business_label = preceded_by(rf"(?:{_BUSINESS_LABEL}){_BUSINESS_FILLER}{{0,12}}\Z", 40)
names_business = re.compile(_BUSINESS_LABEL, re.IGNORECASE).search
_after_operator = preceded_by(r"(?:[\d)] ?[-+*×÷^=]| [*/×÷^]| =|\\\w+\{) ?\Z", 12)
_before_operator = followed_by(r" ?[-+*×÷^] ?\d| ?= ?[-\d?]| / \d")


def business_label_unless(own_label: str) -> Callable[[Match], bool]:
    """In `the phone for this order is ...`, the number is a phone's after all."""
    has_own_label = preceded_by(rf"(?:{own_label})[^\d,.;?!\n。]*\Z", 60)
    return lambda match: has_business_label(match) and not has_own_label(match)


def is_arithmetic(match: Match) -> bool:
    return _after_operator(match) or _before_operator(match)
