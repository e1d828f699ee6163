"""A value's surrogate for a given number, in the value's own layout, and the number that a surrogate stands for."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from ipaddress import ip_address

from casemill.scrub import dates
from casemill.scrub.spelling import HAS_HAN, fold, squeeze
from casemill.scrub.surrogates import (
    BLOB_MARK,
    FAKE_YEAR,
    GREEK,
    LONG_NUMBER,
    MONTHS,
    STEMS,
    TIERS,
    surrogates_in,
)
from casemill.scrub.values import is_street, is_unit

Number = tuple[str, int]
"""A series, such as `phone`, and a place in it, counted from 1."""

_NEW_YEAR = date(FAKE_YEAR, 1, 1)
_FIRST_LINE = 100  # 555-0101 onwards
_ID = re.compile(r"([A-Z]*[ -]?)(\d(?:[ .-]?\d)*)( ?[A-Z]|)")


def forge(series: str, value: str, numbers: Sequence[int]) -> str:
    """The surrogate in the value's layout where that can hold it, and otherwise in a plain one."""
    if series == "name":
        return _in_case_of(value, "anon" + _numeral(numbers[0], GREEK))
    if series == "chinese_name":
        return "某" + "".join(STEMS[(each - 1) % 10] + _numeral((each - 1) // 10, TIERS) for each in numbers)
    if series == "blob":
        return BLOB_MARK
    (number,) = numbers
    is_wordy = series == "id" and not re.search(r"\d", value)
    for layout in () if is_wordy else _LAYOUTS.get(series, ()):
        surrogate = layout(fold(value).upper(), number)
        if [(match[0], numbers_in(match)) for match in surrogates_in(surrogate)] == [(surrogate, [(series, number)])]:
            return surrogate
    return f"anon_{series}_{number}"


def forge_date(layout: str, number: int) -> str:
    day = _NEW_YEAR + timedelta(number)
    if day.year != FAKE_YEAR:
        return forge("date", "", [number])
    return layout.format(year=day.year, month=day.month, day=day.day, name=MONTHS[day.month - 1])


def numbers_in(surrogate: re.Match[str]) -> list[Number]:
    text, form = surrogate[0], surrogate.lastgroup
    digits = re.sub(r"\D", "", text)
    match form:
        case "name":
            return [(form, _value_of(re.findall("|".join(GREEK), text[4:].lower()), GREEK))]
        case "chinese_name":
            numerals = re.findall(f"([{STEMS}])([{TIERS}]*)", text)
            return [(form, STEMS.index(stem) + 1 + 10 * _value_of(tiers, TIERS)) for stem, tiers in numerals]
        case "email" | "address":
            return [(form, int(digits[-9:]))]
        case "iban":
            return [(form, int(digits[-5:]))]
        case "card":
            return [(form, int(digits[-5:-1]))]
        case "phone":
            return [(form, int(digits[-3:]) - _FIRST_LINE)]
        case "resident_id":
            return [("id", int(text[-4:-1]))]
        case "number" | "long_number":
            return [("id", int(digits[-3:] if form == "number" else digits[-7:]))]
        case "ip":
            third, fourth = (0, int(text.split(":")[-1], 16)) if ":" in text else map(int, text.split(".")[2:])
            return [(form, third * 256 + fourth)]
        case "date":
            return [(form, (each.day - _NEW_YEAR).days) for each in dates.readings(text.lower())]
        case "plain":
            return [(text.split("_")[1], int(digits[-9:]))]
    return []


def _numeral(number: int, symbols: Sequence[str]) -> str:
    """Counts as spreadsheet columns do: a, b, … z, aa."""
    return _numeral((number - 1) // len(symbols), symbols) + symbols[(number - 1) % len(symbols)] if number else ""


def _value_of(numeral: Sequence[str], symbols: Sequence[str]) -> int:
    return sum((symbols.index(symbol) + 1) * len(symbols) ** place for place, symbol in enumerate(numeral[::-1][:9]))


def _in_case_of(value: str, word: str) -> str:
    if value.islower():
        return word
    return word.upper() if value.isupper() and len(value) > 1 else word.capitalize()


def _laid_out(characters: str, model: str) -> str:
    """`characters` with the spaces and marks of `model`, or alone if the two differ in length."""
    if len(characters) != len(squeeze(model)):
        return characters
    supply = iter(characters)
    return "".join(next(supply) if character.isalnum() else character for character in model)


def _phone(value: str, number: int) -> str:
    digits = re.sub(r"\D", "", value)
    core = f"499555{number + _FIRST_LINE:04}"
    return _laid_out(digits[:-10] + core, value)


def _card(value: str, number: int) -> str:
    digits = re.sub(r"\D", "", value)
    body = (digits[:1].strip("0") or "4").ljust(max(len(digits), 13) - 8, "0") + f"999{number:04}"
    doubled = (sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(reversed(body)))
    return _laid_out(f"{body}{-sum(doubled) % 10}", value)


def _iban(value: str, number: int) -> str:
    plain = re.sub("[^A-Z0-9]", "", value)
    account = "".join("0" if character.isdigit() else "X" for character in plain[4:-8]) + f"999{number:05}"
    check = 98 - int("".join(str(int(character, 36)) for character in f"{account}{plain[:2]}00")) % 97
    return _laid_out(f"{plain[:2]}{check:02}{account}", value)


def _resident_id(value: str, number: int) -> str:
    body = f"999000{FAKE_YEAR}0101{number:03}"
    check = (1 - 2 * int(body, 13)) % 11
    return body + "0123456789X"[check] if re.fullmatch(r"\d{17}[\dX]", value) else ""


def _id(value: str, number: int) -> str:
    """Keeps the letters that say what kind of number it is, such as the E of a passport, unless digits are few."""
    if not (parts := _ID.fullmatch(value)):
        return ""
    prefix, digits, suffix = parts.groups()
    count = len(squeeze(digits))
    if count < 8 and prefix:
        prefix, body = re.sub("[A-Z]", "X", prefix), f"{number:03}".rjust(count, "9")
    else:
        body = f"99900{number:03}".rjust(count, "9")
    return prefix + _laid_out(body, digits) + re.sub("[A-Z]", "X", suffix)


def _address(value: str, number: int) -> str:
    if HAS_HAN.search(value):
        return f"某某路{number}号"
    if is_unit(value):
        return f"Suite Anon{number}"
    return f"{number} Anon Street" if is_street(value) else f"Anontown{number}"


def _ip(value: str, number: int) -> str:
    return f"2001:db8:a404::{number:x}" if ":" in value else str(ip_address("240.0.0.0") + number)


def _plain(layout: Callable[[str, int], str], model: str) -> Callable[[str, int], str]:
    return lambda _, number: layout(model, number)


_LAYOUTS: dict[str, tuple[Callable[[str, int], str], ...]] = {
    "email": (lambda _, number: f"anon{number}@masked.example.com",),
    "address": (_address,),
    "phone": (_phone, _plain(_phone, "")),
    "card": (_card, _plain(_card, "4" * 16)),
    "iban": (_iban,),
    "id": (_resident_id, _id, _plain(_id, "0"), lambda _, number: f"{LONG_NUMBER}{number:07}"),
    "ip": (_ip,),
}
