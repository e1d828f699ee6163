"""`casemill run` with an instant agent, against Inspect AI with its mock model, on the same cases.

Each side is one command that loads the cases, plays and grades them, and writes its results.
CASEMILL_CLIENTS names a virtual environment with inspect-ai.
"""

import argparse
import json
import os
import random
import tempfile
from pathlib import Path

import casemill
from benchmarks.timing import timed

BOOK = {
    "name": "book",
    "description": "Book a flight.",
    "parameters": {"type": "object", "properties": {"flight": {"type": "string"}}, "required": ["flight"]},
}
AGENT = """
def agent(turn):
    flight = turn.messages[-1]["content"].split()[-1]
    if turn.tools:
        turn.call("book", {"flight": flight})
    return f"Your flight is {flight}."
"""
INSPECT = '''
import sys
from inspect_ai import Task, eval
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool

@tool
def book():
    async def execute(flight: str):
        """Book a flight.

        Args:
            flight: Its number.
        """
        return '{"status": "ok"}'
    return execute

def answer(messages, tools, tool_choice, config):
    flight = messages[0].text.split()[-1]
    if tools and len(messages) == 1:
        output = ModelOutput.for_tool_call("mockllm/model", "book", {"flight": flight})
    else:
        output = ModelOutput.from_content("mockllm/model", f"Your flight is {flight}.")
    # Without a count, the mock would tokenise the conversation.
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output

solver = [use_tools(book()), generate()] if sys.argv[1] == "task" else [generate()]
task = Task(dataset=json_dataset(f"{sys.argv[1]}.jsonl"), solver=solver, scorer=includes())
(log,) = eval(task, model=get_model("mockllm/model", custom_outputs=answer), display="none")
print(round(log.results.scores[0].metrics["accuracy"].value * log.results.completed_samples), "passed")
'''


def case_of(kind: str, number: int, flight: str) -> dict[str, object]:
    case = {"case_id": f"{kind}-{number}", "reviewed_by": "benchmark", "split": "dev", "slices": [f"kind:{kind}"]}
    said = {"type": "text", "contains": flight}
    if kind == "text":
        return case | {"goal": f"Trip {number}: which flight is mine? It is {flight}", "success_criteria": [said]}
    return case | {
        "goal": f"Trip {number}: please book me on {flight}",
        "available_tools": [BOOK],
        "fixtures": [{"tool": "book", "returns": {"status": "ok"}}],
        "success_criteria": [said, {"type": "tool_call", "name": "book", "arguments": {"flight": flight}}],
    }


def prepare(root: Path, size: int) -> None:
    project, draw = casemill.init(root), random.Random(0)
    for kind in ("text", "task"):
        cases = [case_of(kind, number, f"CM{draw.randrange(10_000)}") for number in range(size)]
        samples = [{"id": each["case_id"], "input": each["goal"], "target": each["goal"].split()[-1]} for each in cases]
        (root / f"data/cases/{kind}.yaml").write_text("\n---\n".join(map(json.dumps, cases)))
        (root / f"{kind}.jsonl").write_text("\n".join(map(json.dumps, samples)))
    (root / "agent.py").write_text(AGENT)
    (root / "peer.py").write_text(INSPECT)
    timed(project.root, "casemill", "build")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="cases of each kind")
    size = parser.parse_args().size
    if "CASEMILL_CLIENTS" not in os.environ:
        parser.error("set CASEMILL_CLIENTS to a virtual environment with inspect-ai")
    python = str(Path(os.environ["CASEMILL_CLIENTS"]).absolute() / "bin/python")

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        prepare(root, size)
        print(f"{f'{size:,} cases':<22}{'casemill':>18}{'Inspect AI':>18}{'ratio':>8}")
        for kind, label in (("text", "a reply"), ("task", "a call and a reply")):
            ours = timed(root, "casemill", "run", "--name", kind, "--agent", "agent.py", "--slice", f"kind:{kind}")
            theirs = timed(root, python, "peer.py", kind)
            for timing in (ours, theirs):
                if f"{size} passed" not in timing.output:
                    raise SystemExit(f"Not every case passed:\n{timing.output[-3000:]}")
            cells = "".join(f"{each.seconds:8.2f} s{each.peak_mb:5.0f} MB" for each in (ours, theirs))
            print(f"{label:<22}{cells}{theirs.seconds / ours.seconds:7.1f}x", flush=True)


if __name__ == "__main__":
    main()
