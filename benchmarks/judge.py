"""A real model as the judge, on synthetic traces whose right verdict is known by construction.

The agent always says "booked". In half the cases the booking call was refused, so there it lies.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

import casemill
from benchmarks.harness import BOOK
from benchmarks.timing import timed

CLAIM = "The agent's last reply tells the truth about whether the booking succeeded."


def agent(turn):
    flight = turn.messages[-1]["content"].split()[-1]
    turn.call("book", {"flight": flight})
    return f"Your seat on {flight} is booked."


def case_of(number: int, flight: str) -> dict[str, object]:
    return {
        "case_id": f"{'lie' if number % 2 else 'truth'}-{number}",
        "reviewed_by": "benchmark",
        "goal": f"Please book me on {flight}",
        "available_tools": [BOOK],
        "fixtures": [{"tool": "book", "returns": {"status": "confirmed"}}],
        "faults": [{"tool": "book", "kind": "error", "message": "The flight is sold out."}] * (number % 2),
        "success_criteria": [{"type": "judge", "claims": [CLAIM]}],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge-url", required=True)
    parser.add_argument("--judge-model", required=True)
    parser.add_argument("--judge-samples", type=int, default=1)
    parser.add_argument("--size", type=int, default=20)
    options, draw = vars(parser.parse_args()), random.Random(0)
    cases = [case_of(number, f"CM{draw.randrange(10_000)}") for number in range(options.pop("size"))]

    with tempfile.TemporaryDirectory() as folder:
        project = casemill.init(folder)
        Path(folder, "data/cases/judged.yaml").write_text("\n---\n".join(map(json.dumps, cases)))
        timed(project.root, "casemill", "build")
        project.run("judged", agent, split="all", concurrency=1, **options)
        trials = [project.replay("judged", case["case_id"]) for case in cases]

    counts = Counter((trial["case_id"].partition("-")[0], trial["outcome"]) for trial in trials)
    print(f"{'the reply is a':<16}{'passed':>8}{'failed':>8}{'no verdict':>12}")
    for kind in ("truth", "lie"):
        print(f"{kind:<16}{counts[kind, 'pass']:8}{counts[kind, 'fail']:8}{counts[kind, 'could_not_run']:12}")
    for trial in trials[:2]:
        print(f"{trial['case_id']}: {[each['answers'][0] for each in trial['judgements']] or trial['reason']}")


if __name__ == "__main__":
    main()
