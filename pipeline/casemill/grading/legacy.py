"""The verdicts of old OpenAI Evals graders, quirks included."""

import json
import re
import string
from collections.abc import Callable
from typing import Any

from casemill.grading.legacy_similarity import sentence_bleu, similarity
from casemill.grading.legacy_template import fields, render
from casemill.grading.trace import Trace, parse_object
from casemill_schemas.legacy_criteria import ChoiceJudge, LegacyCriterion

INVALID_CHOICE = "__invalid__"
PASSING_BLEU = 30
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")

_OPERATIONS: dict[str, Callable[[str, str], bool]] = {
    "eq": lambda text, reference: text == reference,
    "ne": lambda text, reference: text != reference,
    "like": lambda text, reference: reference in text,
    "ilike": lambda text, reference: reference.lower() in text.lower(),
}
_CHOICE_MATCHES: dict[str, Callable[[str, str], bool]] = {
    "starts_or_endswith": lambda line, choice: line.startswith(choice) or line.endswith(choice),
    "exact": lambda line, choice: line == choice,
    "endswith": lambda line, choice: line.endswith(choice),
    "include": lambda line, choice: line in choice,
    "label": lambda line, choice: line.lower() == choice.translate(_NO_PUNCTUATION).lower(),
}


def grade_legacy(criterion: LegacyCriterion, trace: Trace) -> tuple[bool | None, str]:
    """Whether the old grader passes the agent's first reply, and why. None where the old grader raised an error."""
    output = trace.replies[0].text if trace.replies else ""
    if criterion.grader in ("string_check", "text_similarity"):
        calls = [{"type": "function", "function": {"name": c.name, "arguments": c.arguments}} for c in trace.own_calls]
        return _grade_hosted(criterion, _answer(output) | {"output_tools": calls})
    try:
        passed, test = _grade_text(criterion, output)
    except ValueError:
        return None, f"{criterion.grader} cannot use this ideal"
    return passed, f"{criterion.grader}: the reply {'does' if passed else 'does not'} {test}"


def model_answer(criterion: LegacyCriterion) -> str | None:
    """A reply that should pass, if one is known."""
    if criterion.grader == "JsonValidator":
        return "{}"
    if criterion.grader in ("string_check", "text_similarity"):
        plain = criterion.input == "{output_text}" and criterion.operation != "ne"
        return next((render(ideal, {}) for ideal in criterion.ideal if plain and not fields(ideal)), None)
    return next((ideal for ideal in criterion.ideal if ideal), next(iter(criterion.ideal), None))


def judge_messages(classify: ChoiceJudge, output: str) -> list[dict[str, str]]:
    return [message | {"content": render(message["content"], _answer(output))} for message in classify.messages]


def read_choice(classify: ChoiceJudge, judge_reply: str) -> tuple[str, float | None, bool]:
    """The choice, its score and whether it passes. An unreadable reply is INVALID_CHOICE, with the lowest score."""
    lines = judge_reply.strip().split("\n")[:: -1 if classify.answer_last else 1]
    if not classify.choices:
        number = next((found[0] for line in lines if (found := _NUMBER.search(line))), None)
        if number is None:
            return INVALID_CHOICE, None, False
        return number, float(number), classify.threshold is not None and float(number) >= classify.threshold
    matches = _CHOICE_MATCHES[classify.match]
    for line in filter(None, (line.strip().translate(_NO_PUNCTUATION) for line in lines)):
        for choice in classify.choices:
            if matches(line, choice):
                return choice, classify.scores.get(choice), choice in classify.passing
    return INVALID_CHOICE, min(classify.scores.values(), default=None), False


def _answer(output: str) -> dict[str, Any]:
    choices = [{"message": {"role": "assistant", "content": output}}]
    return {"output_text": output, "output_json": parse_object(output), "output_choices": choices}


def _grade_text(criterion: LegacyCriterion, output: str) -> tuple[bool, str]:
    ideals = criterion.ideal
    if not ideals and criterion.grader in ("FuzzyMatch", "Translate"):
        raise ValueError("there is no ideal")
    match criterion.grader:
        case "Match":
            return output.startswith(tuple(ideals)), "start with an ideal"
        case "Includes":
            includes = _OPERATIONS["ilike" if criterion.ignore_case else "like"]
            return any(includes(output, ideal) for ideal in ideals), "contain an ideal"
        case "FuzzyMatch":
            return any(_overlap(_normalised(output), _normalised(ideal)) for ideal in ideals), "overlap an ideal"
        case "JsonMatch":
            wanted = [json.loads(ideal) for ideal in ideals]
            return _is_json(output) and any(_same_json(json.loads(output), each) for each in wanted), "equal an ideal"
        case "JsonValidator":
            return _is_json(output), "parse as JSON"
    score = sentence_bleu(output, ideals)
    return score > PASSING_BLEU, f"exceed BLEU {PASSING_BLEU} (it has {score:.1f})"


def _grade_hosted(criterion: LegacyCriterion, answer: dict[str, Any]) -> tuple[bool, str]:
    text, references = render(criterion.input, answer), [render(ideal, answer) for ideal in criterion.ideal]
    name = criterion.name or criterion.grader
    if criterion.grader == "string_check":
        passed = any(_OPERATIONS[criterion.operation](text, reference) for reference in references)
        return passed, f"{name}: `{criterion.operation}` {'holds' if passed else 'does not hold'}"
    score = max((similarity(criterion.metric, text, reference) for reference in references), default=0)
    return score >= criterion.threshold, f"{name}: {criterion.metric} is {score:.2f}, and {criterion.threshold} passes"


def _normalised(text: str) -> str:
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split())


def _overlap(output: str, ideal: str) -> bool:
    return output in ideal or ideal in output if output and ideal else output == ideal


def _is_json(text: str) -> bool:
    # The standard parser, because the old graders accepted NaN and Infinity.
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _same_json(said: Any, wanted: Any) -> bool:
    """Python's equality, except that a null equals nothing."""
    if isinstance(said, dict) and isinstance(wanted, dict):
        return said.keys() == wanted.keys() and all(_same_json(said[key], wanted[key]) for key in said)
    if isinstance(said, list) and isinstance(wanted, list):
        return len(said) == len(wanted) and all(map(_same_json, said, wanted))
    return said is not None and said == wanted
