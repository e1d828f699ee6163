"""Runs a plan's trials, a few at once."""

import asyncio
import shutil
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING, Any, TypeVar

from filelock import FileLock, Timeout

from casemill.evaluate import journal
from casemill.evaluate.estimate import estimate
from casemill.evaluate.keys import api_key, key_hider
from casemill.evaluate.plan import Plan
from casemill.evaluate.runs import Run
from casemill.evaluate.trial import Trials
from casemill.evaluate.turn import CouldNotRun
from casemill.store.errors import CasemillError
from casemill.store.files import write_json
from casemill.store.progress import progress
from casemill.store.workspace import Workspace
from casemill_schemas.case import Case
from casemill_schemas.runs import JudgeOptions, RunOptions

if TYPE_CHECKING:
    from casemill.evaluate.chat import Chat

Result = TypeVar("Result")
MOST_ERRORS_IN_A_ROW = 10
LONGEST_REASON = 1000


def execute(
    workspace: Workspace, plan: Plan, *, resume: bool, overwrite: bool, announce: Callable[[str], object]
) -> Run:
    run = Run.named(workspace, plan.record.name)
    with _alone(workspace, run):
        if overwrite and run.folder.exists():
            shutil.rmtree(run.folder)
        if run.record_file.exists():
            _check_can_resume(run, plan, resume)
        else:
            write_json(run.record_file, plan.record.model_dump())
        earlier = journal.reopen(run)
        if earlier.standing:
            announce(f"Resuming {run.name}: {len(earlier.standing):,} of {plan.record.trials:,} trials stand.")
        elif plan.options.base_url or plan.options.judge_model or plan.options.price:
            announce(str(estimate(plan)))
        with run.journal_file.open("ab") as file:
            run_to_end(_Workers(plan, earlier, file).work())
        journal.finish(run)
    return run


def run_to_end(work: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook's own loop is running in this thread.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)


@contextmanager
def _alone(workspace: Workspace, run: Run) -> Iterator[None]:
    """A run may take hours, so it locks only its own name."""
    lock = FileLock(workspace.local / "runs" / f"{run.name}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise CasemillError(f"The run {run.name} is under way in another process.") from None
    try:
        yield
    finally:
        lock.release()


def _check_can_resume(run: Run, plan: Plan, resume: bool) -> None:
    advice = "Choose another --name, or replace it with --overwrite."
    if run.is_finished and not resume:
        raise CasemillError(f"The run {run.name} exists. {advice} --resume retries the trials that an error cut short.")
    before, now = (
        {"dataset": each.dataset_digest, **each.selection, **each.system, **each.conditions}
        for each in (run.record, plan.record)
    )
    if changed := [name for name in now if before.get(name) != now[name]]:
        raise CasemillError(f"The run {run.name} cannot be resumed with another {', '.join(changed)}. {advice}")


async def helper_chat(model: str, options: JudgeOptions, stack: AsyncExitStack) -> "Chat":
    """The judge or the simulated user. The agent's key goes to no other address than the agent's."""
    from casemill.evaluate.chat import Chat

    agent_url, agent_key = (options.base_url, options.api_key_env) if isinstance(options, RunOptions) else (None, None)
    url = str(options.judge_url or agent_url)
    if options.judge_key_env or not agent_url:
        key = api_key(options.judge_key_env)
    else:
        key = api_key(agent_key) if url == agent_url else ""
    return await stack.enter_async_context(aclosing(Chat(url, model, key, options)))


class _Workers:
    def __init__(self, plan: Plan, earlier: journal.Earlier, file: IO[bytes]) -> None:
        self._plan, self._file = plan, file
        self._standing, self._troubled = earlier
        self._spent = sum(self._standing.values())
        self._errors_in_a_row = 0
        self._halted: CouldNotRun | None = None
        self._hide_keys = key_hider(plan.options.api_key_env, plan.options.judge_key_env)
        self._stamp = plan.record.model_dump(include={"dataset_digest", "system_version"}) | {"run": plan.record.name}

    async def work(self) -> None:
        plan = self._plan
        waiting = (
            (case, repeat)
            for case in plan.cases()
            for repeat in range(1, plan.options.repeats + 1)
            if (case.case_id, repeat) not in self._standing
        )
        shared = iter(progress(waiting, "running", "trials", plan.record.trials - len(self._standing)))
        async with AsyncExitStack() as stack:
            trials = await self._start(stack)
            await asyncio.gather(*(self._take(shared, trials) for _ in range(plan.options.concurrency)))

    async def _start(self, stack: AsyncExitStack) -> Trials:
        options, judge, user = self._plan.options, None, None
        if options.judge_model:
            from casemill.evaluate.judge import Judge

            judge = Judge(await helper_chat(options.judge_model, options, stack), options.judge_samples)
        if options.user_model:
            from casemill.evaluate.simulated_user import next_message

            user = partial(next_message, await helper_chat(options.user_model, options, stack))
        return Trials(self._plan.setting, options, await self._plan.agent.start(stack), judge, user)

    async def _take(self, waiting: Iterator[tuple[Case, int]], trials: Trials) -> None:
        budget = self._plan.options.token_budget
        for case, repeat in waiting:
            if budget and self._spent >= budget:
                self._halted = CouldNotRun("not_run", f"the budget of {budget:,} tokens was spent")
            self._write(await trials.run(case, repeat, self._halted))
            # An agent that never waits would otherwise leave no room for Ctrl-C.
            await asyncio.sleep(0)

    def _write(self, row: dict[str, Any]) -> None:
        for name in ("reason", "messages", "verdicts", "judgements", "state", "missing_fixtures"):
            row[name] = row[name] and self._hide_keys(row[name])
        row["reason"] = row["reason"] and row["reason"][:LONGEST_REASON]
        self._file.write(journal.to_line(self._stamp | row))
        self._file.flush()
        self._spent += journal.tokens_of(row)
        self._watch_for_outage(row)

    def _watch_for_outage(self, row: dict[str, Any]) -> None:
        """Each case counts once, or a few that always hang would keep a resumed run from ever reaching the rest."""
        if row["cause"] not in ("infrastructure", "timeout"):
            self._errors_in_a_row = 0
        elif row["case_id"] not in self._troubled:
            self._troubled.add(row["case_id"])
            self._errors_in_a_row += 1
        if self._errors_in_a_row >= MOST_ERRORS_IN_A_ROW and not self._halted:
            self._halted = CouldNotRun(
                "not_run", f"the run stopped after errors on {MOST_ERRORS_IN_A_ROW} cases in a row"
            )
