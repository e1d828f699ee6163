"""The curator's commands at 100 and 10,000 incidents, and the review page at 1,000 and 100,000.

One build of 100 tau-airline-like incidents is copied under new ids up to each size, which saves building every size.
Each copy has its own groups, while every word and slice grows with the size: the hard case for search and filters.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

import polars as pl
import psutil

import casemill
from benchmarks.timing import timed
from benchmarks.workloads import Workload
from casemill.curate.index import refresh
from casemill.review.app import create_app
from casemill.stages.table import STAGES, run_stage
from casemill.store.tables import read_table, table_writer
from casemill.store.workspace import Workspace

BUILT = 100
COPIED = {
    "validate": ("incidents", "annotations", "candidates"),
    "dedupe": ("incident_groups",),
    "tag": ("incident_slices",),
    "split": ("placements",),
    "freeze": ("outcomes", "held"),
}
Work = dict[str, Callable[[], object]]


def built(folder: Path, seed: int) -> Workspace:
    workspace = Workspace(casemill.init(folder).root)
    Workload(seed).write(workspace.inbox, BUILT)
    for name in STAGES:
        run_stage(workspace, name)
    return workspace


def grown(small: Workspace, size: int) -> Workspace:
    workspace = Workspace(shutil.copytree(small.root, small.root.with_name(str(size)), dirs_exist_ok=True))
    tables = [workspace.table(stage, name) for stage, names in COPIED.items() for name in names]
    for path in (*tables, workspace.dataset / "cases.parquet"):
        table = read_table(path)
        with table_writer(path, table.schema) as append:
            for copy in range(size // BUILT):
                append(table.with_columns(pl.col("^(incident|case|group)_id$") + f".{copy}"))
    return workspace


def commands(workspace: Workspace) -> Work:
    project = casemill.Project(workspace.root)
    pending = [each.incident_id for each in project.queue(limit=20)]
    run = partial(timed, workspace.root, "casemill", may_refuse=True)
    return {
        "promote": lambda: run("promote", pending.pop(), "--must-contain", "a voucher"),
        "queue": partial(run, "queue"),
        "show": partial(run, "show", pending[0]),
    }


def pages(workspace: Workspace) -> Work:
    project, client = casemill.Project(workspace.root), create_app(workspace.root).test_client()
    # The same incidents at each size, as a longer conversation takes longer to show.
    pending = sorted(
        each.incident_id for each in project.queue(folded=False, limit=None) if each.incident_id[-2:] == ".0"
    )
    case, visits = project.queue(status="promoted")[0].incident_id.rsplit(".")[0], count()

    def get(address: str) -> None:
        # Going from copy to copy, so that no incident is in the part of the file that was read last.
        assert client.get(address.format(copy=next(visits) % 10)).status_code == 200

    def reject() -> None:
        name = pending.pop()
        form = {"seen": project.show(name).revision, "reviewer": "benchmark"}
        answer = client.post(f"/reject?id={name}", data=form, headers={"Origin": "http://localhost"})
        assert client.get(answer.get_json()["go"], follow_redirects=True).status_code == 200

    views = {
        "queue": "/",
        "queue, two slices": "/?slice=tool:get_reservation_details&slice=turns:5%2B",
        "queue, held": "/?status=held",
        "search, common word": "/?q=flight",
        "search, phrase and slice": '/?q="travel insurance"&slice=length:long&status=all',
        "search, no match": "/?q=flight zeppelin",
        "incident": f"/incident?id={pending[0][:-2]}.{{copy}}",
        "case": f"/case?id={case}.{{copy}}",
        "held": "/held",
        "gaps": "/gaps",
    }
    return {name: partial(get, address) for name, address in views.items()} | {"reject and go on": reject}


def cpu_seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        times = psutil.Process().cpu_times()
        return time.process_time() + times.children_user + times.children_system

    began = used()
    work()
    return used() - began


def compare(small: Workspace, title: str, sizes: Sequence[int], work: Callable[[Workspace], Work], runs: int) -> None:
    workspaces = [grown(small, size) for size in sizes]
    print(f"\n{title + ', CPU ms':<32}{sizes[0]:>10,}{sizes[1]:>10,}     ratio")
    searchable = work is pages
    label = "index for search (once)" if searchable else "index (in the build)"
    _row(label, [cpu_seconds(partial(refresh, each, searchable=searchable)) for each in workspaces])
    both = [work(each) for each in workspaces]
    for name in both[0]:
        turns = [[cpu_seconds(steps[name]) for steps in both] for _ in range(runs)]
        _row(name, [statistics.median(times) for times in zip(*turns, strict=True)])


def _row(name: str, seconds: Sequence[float]) -> None:
    print(
        f"{name:<32}{seconds[0] * 1000:>10,.1f}{seconds[1] * 1000:>10,.1f}{seconds[1] / seconds[0]:>10.2f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", type=int, default=10_000, help="the larger size for commands; 0 to skip")
    parser.add_argument("--pages", type=int, default=100_000, help="the larger size for pages; 0 to skip")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        small = built(Path(folder) / "built", options.seed)
        if options.commands:
            compare(small, "Commands", (100, options.commands), commands, runs=5)
        if options.pages:
            compare(small, "Pages", (1000, options.pages), pages, runs=11)


if __name__ == "__main__":
    main()
