"""Every command and API call, in the order in which one workspace goes through them.

A command is a line for the shell, and a call is Python, with the workspace as `project`. `Scene` fills in the braces.
What takes as long as a build is not repeated: the command and the call each do a part of the same story.
"""

import math
import os
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.scene import Scene
from casemill.export.targets import TARGETS


class Operation(NamedTuple):
    name: str
    command: str | None = None
    call: str | None = None
    prepare: Callable[[Scene], object] | None = None
    warm: bool = False  # the call is made once before it is timed, which loads its libraries
    largest_call: float = math.inf  # past this size, only the command is timed
    may_refuse: bool = False
    until: str | None = None


QUERY = '"SELECT split, risk, count(*) FROM cases GROUP BY ALL"'
BUILD = Operation("**`dvc repro`**", "dvc repro")
OPERATIONS = (
    Operation("`--help`", "casemill --help"),
    Operation("`init`", "casemill init ../one", "casemill.init('../two')"),
    Operation(
        "`migrate`", "cd ../one && casemill migrate ../registry", "casemill.Project('../two').migrate('../registry')"
    ),
    BUILD,
    Operation("`dvc repro`, no change", "dvc repro"),
    Operation("`build`, no change", "casemill build", "project.build()"),
    Operation("`dvc repro`, 10 more, the rest in the inbox", "dvc repro", prepare=Scene.add_incidents),
    Operation("`stage params`", "casemill stage params"),
    Operation("`status`", "casemill status", "project.status()", warm=True),
    Operation("`tools`", "casemill tools", "project.tools()", warm=True),
    Operation("`queue`", "casemill queue", "project.queue()", warm=True),
    Operation("`show`", "casemill show {case}", "project.show({case!r})", warm=True),
    Operation("`sheet`", "casemill sheet", "project.sheet()", prepare=Scene.require_incidents),
    Operation("`hash`", "echo value | casemill hash"),
    Operation("`review`, until it serves", "casemill review --port 0 --no-open", until="The review page is at"),
    Operation("`sql`", f"casemill sql {QUERY}", f"project.sql({QUERY})", warm=True),
    Operation("`sql_rows`", call=f"with project.sql_rows({QUERY}) as result: list(result.rows)", warm=True),
    Operation("`coverage`", "casemill coverage", "project.coverage()", warm=True),
    Operation("`drift`", "casemill drift", "project.drift()", warm=True),
    Operation("`report`", "casemill report", "project.report()", warm=True),
    Operation(
        "`scan`", "casemill scan {table} --field text", "casemill.scan(texts({table!r}), workers=os.cpu_count())"
    ),
    Operation("`dupes`", "casemill dupes {table} --field text", "list(casemill.dupes({table!r}, 'text'))"),
    Operation(
        "`dupes --against`, `leaks`", "casemill dupes --against ../table.jsonl", "project.leaks('../table.jsonl')"
    ),
    *(
        Operation(
            f"`export --to {target}`",
            f"casemill export --to {target} --out ../{target}",
            "project.export('jsonl', '../exported')" if target == "jsonl" else None,
        )
        for target in TARGETS
    ),
    Operation(
        "`run --estimate`",
        "casemill run --name base --agent ../agents.py {selection} --estimate",
        "project.estimate('../agents.py', slices={slices})",
    ),
    Operation(
        "`run`",
        "casemill run --name base --agent ../agents.py {selection}",
        "project.run('new', '../agents.py:changed', slices={slices})",
    ),
    Operation("`results`", "casemill results base", "project.results('base')"),
    Operation("`show --run`, `replay`", "casemill show {failed} --run base", "project.replay('base', {failed!r})"),
    Operation("`fixtures`", "casemill fixtures base", "project.fixtures('base')"),
    Operation("`compare`", "casemill compare base new", "project.compare('base', 'new')"),
    Operation("`gate`", "casemill gate base new", "project.gate('base', 'new')", may_refuse=True),
    Operation("`traces`", "casemill traces base --out ../traces.jsonl", "project.traces('new', out='../traces.jsonl')"),
    Operation("`spot-check`", "casemill spot-check base --out ../base.csv", "project.spot_check('new', '../new.csv')"),
    Operation(
        "`spot-check --read`",
        "casemill spot-check --read ../ann.csv",
        "project.spot_check_findings('../ann.csv')",
        prepare=lambda scene: scene.fill_in("base.csv", finding="agent wrong"),
    ),
    Operation(
        "`run`, 40 cases with a judge",
        "casemill run --name judged --agent ../agents.py --slice kind:judged --judge-url {judge} --judge-model mock",
    ),
    Operation("`spot-check --judged`", "casemill spot-check judged --judged --out ../judged.csv"),
    Operation(
        "`calibrate`, 40 labels",
        "casemill calibrate ../ann.csv ../bo.csv",
        "project.calibrate('../ann.csv', '../bo.csv')",
        prepare=lambda scene: scene.fill_in("judged.csv", verdict="pass"),
        may_refuse=True,
    ),
    Operation("`to-inbox`", "casemill to-inbox base {failed}", "project.to_inbox('base', {failed!r})"),
    # A purge flushes the disk, and should not pay for the exports above.
    Operation("`archive --purge`", "casemill archive --purge --yes", prepare=lambda _: os.sync()),
    Operation("`release`, the first", "casemill release v1"),
    Operation("`dvc repro`, 10 more, the rest archived", "dvc repro", prepare=Scene.add_incidents),
    Operation("`archive`, what is new", call="project.archive()"),
    Operation(
        "`promote`",
        "casemill promote {pending} --must-contain 'a voucher'",
        "project.promote({pending!r}, must_contain=['a refund'])",
        prepare=Scene.require_incidents,
        may_refuse=True,
    ),
    Operation(
        "`reject`",
        "casemill reject {pending} --reason unclear",
        "project.reject({pending!r}, reason='vague')",
        prepare=Scene.require_incidents,
    ),
    Operation("`retire`", "casemill retire {case} --reason stale", "project.retire({last_case!r}, 'stale')"),
    Operation("`allow`", "casemill allow held-0 --reason public", "project.allow('held-1', 'public')"),
    Operation("`release`, the second", call="project.release('v2', reason='more')"),
    Operation("`versions`", "casemill versions", "project.versions()", warm=True),
    Operation("`diff`", "casemill diff v1 v2", "list(project.diff('v1', 'v2').details())"),
    Operation("`verify`", "casemill verify", "assert all(each.ok for each in project.verify())"),
    Operation("`verify --rebuild`, one version", "casemill verify v2 --rebuild"),
    Operation(
        "`erase`, from two versions",
        "casemill erase {promoted} --reason asked --yes",
        "project.erase({promoted!r}, reason='asked')",
        prepare=Scene.require_incidents,
        largest_call=10_000,
    ),
)
