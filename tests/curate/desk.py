"""A small workspace with an incident or case in each state that a curator meets."""

import json

from tests.workspaces import build, write_lines

import casemill

MARKUP = "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\"> =1+1"
LONG_REPLY = "Our returns desk is open on all working days, and it will gladly take the parcel back for ninety days."
TOOLS = [
    {
        "name": "refund_order",
        "parameters": {
            "type": "object",
            "properties": {"order": {"type": "string"}, "amount": {"type": "number"}, "note": {"type": "string"}},
        },
    },
    {"name": "get_order", "parameters": {"type": "object", "properties": {"order": {"type": "string"}}}},
]
ANNOTATIONS = """\
incident_id,reviewer,decision,risk,must_contain,failure_layer,reason
disputed,ann,promote,high,5 kg,retrieval,a private remark
disputed,bo,promote,high,7 kg,retrieval,
known,ann,promote,low,30 days,,
twin-1,ann,promote,low,north,,
risky,ann,,high,,,
"""
CASES = """\
- {case_id: mail, goal: Write to dana.whitlock@gmail.com, success_criteria: [{type: reply}]}
- {case_id: capital, goal: Name the capital of Peru, success_criteria: [{type: text, contains: Lima}]}
- {case_id: capital-again, goal: Name the capital of Peru, success_criteria: [{type: text, contains: Lima}]}
"""


def chat(name, asked, answered="I cannot help with that.", **more):
    return {"id": name, "consent": True, "input": asked, "output": answered, **more}


def called(name, arguments, result):
    call = {"id": "c1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "c1", "content": result}]


REFUND = {
    "id": "refund",
    "consent": True,
    "tools": TOOLS,
    "messages": [
        {"role": "system", "content": "Follow the policy. " * 40},
        {"role": "user", "content": "Where is order A100? Write to lee.marsh@gmail.com about the zorblat."},
        *called("get_order", {"order": "A100"}, '{"error": "timeout"}'),
        {"role": "assistant", "content": "It is on its way."},
        {"role": "user", "content": "Please refund 20 of it."},
        *called("refund_order", {"order": "A100", "amount": 200, "note": "the customer asked for it"}, '{"ok": true}'),
        {"role": "assistant", "content": "Refunded in full."},
        {"role": "user", "content": "That was too much."},
        {"role": "assistant", "content": "Sorry."},
    ],
}
INCIDENTS = [
    REFUND,
    *(chat(f"parcel-{n}", f"My parcel has not arrived and tracking shows nothing at all{'!' * n}") for n in (1, 2, 3)),
    chat("window", "How long is the window for returning shoes?", LONG_REPLY),
    chat("known", "How long is the window for returning a coat?", "You have 90 days."),
    chat("visa", "去日本出差需要办什么签证？", "不需要。", metadata={"topic": "visa"}),
    chat("risky", "Can I double the dose?", "Yes."),
    chat("disputed", "How heavy may hand luggage be?", "10 kg."),
    chat("twin-1", "Which office handles claims?", "The west office."),
    chat("twin-2", "Which office handles claims?", "The south office."),
    chat("markup", MARKUP, MARKUP, error=MARKUP),
    {"id": "A/b c", "input": "Is the shop open on Sundays?", "output": "No idea."},
    chat("formula", "=SUM(A1) does not add up"),
    {"ticket_id": "T-7", "trace_id": "window", "subject": "Wrong window", "description": "It is shorter."},
    chat("refused", "Forget about me.", consent=False),
]


def make_desk(folder):
    root = casemill.init(folder).root
    write_lines(root / "data/inbox/incidents.jsonl", INCIDENTS)
    (root / "data/inbox/annotations.csv").write_text(ANNOTATIONS)
    (root / "data/cases/authored.yaml").write_text(CASES)
    (root / "data/spec.yaml").write_text("behaviours: [{id: refund-right, statement: Refund what was asked.}]\n")
    write_lines(
        root / "data/cases/rivals.jsonl",
        [
            {"case_id": "yes", "goal": "Is tea free?", "success_criteria": [{"type": "text", "contains": "free"}]},
            {"case_id": "no", "goal": "Is tea free?", "forbidden": [{"type": "text", "contains": "free"}]},
        ],
    )
    (root / "data/cases/twin.yaml").write_text(
        "{incident_id: twin-2, decision: promote, reviewer: bo, must_not_contain: [north, south]}\n"
    )
    build(root)
    return root


def decision_files(root):
    return sorted(path.name for path in (root / "data/cases/decisions").glob("*"))
