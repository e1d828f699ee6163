"""E-mail addresses, also where they are spelt out."""

import re

from casemill.scrub.detect.rules.context import (
    HAN,
    preceded_by,
)
from casemill.scrub.detect.rules.rule import Match, Rule
from casemill.scrub.detect.spans import CERTAIN, EMAIL, SURE

_LETTER = "A-Za-z0-9À-ÖØ-öø-ɏͰ-ӿ"
_MAILBOX = rf"(?<![{_LETTER}])[{_LETTER}](?:[{_LETTER}._%+-]|'[A-Za-z]){{0,63}}"
_DOMAIN = rf"(?:[{_LETTER}][{_LETTER}-]{{0,62}}\.){{1,6}}(?:[a-z]{{2,24}}|[A-Z]{{2,24}}|[A-Z][a-z]{{1,23}})"
_RESERVED_DOMAIN = re.compile(r"[@.](?:example\.(?:com|org|net)|test|example|invalid|localhost)$")
_FILE_NAME = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|service)$|^git@")
_in_connection_string = preceded_by(r"://[^\s/]*\Z", 200)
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


_SPELT_MAILBOX = r"\b\w[\w.+-]{0,40}(?: dot \w{1,20}){0,2}"
_SPELT_DOMAIN = rf"(?:[\w-]{{2,30}}{_DOT}){{1,3}}(?:com|org|net|edu|gov|io|cn|uk|de)\b"

RULES = (
    Rule(EMAIL, rf"{_MAILBOX}@{_DOMAIN}(?![A-Za-z0-9(])", _judge_email, hard=True),
    Rule(EMAIL, _SPELT_MAILBOX + _AT + _SPELT_DOMAIN, _judge_spelt_email),
    Rule(EMAIL, rf"{_MAILBOX}@{_PROVIDER}\b"),
    Rule(EMAIL, rf"(?<![{HAN}])[{HAN}]{{2,4}}\d{{0,6}}@{_DOMAIN}"),
)
