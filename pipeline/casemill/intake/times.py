"""Times as machines and people spell them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from casemill.intake.columns import Columns
from casemill.intake.pieces import Record
from casemill.intake.unusable import Unusable
from casemill_schemas.params.intake import IntakeParams

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(20_000, 80_000)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])\s?(\d{1,2})\2\s?(?:\d{4}|\d{2})(?!\d)")
_CHINESE_MONTHS = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_UNREADABLE = "time is not a date that casemill can read; write it like 2026-12-01 09:30"


def seconds(value: Any) -> float | None:
    """Seconds since 1970 of a time in a trace, where a missing zone means UTC."""
    if value is None or value == "":
        return None
    if type(value) is str and not value.isdigit():
        moment = datetime.fromisoformat(value.strip('"').removesuffix(" UTC"))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    number = float(value)
    # The size tells seconds from milli-, micro- and nanoseconds.
    return number / (1e9 if number > 1e17 else 1e6 if number > 1e14 else 1e3 if number > 1e11 else 1)


def iso_from_seconds(value: float) -> str:
    return (_EPOCH + timedelta(milliseconds=round(value * 1000))).isoformat()


def iso_time(value: Any, params: IntakeParams) -> str:
    """ISO 8601 with an offset, from a cell. A stated offset is kept, because `tomorrow` depends on it."""
    try:
        moment = _read(unicodedata.normalize("NFKC", str(value)).strip("\"' "), params)
        return (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(params.timezone))).isoformat()
    except (ValueError, ArithmeticError):
        raise Unusable(_UNREADABLE) from None


def _read(text: str, params: IntakeParams) -> datetime:
    if _NUMBER.fullmatch(text) and not (text.isdigit() and len(text) == len("20261201")):
        return _from_number(float(text.replace(",", ".")))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_words(_in_english(text), params)


def _from_number(number: float) -> datetime:
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:
        raise Unusable(_UNREADABLE)
    return datetime.fromisoformat(iso_from_seconds(seconds(number) or 0))


def _in_english(text: str) -> str:
    def month(match: re.Match[str]) -> str:
        name = match[1]
        return f"/{_MONTHS[int(name) - 1 if name.isdigit() else _CHINESE_MONTHS.index(name)]}/"

    text = re.sub(r"/(1[0-2]|0?[1-9]|[一二三四五六七八九十]{1,2})月/", month, text)
    text = re.sub(r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*[日号]?", r"\1-\2-\3 ", text)
    text = re.sub(r"(\d+)[时点](\d+)分(?:(\d+)秒)?", lambda match: ":".join(filter(None, match.groups())), text)
    text = re.sub(r"(?:星期|周)[一二三四五六日天]", "", text)
    # dateutil reads GMT+8 the POSIX way, as eight hours west.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    return re.sub(r"(上午|下午)\s*([\d:]*)", lambda match: f"{match[2]} {'AM' if match[1] == '上午' else 'PM'}", text)


def _from_words(text: str, params: IntakeParams) -> datetime:
    from dateutil import parser

    day_first = _is_day_first(text, params)
    # Two defaults show whether a part of the date was made up.
    first, second = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if first != second:
        raise Unusable("time lacks its day, month or year; write it like 2026-12-01 09:30")
    return first


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise Unusable("time names a zone whose abbreviation is unknown or ambiguous; write an offset like +08:00")
    return _ZONE_HOURS[name] * 3600


def with_settled_dates(records: Iterable[Record], columns: Columns) -> Iterator[Record]:
    """A sheet's rows. Dates like 01/02/2026 come last, rewritten if the others show which number is the day."""
    unsure: list[tuple[Record, str, re.Match[str]]] = []
    day_first = set()
    for record in records:
        name = columns.by_field(tuple(record.value)).get("time") if type(record.value) is dict else None
        match = _DAY_AND_MONTH.match(str(record.value[name]).strip()) if name else None
        if name and match and _is_ambiguous(match) and not columns.params.date_order:
            unsure.append((record, name, match))
            continue
        if match and match[2] != "." and int(match[1]) != int(match[3]):
            day_first.add(int(match[1]) > 12)
        yield record
    for record, name, match in unsure:
        if len(day_first) == 1:
            day, month = (match[1], match[3]) if True in day_first else (match[3], match[1])
            record.value[name] = f"{day}.{month}.{match.string[match.end(3) + 1 :].lstrip()}"
        yield record


def _is_ambiguous(date: re.Match[str]) -> bool:
    """With dots, the day comes first everywhere."""
    first, second = int(date[1]), int(date[3])
    return date[2] != "." and first != second and max(first, second) <= 12


def _is_day_first(text: str, params: IntakeParams) -> bool:
    if not (match := _DAY_AND_MONTH.match(text)):
        return False
    if params.date_order:
        return params.date_order == "day_first"
    if _is_ambiguous(match):
        raise Unusable(
            "time is ambiguous: its first number may be the day or the month; "
            "set intake.date_order in params.yaml to day_first or month_first"
        )
    return match[2] == "." or int(match[1]) > 12
