"""Running queries for the API and the command line."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from casemill.audit.tables import sql_file, tables
from casemill.store.catalog import Connection, select, sql_text
from casemill.store.errors import CasemillError, suggest
from casemill.store.releases import find_release
from casemill.store.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl


class Result(NamedTuple):
    columns: list[str]
    rows: Iterator[dict[str, Any]]


def as_frame(workspace: Workspace, query: str, version: str | None) -> "pl.DataFrame":
    with _prepared(workspace, query, version) as (connection, statement):
        return connection.sql(statement).pl()


@contextmanager
def as_rows(workspace: Workspace, query: str, version: str | None) -> Iterator[Result]:
    with _prepared(workspace, query, version) as (connection, statement):
        yield execute(connection, statement)


def execute(connection: Connection, statement: str) -> Result:
    columns = [column[0] for column in connection.execute(statement).description or ()]
    parts = iter(lambda: connection.fetchmany(500), [])
    # Fetching the first part now reports a failing query before anything is printed.
    rows = chain(next(parts, []), chain.from_iterable(parts))
    return Result(columns, (dict(zip(columns, row, strict=True)) for row in rows))


def check_pair(workspace: Workspace, first: str, second: str, version: str | None) -> None:
    with as_rows(workspace, "SELECT DISTINCT dimension FROM coverage", version) as result:
        known = {row["dimension"] for row in result.rows}
    for name in (first, second):
        if known and name not in known:
            raise CasemillError(f"There is no dimension {name}. {suggest(name, known)}")
    if first == second:
        raise CasemillError("Give two different dimensions.")


def pair_query(first: str, second: str) -> str:
    return sql_file("pair").format(first=sql_text(first), second=sql_text(second))


def _prepared(workspace: Workspace, query: str, version: str | None) -> AbstractContextManager[tuple[Connection, str]]:
    if version is not None:
        find_release(workspace, version)
    return select(tables(workspace, version), query)
