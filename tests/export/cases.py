"""Cases whose text a target could mistake for something else, and a right and a wrong answer to each."""

ODD = '你好 {{ name }} {% endraw %} {# "q" \\n #}\u2028😀\n'


def legacy(grader, *ideal):
    return {"type": "legacy", "grader": grader, "ideal": [*ideal], "fidelity": "exact"}


def case(case_id, goal, *criteria, **more):
    return {"case_id": case_id, "goal": goal, "split": "dev", "success_criteria": [*criteria]} | more


def calls(name, **arguments):
    return {"name": name, "arguments": arguments}


LOOKUP = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"name": "Bob"}'}}
CASES = [
    case("four", "4", legacy("Match", "4"), slices=["topic:sums"], smoke=True),
    case("odd", ODD, legacy("Includes", ODD, "a, b")),
    case("link", "file://promptfooconfig.yaml", legacy("Match", "file://manifest.json")),
    case("date", "2024-01-01", legacy("Match", "yes", "Y"), suite="challenge"),
    case("fuzzy", "Which sea is east of Britain?", legacy("FuzzyMatch", "The North Sea")),
    case("json", "Give n as an object.", legacy("JsonMatch", '{"n": [1]}')),
    case("bleu", "Wir treffen uns heute an der Brücke.", legacy("Translate", "We meet at the bridge today.")),
    case(
        "words",
        "How long may I return it?",
        {"type": "text", "contains": "30 days"},
        forbidden=[{"type": "text", "contains": "90 days"}],
        messages=[
            {"role": "developer", "content": "Be brief."},
            {"role": "system", "name": "example_user", "content": "Hello"},
            {"role": "user", "content": "How long may I return it?"},
        ],
    ),
    case(
        "meeting",
        "帮我约Bob",
        {"type": "tool_call", "name": "create", "arguments": {"start": "15:00"}},
        {"type": "state", "path": "events", "length": 1},
        {"type": "text", "contains": "已为你预约"},
        messages=[
            {"role": "user", "content": "帮我约Bob"},
            {"role": "assistant", "content": None, "tool_calls": [LOOKUP]},
            {"role": "tool", "tool_call_id": "c1", "content": "bob@example.com"},
        ],
        available_tools=[
            {"name": "find"},
            {
                "name": "create",
                "description": ODD,
                "parameters": {"type": "object", "properties": {"start": {"type": "string"}}},
            },
        ],
        seed_data={"now": "2026-12-01T10:00:00+08:00", "events": []},
        fixtures=[{"tool": "create", "returns": {"id": 1}, "append_to": "events"}],
    ),
    case("judged", "Tell me a joke about compilers.", {"type": "judge", "rubric": "It is a joke."}, suite="regression"),
    case("secret", "Name the longest river of Chile.", {"type": "text", "contains": "Loa"}, split="holdout"),
]
DEV = {each["case_id"]: each for each in CASES if each["split"] == "dev"}

# The answers of a model, step by step: first right, then wrong.
ANSWERS = {
    "four": (["400"], [" 4"]),
    "odd": ([f"so {ODD}"], ["你好 a"]),
    "link": (["file://manifest.json"], ["{"]),
    "date": (["Yep"], ["no"]),
    "fuzzy": (["north sea!"], ["Baltic"]),
    "json": (['{"n": [true]}'], ['{"n": [1], "m": 2}']),
    "bleu": (["We meet at the bridge now."], ["Hello"]),
    "words": (["30 Days"], ["30 days or 90 days"]),
    "meeting": ([calls("create", start="15:00"), "已为你预约"], ["已为你预约"]),
}
