"""What a question says about its answer. Alone, "April 5, 1990" is a date like any other."""

import re
from collections.abc import Iterator

from casemill.scrub import dates
from casemill.scrub.detect import spans as types
from casemill.scrub.detect.spans import SURE, Span
from casemill.scrub.evidence import is_unusual_name
from casemill.scrub.spelling import fold

ANSWER = "answer:"
"""Begins the key of a text that answers a question, before the types that were asked for."""

_QUESTIONS = {
    types.BIRTH_DATE: ("birth", "dob", "born", "生日", "出生"),
    types.PERSON: ("your name", "full name", "first name", "last name", "surname", "姓名", "名字", "贵姓"),
    types.SECRET: ("password", "passcode", "your pin", "verification code", "security code", "密码", "验证码"),
}
# An answer may also give the day of a journey, and a stage reads no clock.
_BORN_BEFORE = 2020
_BARE_ANSWER = re.compile(r"\s*(?:(?i:it's|it is|sure,|yes,) |是)?(?P<value>.{2,60}?)[.。!\s]*")
_LONGEST_BARE_ANSWER = 80


def answer_key(question: str) -> str:
    lowered = question.lower()
    asked = [name for name, cues in _QUESTIONS.items() for cue in cues if cue in lowered]
    return ANSWER + " ".join(asked) if asked else ""


def answered(text: str, key: str) -> Iterator[Span]:
    if types.BIRTH_DATE in key:
        for written in dates.DATE.finditer(fold(text)):
            if any(spelled.day.year < _BORN_BEFORE for spelled in dates.readings(written[0])):
                yield Span(*written.span(), types.BIRTH_DATE, SURE)
    if len(text) <= _LONGEST_BARE_ANSWER and (bare := _BARE_ANSWER.fullmatch(text)):
        if types.SECRET in key and re.fullmatch(r"(?=.*\d)[!-~]{4,}", bare["value"]):
            yield Span(*bare.span("value"), types.SECRET, SURE)
        elif types.PERSON in key and is_unusual_name(bare["value"]):
            yield Span(*bare.span("value"), types.PERSON, SURE)
