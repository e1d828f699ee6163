import json
from xml.etree import ElementTree

import pytest
from scipy import stats
from tests.evaluate.fakes import booking, books, fails_on, question

from casemill import CasemillError


def test_each_change_goes_on_its_list(project):
    names = ("same", "fixed", "broken", "still", "different", "longer", "dearer", "lost")
    made = project([booking(name) for name in names], tools="tools: {booking_get: {default: 1}}")

    def base(turn):
        turn.add_usage(100, 0)
        return "" if turn.case_id in ("fixed", "still", "different") else books(turn)

    def candidate(turn):
        turn.add_usage(150 if turn.case_id == "dearer" else 110, 0)
        others = {
            "broken": lambda: "",
            "still": lambda: "",
            "different": lambda: books(turn) and "",
            "longer": lambda: turn.call("booking_get") and books(turn),
            "lost": lambda: 1 / 0,
        }
        return others.get(turn.case_id, lambda: books(turn))()

    made.run("base", base), made.run("new", candidate)
    cases = {case["case_id"]: case for case in made.compare("base", "new").cases}

    assert {name: case["change"] for name, case in cases.items()} == {
        "same": None,
        "still": None,
        "fixed": "fixed",
        "broken": "newly broken",
        "different": "failing differently",
        "longer": "passing at a higher cost or by a worse path",
        "dearer": "passing at a higher cost or by a worse path",
        "lost": "not compared",
    }
    assert cases["longer"]["detail"] == "steps 2 → 3, needless calls 0 → 1"


def test_one_failed_repeat_breaks_a_case(project):
    made = project([question()])
    made.run("base", fails_on(), repeats=4)
    made.run("new", lambda turn: "no" if turn.repeat == 3 else "yes", repeats=4)

    comparison = made.compare("base", "new")

    assert (comparison.changed("newly broken"), comparison.slices[0]["difference"]) == (["ask"], -0.25)


def test_a_duplicate_group_is_one_unit(project):
    alike = [question(f"alike{n}", group_id="g", slices=["kind:alike"]) for n in range(8)]
    apart = [question(f"apart{n}", slices=["kind:apart"]) for n in range(8)]
    made = project(alike + apart)
    made.run("base", fails_on()), made.run("new", lambda turn: "no")

    rows = {row["slice"]: row for row in made.compare("base", "new").slices}

    assert [rows[name]["groups"] for name in ("all", "kind:alike", "kind:apart")] == [9, 1, 8]
    assert rows["kind:alike"]["p_value"] == pytest.approx(1)
    assert rows["kind:apart"]["p_value"] == pytest.approx(stats.binomtest(0, 8).pvalue)
    assert rows["kind:apart"]["high"] < 0 < rows["kind:alike"]["high"]


def test_runs_on_different_datasets_are_refused(project):
    project([question()]).run("base", fails_on())
    made = project([question(goal="Agree.")])
    made.run("new", fails_on())

    for check in (made.compare, made.gate):
        with pytest.raises(CasemillError, match="different datasets"):
            check("base", "new")


def test_the_hypothesis_is_checked(project):
    helped = [f"h{n}" for n in range(6)]
    cases = [question(name, slices=["topic:help"]) for name in helped]
    made = project([*cases, question("r", slices=["topic:risk"]), question("x", slices=["topic:still"])])
    made.run("base", fails_on(*helped))
    made.run("new", fails_on("r", "x"), should_help=["topic:help"], might_hurt=["topic:risk"])

    assert [row["found"] for row in made.compare("base", "new").hypothesis] == [
        "confirmed: helped (6 group(s) better, 0 worse, p = 0.031)",
        "hurt, but within chance (0 group(s) better, 1 worse, p = 1)",
        "unforeseen harm: x",
    ]


def test_changing_several_parts_at_once_is_warned_of(project):
    made = project([question()])
    made.run("base", fails_on())
    made.run("one", fails_on(), system_prompt="new")
    made.run("two", fails_on(), system_prompt="new", model="other")

    assert made.compare("base", "one").warnings == []
    assert "2 parts changed at once (model, prompt)" in made.compare("base", "two").warnings[0]


def test_a_cases_text_stays_text_in_every_format(project, command):
    hostile = "<script>|[a](b)\x01"
    made = project([question(hostile), question("fine"), question("lost")])
    made.run("base", fails_on())
    made.run("new", lambda turn: {hostile: "no", "fine": "yes"}[turn.case_id])

    def printed(style, *flags):
        return command("compare", "base", "new", "--format", style, *flags).stdout

    suite = ElementTree.fromstring(printed("junit"))[0]
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "| \\<script\\>\\|\\[a\\](b)\ufffd |" in printed("markdown")
    assert "<td>&lt;script&gt;|" in printed("html")
    assert "\x01" not in printed("table")
    assert json.loads(printed("json", "--cases"))[0]["case_id"] == hostile
