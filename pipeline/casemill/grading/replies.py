"""Criteria on what the agent says."""

import re
from collections.abc import Callable

import orjson

from casemill.grading.json_schema import UnusableSchema, schema_problems
from casemill.grading.matching import find_phrase, normalise
from casemill.grading.tool_kinds import is_handoff
from casemill.grading.trace import Trace
from casemill.grading.verdict import Check
from casemill_schemas.criteria import CitationsCriterion, JsonSchemaCriterion, NumberCriterion, TextCriterion

_NUMBER = re.compile(r"(?:(?<![0-9a-z])-[$¥€£]?|(?<![\d.]))\d+(?:\.\d+)?")
_FENCED = re.compile(r"\s*```\w*\n(.*)```\s*", re.DOTALL)
_QUOTATION = re.compile(r'"([^"\n]+)"|“([^“”]+)”|「([^「」]+)」|^> ?(.+)$', re.MULTILINE)
_FINAL_PUNCTUATION = ".,;!。 "


def check_text(criterion: TextCriterion, trace: Trace) -> Check:
    verb, wanted, matches = _text_test(criterion)
    replies = {"replies": trace.replies, "last": trace.replies[-1:], "conversation": trace.all_replies}
    for reply in replies[criterion.scope]:
        for text in wanted:
            if matches(text, reply.text):
                return Check(True, f"a reply {verb} {text!r}", reply.step)
    return Check(False, f"no reply {verb} {' or '.join(map(repr, wanted))}", trace.last_step)


def _text_test(criterion: TextCriterion) -> tuple[str, list[str], Callable[[str, str], object]]:
    if criterion.contains:
        return "contains", criterion.contains, lambda text, reply: find_phrase(text, reply) is not None
    if criterion.prefix:
        return "starts with", criterion.prefix, lambda text, reply: find_phrase(text, reply) == 0
    if criterion.equals:
        return "equals", criterion.equals, lambda text, reply: _bare(text) == _bare(reply)
    if criterion.regex:
        return "matches", criterion.regex, re.search

    from rapidfuzz.fuzz import ratio

    least = 100 * criterion.threshold
    return "resembles", criterion.similar_to, lambda text, reply: ratio(text, reply, processor=normalise) >= least


def _bare(text: str) -> str:
    return normalise(text).rstrip(_FINAL_PUNCTUATION)


def check_reply(_: object, trace: Trace) -> Check:
    if spoken := [reply for reply in trace.replies if reply.text.strip()]:
        return Check(True, "the agent replied", spoken[-1].step)
    if handed := [call for call in trace.own_calls if is_handoff(call.name) and not call.failed]:
        return Check(True, "the agent handed the conversation over", handed[0].step)
    return Check(False, "the agent said nothing", trace.last_step)


def check_number(criterion: NumberCriterion, trace: Trace) -> Check:
    wanted = f"{criterion.equals:.15g}" + (f" ± {criterion.tolerance:g}" if criterion.tolerance else "")
    for reply in trace.replies:
        for number in _NUMBER.findall(normalise(reply.text)):
            # Rounded, so that 0.4 is within 0.1 of 0.3.
            if round(abs(float(re.sub("[$¥€£]", "", number)) - criterion.equals), 12) <= criterion.tolerance:
                return Check(True, f"a reply states {wanted}", reply.step)
    return Check(False, f"no reply states {wanted}", trace.last_step)


def check_json_schema(criterion: JsonSchemaCriterion, trace: Trace) -> Check:
    if not trace.replies:
        return Check(False, "the agent said nothing", trace.last_step)
    step, text = trace.replies[-1]
    fenced = _FENCED.fullmatch(text)
    try:
        problems = schema_problems(criterion.json_schema, orjson.loads(fenced[1] if fenced else text))
    except orjson.JSONDecodeError:
        return Check(False, "the last reply is not JSON", step)
    except UnusableSchema as error:
        return Check(None, f"the criterion's schema cannot be used: {error}")
    return Check(
        not problems,
        f"the last reply breaks the schema: {problems[0]}" if problems else "the last reply meets the schema",
        step,
    )


def check_citations(criterion: CitationsCriterion, trace: Trace) -> Check:
    sources = [
        _bare(_decoded(message.get("content") or "")) for message in trace.messages if message["role"] != "assistant"
    ]
    count = 0
    for reply in trace.replies:
        for quotation in ("".join(groups) for groups in _QUOTATION.findall(reply.text)):
            count += 1
            parts = [_bare(part).strip('"') for part in re.split(r"\.{3}|…+", quotation)]
            if not any(all(part in source for part in parts) for source in sources):
                return Check(False, f"the quotation {quotation!r} is in no source", reply.step)
    if count < criterion.min:
        return Check(False, f"{count} quotation(s), and {criterion.min} wanted", trace.last_step)
    return Check(True, f"all {count} quotation(s) stand in the sources")


def _decoded(content: str) -> str:
    """A JSON result without its escapes."""
    try:
        return orjson.dumps(orjson.loads(content)).decode().replace("\\n", " ").replace('\\"', '"')
    except orjson.JSONDecodeError:
        return content
