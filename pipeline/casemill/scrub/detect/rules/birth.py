"""Birth dates. Only a label tells one from a travel date, which a case needs."""

import re

from casemill.scrub.detect.rules.context import START, labelled, words
from casemill.scrub.detect.rules.rule import Match, Rule
from casemill.scrub.detect.spans import BIRTH_DATE, LIKELY, SURE

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_DAY = r"[0-3]?\d(?i:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_NUMERAL = "[〇零一二三四五六七八九十]"
_FULL_DATE = "|".join(
    (
        rf"{_YEAR}[-/. ][01]?\d[-/. ][0-3]?\d",
        rf"[0-3]?\d[-/. ][0-3]?\d(?:[-/. ]{_YEAR}|[-/.]\d\d)",
        rf"{_MONTH} (?:the )?{_DAY}(?:,? |,| of )(?:{_YEAR}|'\d\d)",
        rf"{_DAY}(?: of |[-/ ])?{_MONTH},?[-/ ]?(?:{_YEAR}|'?\d\d)",
        r"(?:19|20)?\d\d ?年 ?[01]?\d ?月(?: ?[0-3]?\d(?: ?[日号])?)?",
        rf"{_NUMERAL}{{2,4}}年{_NUMERAL}{{1,2}}月(?:{_NUMERAL}{{1,3}}[日号])?",
    )
)
_SHORT_DATE = rf"{_YEAR}[01]\d[0-3]\d|{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH}|[01]?\d月[0-3]?\d[日号]|[0-3]?\d/[0-3]?\d"
_LABEL = (
    words(r"dob|d\.o\.b|dates?[ _]?of[ _]?birth|birth[ _]?(?:date|day)|b-?day|born(?: on)?(?: the)?|geburtsdatum")
    + "|出生日期|出生年月日?|出生时间|出生于|出生在|生于|生日|出生"
)
_LINK = r"(?: \([\w/ -]{3,20}\)| (?:for|of|in|on) [\w ,.'-]{1,40}?| (?:should|needs to|must) be \w{1,12})?"
_CORRECTION = r"(?:,? (?:to|not|instead of|and) |,?不是|,?改[成为])"

_LATEST_GUESSED_YEAR = 2012


def _if_long_ago(match: Match) -> float:
    """Away from its label, a date counts only if no booking or order is likely to bear it."""
    year = re.search(_YEAR, match["value"])
    return LIKELY if year and int(year[0]) <= _LATEST_GUESSED_YEAR else 0


def _after_birth(match: Match) -> float:
    """In `她去年出生，2024年入园` the word ends a clause, and the date opens the next."""
    return 0 if match[0].startswith("出生,") else SURE


_DATE = rf"{START}(?P<value>{_FULL_DATE})(?!\d)"
_A_NAME = r"[A-Z][a-z]{1,20} [A-Z][a-z]{1,20}\*{0,2}"
RULES = (
    Rule(
        BIRTH_DATE,
        labelled(rf"(?:{_LABEL}){_LINK}(?: from| which|从)?", rf"{START}(?:{_FULL_DATE})") + r"(?!\d)",
        _after_birth,
    ),
    Rule(BIRTH_DATE, labelled(_LABEL, rf"{START}(?:{_SHORT_DATE})") + r"(?![\w/])(?!,? \d{4})", _after_birth),
    Rule(BIRTH_DATE, rf"(?i:{_LABEL})[^\n\d]{{1,24}}(?:{_FULL_DATE}){_CORRECTION}{_DATE}"),
    Rule(BIRTH_DATE, rf"{_DATE}(?: ?出?生(?![效产成])|是我的?生日| is my (?:birthday|date of birth))"),
    Rule(BIRTH_DATE, rf"(?i:{_LABEL})[^\d]{{1,80}}?{_DATE}", _if_long_ago),
    Rule(BIRTH_DATE, rf"(?:{_A_NAME}(?:, | \(| - | \| )|[男女], ?(?:.族, ?)?){_DATE}", _if_long_ago),
)
