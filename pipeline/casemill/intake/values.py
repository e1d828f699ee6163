"""Cells as people type them, turned into casemill's vocabularies."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any

from casemill.intake.columns import squeezed
from casemill.intake.parsing import identifier, parse, storable, to_text, unpack_literal
from casemill.intake.unusable import Unusable

_YES = "true yes y t 1 ok wahr vrai ja oui sí si 是 是的 对 真 有 ✓ ✔ √ ☑ ✅"
_NO = "false no n f 0 falsch faux falso nein non nee "
_NO += "nej nie não nao нет ложь いいえ 아니오 아니요 否 不 假 无 没有 ✗ ✘ × ☐ ❌"
_BLANK = {"-", "--", "–", "—", "/", "n/a", "#n/a", "null", "nan"}
_CONSENTS = {"granted", "given", "agreed", "consented", "同意", "已同意", "授权", "已授权", *_YES.split()}
_UNSTATED = re.compile(
    r"\?+|na|tbd|tbc|todo|maybe|unsure|not sure|unclear|unknown|pending|待定|待确认|未知|不确定|不清楚"
)
_REFUSES = re.compile(
    r"\b(?:no\b(?!\.?\s?\d)|(?:not|none|nope|never|false|off|without|cannot)\b|non-?consent"
    r"|refus|declin|den(?:y|ie)|reject"
    r"|withdr|withh|revok|expired|disagree|disallow|unauthori|forbid|prohibit"
    r"|object(?:s|ed)\b|opt(?:ed|s)?[ -]?out)|n['’]t\b"
    r"|[不未无没否拒]|撤[回销]|禁止"
)
_SEPARATOR = re.compile(r"[;；\r\n]+")
_NAME_SEPARATOR = re.compile(r"[;；,，、|\r\n]+")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d{2}")
_GUARDED_FORMULA = re.compile(r"^'(?= *[=+\-@\t\r\n])")
_TOOL_NAME = re.compile(r"[\w./:*-]+", re.ASCII)


def text(cell: Any) -> str:
    """Without spaces around it, and without the apostrophe that keeps a spreadsheet from running it."""
    if type(cell) is list:
        return "\n".join(dict.fromkeys(map(text, cell)))
    if type(cell) is float and cell.is_integer():
        return f"{cell:.0f}"
    cell = "" if cell is None else _GUARDED_FORMULA.sub("", to_text(cell))
    return cell.replace("\r\n", "\n").replace("\r", "\n").strip()


def is_blank(cell: Any) -> bool:
    return cell is None or (type(cell) is str and (not cell.strip() or cell.strip().casefold() in _BLANK))


def record_id(cell: Any) -> str | None:
    if cell is None:
        return None
    value = identifier(text(cell) if type(cell) in (str, list) else cell)
    if value and _ROUNDED_ID.fullmatch(value):
        raise Unusable(
            "a spreadsheet rounded the id to scientific notation; format the column as text and fill it again"
        )
    return value.removeprefix("'").removeprefix('="').removesuffix('"') if value else None


def consent(cell: Any) -> bool | str | None:
    """A basis is any other text that holds no word of refusal: in doubt, nothing is stored."""
    if cell is None or type(cell) is bool:
        return cell
    if type(cell) is dict:
        raise Unusable("consent must be true, false or a text that states the basis")
    basis = text(cell)
    word = (
        unicodedata.normalize("NFKC", basis).casefold().replace("_", " ").strip("'\"[] .!。\ufe0f").removesuffix(".0")
    )
    if is_blank(word) or _UNSTATED.fullmatch(word):
        return None
    if word in _CONSENTS:
        return True
    if word in _NO.split() or _REFUSES.search(word) or get_close_matches(word, ("false", "no"), cutoff=0.75):
        return False
    if len(word) < 2 or not any(map(str.isalpha, word)):
        raise Unusable("consent is ambiguous; write true, false or the basis in words")
    return basis


def strictest(consents: Iterable[bool | str | None]) -> bool | str | None:
    """One refusal outweighs every consent."""
    stated = [each for each in consents if each is not None]
    return min(stated, key=lambda each: (each is not False, each is True, str(each)), default=None)


def _vocabulary(field: str, **words: str) -> Callable[[Any], str]:
    values = {squeezed(word) or word: value for value, others in words.items() for word in (value, *others.split())}

    def read(cell: Any) -> str:
        word = text(cell)
        # `High (loses money)` and `高 / high` are drop-down entries.
        for candidate in (word, re.split(r"\s*[(（:：/]| - ", word)[0]):
            if value := values.get(squeezed(candidate) or candidate):
                return value
        raise Unusable(f"{field} must be one of: {', '.join(words)}")

    return read


risk = _vocabulary(
    "risk",
    low="l minor 低 低风险 较低",
    medium="m med mid moderate 中 中等 中风险",
    high="h critical severe major 高 高风险 较高 严重",
)
decision = _vocabulary(
    "decision",
    promote=f"promoted accept accepted approve approved keep include 采纳 通过 接受 保留 纳入 收录 {_YES}",
    reject=f"rejected discard drop exclude 拒绝 驳回 不采纳 不通过 丢弃 排除 {_NO}",
)
# A verdict is on the agent: only a failure is worth a case.
verdict = _vocabulary(
    "verdict",
    promote=f"fail failed bad wrong incorrect 失败 错误 不正确 不通过 不合格 {_NO}",
    reject=f"pass passed good correct 成功 正确 通过 合格 {_YES}",
)
suite = _vocabulary("suite", golden="gold 黄金 黄金集", regression="回归 回归集", challenge="挑战 挑战集")
failure_layer = _vocabulary(
    "failure_layer",
    model="llm 模型",
    prompt="prompting 提示 提示词",
    planning="plan 规划 计划",
    tool="tools 工具 工具调用",
    retrieval="rag 检索",
    orchestration="编排",
    memory="记忆",
    interface="ui 界面 接口 交互",
)


def turn(cell: Any) -> int:
    match = re.fullmatch(
        r"(?:turn|第|#|')?\s*(\d{1,6})(?:[.,]0+)?(?:e\+?0+)?\s*轮?", unicodedata.normalize("NFKC", text(cell)).lower()
    )
    if not match or not int(match[1]):
        raise Unusable("failed_turn must be a whole number: the user's turn, counted from 1")
    return int(match[1])


def texts(cell: Any, separator: re.Pattern[str] = _SEPARATOR) -> list[str]:
    """A JSON array, or items between semicolons or on lines of their own."""
    if type(cell) is not list and text(cell).startswith("["):
        cell = unpack_literal(text(cell))
    items = cell if type(cell) is list else separator.split(text(cell))
    return [item for item in map(text, items) if item]


def names(cell: Any) -> list[str]:
    return texts(cell, _NAME_SEPARATOR)


def slices(cell: Any) -> list[str]:
    # A comma parts two slices only where another dimension follows it.
    pairs = [
        re.split(r"\s*[:：=]\s*", item, maxsplit=1)
        for item in texts(cell, re.compile(r"[;；\r\n]+|[,，、|](?=[^,，:：]+[:：])"))
    ]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise Unusable("slices must be written as dimension:value, with semicolons between them")
    return [":".join(pair) for pair in pairs]


def calls(cell: Any) -> list[dict[str, Any]]:
    """Tool calls as JSON, or bare names. `none` is the empty list."""
    if type(cell) is str:
        cell = text(cell)
        if cell.casefold() in ("none", "no tools", "无"):
            return []
        cell = _typed_json(cell) if cell.startswith(("[", "{")) else names(cell)
    return [_call(item) for item in (cell if type(cell) is list else [cell])]


def _typed_json(cell: str) -> Any:
    for spelling in (cell, f"[{cell}]", re.sub("[“”]", '"', cell).replace("\xa0", " ")):
        if type(value := unpack_literal(spelling)) is not str:
            return value
    if all(map(_TOOL_NAME.fullmatch, bare := names(cell.strip("[]")))):
        return bare
    return parse(cell.encode())


def _call(item: Any) -> dict[str, Any]:
    call = {"name": item.removesuffix("()")} if type(item) is str else item
    if type(call) is dict and type(call.get("function")) is dict:
        call = call["function"]
    if type(call) is not dict or type(call.get("name")) is not str or not _TOOL_NAME.fullmatch(call["name"].strip()):
        raise Unusable('write names with semicolons between them, or JSON like [{"name": ..., "arguments": {...}}]')
    keys = [key for key in call if key not in ("name", "pinned", "id", "type")]
    arguments = unpack_literal(call[keys[0]]) or {} if keys else {}
    if type(arguments) is not dict or keys not in ([], ["arguments"], ["args"], ["kwargs"], ["input"], ["parameters"]):
        raise Unusable("a call has a name, and may have arguments (a JSON object) and pinned (a list)")
    optional = {"arguments": storable(arguments), "pinned": names(call.get("pinned"))}
    return {"name": call["name"].strip(), **{key: value for key, value in optional.items() if value}}
