import pytest

from casemill.grading.legacy import grade_legacy, judge_messages, model_answer, read_choice
from casemill.grading.legacy_similarity import similarity
from casemill.grading.trace import Trace
from casemill_schemas.legacy_criteria import ChoiceJudge, LegacyCriterion


def passes(output, **fields):
    criterion = LegacyCriterion(type="legacy", fidelity="exact", **fields)
    return grade_legacy(criterion, Trace([{"role": "assistant", "content": output}]))[0]


@pytest.mark.parametrize(
    ("grader", "ideal", "output", "verdict"),
    [
        ("Match", ["Oslo"], "Oslo, I think", True),
        ("Match", ["Oslo"], " Oslo", False),
        ("Match", ["Oslo"], "oslo", False),
        ("Match", ["7"], "700", True),
        ("Match", [""], "", True),
        ("Match", [], "anything", False),
        ("Includes", ["no", "valid"], "invalid", True),
        ("Includes", ["23553"], "23,553", False),
        ("FuzzyMatch", ["The North Sea"], "north   sea!", True),
        ("FuzzyMatch", ["North Sea"], "h", True),
        ("FuzzyMatch", ["A"], "A) Oslo", False),
        ("FuzzyMatch", ["A"], "", True),
        ("JsonMatch", ['{"n": 1, "m": [2]}'], '{"m": [2.0], "n": true}', True),
        ("JsonMatch", ['{"n": null}'], '{"n": null}', False),
        ("JsonMatch", ['{"n": 1}'], '```json\n{"n": 1}\n```', False),
        ("JsonMatch", ["no JSON"], "{}", None),
        ("JsonValidator", [], "NaN", True),
        ("JsonValidator", [], "{} and more", False),
        ("Translate", ["We meet at the old bridge today."], "We meet at the old bridge now.", True),
        ("Translate", ["今天见"], "今天见。", False),
    ],
)
def test_old_graders_keep_their_quirks(grader, ideal, output, verdict):
    assert passes(output, grader=grader, ideal=ideal) is verdict


def test_ignore_case_lowers_but_does_not_fold():
    verdicts = [passes(output, grader="Includes", ideal="Maß", ignore_case=True) for output in ("MAß", "MASS")]
    assert verdicts == [True, False]


def test_a_hosted_check_reads_into_the_arguments_of_a_call():
    call = {"id": "1", "function": {"name": "quote", "arguments": '{"symbols": ["X"]}'}}
    path = "{output_tools[0].function.arguments.symbols[0]}"
    criterion = LegacyCriterion(type="legacy", grader="string_check", input=path, ideal="X", fidelity="approximate")

    assert grade_legacy(criterion, Trace([{"role": "assistant", "tool_calls": [call]}]))[0]
    assert not grade_legacy(criterion, Trace([{"role": "assistant", "content": "X"}]))[0]
    assert model_answer(criterion) is None


@pytest.mark.parametrize(
    ("metric", "score"),
    [("rouge_1", 0.75), ("rouge_2", 1 / 3), ("rouge_l", 0.75), ("gleu", 0.4), ("fuzzy_match", 6 / 7)],
)
def test_similarity(metric, score):
    assert similarity(metric, "a b x d", "a b c d") == pytest.approx(score)


@pytest.mark.parametrize(
    ("reply", "answer_last", "read"),
    [
        ("It fits.\n(Yes).", True, ("Yes", 1, True)),
        ("Yes\nNote: unsure", True, ("No", 0, False)),
        ("Yes\nNote: unsure", False, ("Yes", 1, True)),
        ("yes", True, ("__invalid__", 0, False)),
    ],
)
def test_a_judges_reply_is_read_as_upstream_did(reply, answer_last, read):
    judge = ChoiceJudge(
        messages=[{}], choices=["Yes", "No"], passing="Yes", scores={"Yes": 1, "No": 0}, answer_last=answer_last
    )
    assert read_choice(judge, reply) == read


def test_a_reply_that_looks_like_a_placeholder_stays_text():
    judge = ChoiceJudge(messages=[{"role": "user", "content": "{{output_text}} {output_text}"}])
    assert judge_messages(judge, "{output_text}}}") == [{"role": "user", "content": "{output_text} {output_text}}}"}]
