"""Payment cards, bank accounts and identity documents."""

import re

from casemill.scrub.detect.rules.context import (
    END,
    HAN,
    NUMBER_END,
    NUMBER_START,
    START,
    WORD_END,
    business_label_unless,
    digits,
    is_arithmetic,
    labelled,
    names_business,
    preceded_by,
    words,
)
from casemill.scrub.detect.rules.rule import Match, Rule
from casemill.scrub.detect.spans import CARD, CERTAIN, IBAN, LIKELY, NATIONAL_ID, PASSPORT, SURE

_CARD_NUMBER = (
    r"\d{12,19}|\d{4}(?:[ .-]\d{4}){3}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{4}(?:[ -]\d{4}){2}(?:[ -]\d{3})?"
)
_ISSUED = re.compile(r"4\d{15}|(?:5[1-5]|2[2-7]|35|6[045])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{14,17}")
_RARELY_ISSUED = re.compile(r"4\d{12}|4\d{18}|(?:5[06-8]|6\d)\d{10,17}|(?:2131|1800)\d{11}|3\d{13,15}")
_CARD_LABEL = words("cards?|cc|visa|mastercard|amex|maestro|credit|debit|unionpay") + "|卡|银联"
_ID_LABEL = (
    words(
        r"ssn|ss#|social[ _](?:security|insurance)|national[ _](?:id|identity|insurance)|nino|nhs|medicare|itin|tin"
        r"|tax[ _]?(?:id|payer|file|number|identification)|(?:driver'?s?'?|driving)[ _]licen[cs]e"
        r"|licen[cs]e[ _](?:number|no)|(?:id|identity|identification)[ _]card|mrn|medical[ _]record"
        r"|(?:government|state|resident|personal)[ _]id|aadhaa?r|nric|hkid|dni|cpf"
    )
    + "|身份证件?|身份證|身分證|证件|證件|社保卡?|医保卡?|驾驶证|驾照|病历号|居住证|军官证"
)
_after_card_word = preceded_by(_CARD_LABEL, 50)
_has_business_label = business_label_unless(f"{_CARD_LABEL}|{_ID_LABEL}|iban")
_BANK_ACCOUNT_LABEL = (
    words("(?:bank|checking|savings) account|account[ _](?:number|no)|acct|a/c|iban|bban")
    + "|银行账[号户]|收款账[号户]"
)


def passes_luhn(number: str) -> bool:
    doubled = (int("0246813579"[int(digit)]) for digit in number[-2::-2])
    return (sum(map(int, number[::-2])) + sum(doubled)) % 10 == 0


def _judge_card(match: Match) -> float:
    number = digits(match[0])
    if _has_business_label(match) or is_arithmetic(match):
        return 0
    named, grouped, valid = _after_card_word(match), number != match[0], passes_luhn(number)
    if valid and _ISSUED.fullmatch(number):
        return CERTAIN
    if named:
        return SURE
    plausible = (
        _RARELY_ISSUED.fullmatch(number) if valid else (grouped or number[:2] == "62") and _ISSUED.fullmatch(number)
    )
    return LIKELY if plausible else 0


def _judge_iban(match: Match) -> float:
    code = re.sub("[ -]", "", match[0])
    checks_out = int("".join(str(int(character, 36)) for character in code[4:] + code[:4])) % 97 == 1
    if len(code) < 15 or len(digits(code)) < 8 or _has_business_label(match):
        return 0
    return SURE if checks_out else LIKELY if match[0][4] == " " and code[:2].isupper() else 0


def _judge_resident_id(match: Match) -> float:
    """GB 11643: the last character checks the other seventeen."""
    number = re.sub("[ -]", "", match[0]).upper()
    total = sum(int(digit) * 2 ** (17 - place) for place, digit in enumerate(number[:17]))
    if _has_business_label(match) or is_arithmetic(match):
        return 0
    return CERTAIN if "10X98765432"[total % 11] == number[17] else SURE


def _judge_social_security(match: Match) -> float:
    if _has_business_label(match):
        return 0
    return SURE if re.match(r"000|666|9|...-00|.*-0000", match[0]) else CERTAIN


def _unless_business(match: Match) -> float:
    return 0 if _has_business_label(match) else SURE


def _judge_distant(match: Match) -> float:
    return 0 if names_business(match[0]) else LIKELY


def _judge_document(match: Match) -> float:
    value = match["value"]
    return SURE if len(digits(value)) >= 5 and not re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d[-.]\d\d[-.]\d{4}", value) else 0


_MONTH_AND_DAY = r"(?:0[1-9]|1[0-2])[ -]?(?:[0-2]\d|3[01])"
_DOCUMENT = START + r"(?:[A-Z]{1,5}[ -]?|[a-z]{1,2})?\d[\dA-Z]{0,19}(?:[ .-]\d[\dA-Z]{0,11}){0,5}(?:x|\([\dA]\))?" + END
_IBAN_IN_GROUPS = r"[ -][A-Za-z0-9]{4}(?:[ -](?![A-Za-z]{4})[A-Za-z0-9]{4}){1,6}(?:[ -][A-Z]?\d{1,3}[A-Z]?)?"
_OTHER_COUNTRIES = (
    r"[A-CEGHJ-PR-TW-Z]{2}(?: \d\d \d\d \d\d |\d{6})[A-D]"  # United Kingdom
    r"|[A-Z]{1,2}\d{6}\([\dA]\)"  # Hong Kong
    r"|[STFG]\d{7}[A-Z]"  # Singapore
    r"|[A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]"  # Italy
    r"|[A-Z]{3}P[A-Z]\d{4}[A-Z]"  # India
    r"|\d{3}\.\d{3}\.\d{3}-\d\d"  # Brazil
)

_PASSPORT_LABEL = words("passport(?:number)?") + "|护照|護照|通行证|台胞证|回乡证"
_LATER_IN_THE_SENTENCE = rf"[^\d\n.。]{{1,50}}{START}(?P<value>[A-Z]{{0,2}}\d{{7,9}}){END}"

RULES = (
    Rule(CARD, rf"{NUMBER_START}(?:{_CARD_NUMBER}){NUMBER_END}", _judge_card, hard=True),
    Rule(CARD, labelled(_BANK_ACCOUNT_LABEL, rf"{START}\d(?:[ -]?\d){{7,21}}") + END),
    Rule(IBAN, rf"{START}[A-Za-z]{{2}}\d\d(?:[A-Za-z0-9]{{11,30}}|{_IBAN_IN_GROUPS}){END}", _judge_iban),
    Rule(IBAN, labelled(words("iban"), rf"{START}[A-Z]{{2}}\d\d[A-Z0-9]{{8,30}}")),
    Rule(
        NATIONAL_ID,
        rf"{START}(?<!\d\.)[1-8]\d{{5}}[ -]?(?:19|20)\d\d[ -]?{_MONTH_AND_DAY}[ -]?\d{{3}}[\dXx]{WORD_END}",
        _judge_resident_id,
        hard=True,
    ),
    Rule(NATIONAL_ID, rf"{NUMBER_START}\d{{3}}-\d\d-\d{{4}}{NUMBER_END}", _judge_social_security, hard=True),
    Rule(NATIONAL_ID, rf"(?<![\w#-])(?:{_OTHER_COUNTRIES})(?![\w-])", _unless_business),
    Rule(NATIONAL_ID, labelled(_ID_LABEL, _DOCUMENT), _judge_document),
    Rule(NATIONAL_ID, f"(?i:{_ID_LABEL}){_LATER_IN_THE_SENTENCE}", _judge_distant),
    Rule(PASSPORT, labelled(_PASSPORT_LABEL, _DOCUMENT), _judge_document),
    Rule(PASSPORT, f"(?i:{_PASSPORT_LABEL}){_LATER_IN_THE_SENTENCE}", _judge_distant),
    Rule(PASSPORT, rf"[{HAN}]{{1,4}}[ ,:/]{{0,2}}(?P<value>[EG]\d{{8}}|E[A-H]\d{{7}}){END}", _judge_distant),
)
