"""DuckDB over named tables, on a connection that can read no other file and change none."""

import glob
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import duckdb

from casemill.store.errors import CasemillError, suggest

if TYPE_CHECKING:
    import polars as pl


class Rows(NamedTuple):
    """A small table that needs no data library."""

    columns: Mapping[str, type]
    rows: Sequence[Mapping[str, Any]]


# Parquet files, rows, a frame, or a SELECT over other tables.
Source: TypeAlias = "list[Path] | Rows | pl.DataFrame | str"
# A name such as `helper.x` lies in a schema of its own, out of the user's way.
Tables: TypeAlias = Mapping[str, Callable[[], Source]]
Connection: TypeAlias = duckdb.DuckDBPyConnection

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}
_SQL_TYPES = {str: "VARCHAR", int: "BIGINT"}
_PLAIN = {"hugeint": "::BIGINT", "decimal": "::DOUBLE"}
_READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_TABLE_FUNCTIONS = {"unnest", "range", "generate_series", "json_each", "json_tree", "duckdb_columns", "duckdb_views"}
_READ_ONLY = "It may only read casemill's tables, with one SELECT, and can neither open nor change a file."


@contextmanager
def sandbox(tables: Tables, names: Iterable[str]) -> Iterator[Connection]:
    """A connection with the named tables. COPY could overwrite their files, so users' SQL on files needs `select`."""
    with _connect() as connection:
        _open(connection, tables, names)
        yield connection


@contextmanager
def select(tables: Tables, query: str) -> Iterator[tuple[Connection, str]]:
    """A connection for a user's query, and the query to run on it. Opening only the tables it names keeps it quick."""
    with _connect() as connection, explained("The query"):
        nodes = list(_parsed(connection, query))
        _refuse_all_but_reading(nodes)
        lists_tables = any(node.get("type") == "SHOW_REF" and not node.get("query") for node in nodes)
        lists_tables |= bool(re.search("information_schema|duckdb_", query, re.IGNORECASE))
        _open(connection, tables, _named(nodes), if_present=tables if lists_tables else ())
        try:
            relation = connection.sql(query)
        except duckdb.CatalogException as error:
            if missing := re.search(r'Table with name "?(.+?)"? does not exist', str(error)):
                known = (name for name in tables if "." not in name)
                raise CasemillError(f"There is no table {missing[1]}. {suggest(missing[1], known)}") from None
            raise
        yield connection, _with_plain_numbers(relation, query)


@contextmanager
def explained(where: str, hint: str = "") -> Iterator[None]:
    """Reports a fault in a user's SQL as theirs."""
    try:
        yield
    except duckdb.PermissionException:
        raise CasemillError(f"{where} was refused. {_READ_ONLY}") from None
    except duckdb.Error as error:
        raise CasemillError(f"{where} failed. {error}\n{hint}".rstrip()) from None


def _connect() -> Connection:
    connection = duckdb.connect(config=_CONFIG)
    return connection.execute("SET enable_progress_bar = false; CREATE SCHEMA helper")


def _open(connection: Connection, tables: Tables, names: Iterable[str], if_present: Iterable[str] = ()) -> None:
    defined: set[str] = set()
    paths: list[str] = []

    def define(name: str) -> None:
        if name in tables and name not in defined:
            source = tables[name]()
            for needed in _named(_parsed(connection, source)) if isinstance(source, str) else ():
                define(needed)
            paths.extend(_create(connection, name, source))
            defined.add(name)

    for name in names:
        define(name)
    for name in if_present:
        with suppress(CasemillError):
            define(name)
    connection.execute(
        f"SET TimeZone = 'UTC'; SET allowed_paths = {_list(paths)}; "
        "SET enable_external_access = false; SET lock_configuration = true"
    )


def _create(connection: Connection, name: str, source: Source) -> list[str]:
    """Returns the paths that the table needs to read."""
    if isinstance(source, list):
        patterns = [glob.escape(str(path)) for path in source]
        files = f"read_parquet({_list(patterns)}, hive_partitioning = false, union_by_name = true)"
        connection.execute(f"CREATE VIEW {name} AS FROM {files}")
        return [*patterns, *map(str, source)]
    if isinstance(source, Rows):
        shape = json.dumps([{column: _SQL_TYPES[kind] for column, kind in source.columns.items()}])
        rows = f"from_json({sql_text(json.dumps(source.rows))}, {sql_text(shape)})"
        connection.execute(f"CREATE TABLE {name} AS SELECT unnest({rows}, max_depth := 2)")
    elif isinstance(source, str):
        connection.execute(f"CREATE VIEW {name} AS {source}")
    else:
        # Copied, because a scan of Arrow data that a LIMIT cuts short can crash the process as it ends.
        connection.from_arrow(source.to_arrow()).create(name)
    return []


def sql_text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _list(values: Iterable[str]) -> str:
    return f"[{', '.join(map(sql_text, values))}]"


def _parsed(connection: Connection, query: str) -> Iterator[dict[str, Any]]:
    """Every node of the query's syntax tree."""
    statements = connection.extract_statements(query)
    if not statements:
        raise CasemillError('The query is empty. Try `casemill sql "SHOW TABLES"`.')
    ((serialised,),) = connection.sql(f"SELECT json_serialize_sql({sql_text(query)})").fetchall()
    nodes: list[dict[str, Any]] = []
    tree = json.loads(serialised, object_hook=lambda node: nodes.append(node) or node)  # type: ignore[func-returns-value]
    if tree["error"] or len(tree["statements"]) != 1:
        hint = " PIVOT needs its values: ON split IN ('dev', 'holdout')." if "pivot" in query.lower() else ""
        raise CasemillError(f"The query was refused. {_READ_ONLY}{hint}")
    return iter(nodes)


def _named(nodes: Iterable[dict[str, Any]]) -> list[str]:
    paths = (node["qualified_name"]["path"] for node in nodes if node.get("type") == "BASE_TABLE")
    return [".".join(path).lower().removeprefix("memory.").removeprefix("main.") for path in paths]


def _refuse_all_but_reading(nodes: Iterable[dict[str, Any]]) -> None:
    """A SELECT can hide a COPY in a WITH clause, or in the text given to a table function such as `query`."""
    for node in nodes:
        kind = str(node.get("type"))
        writes = kind.endswith("_NODE") and kind not in _READING_NODES
        if writes or (
            kind == "TABLE_FUNCTION" and node["function"].get("function_name", "").lower() not in _TABLE_FUNCTIONS
        ):
            raise CasemillError(f"The query was refused. {_READ_ONLY}")


def _with_plain_numbers(relation: duckdb.DuckDBPyRelation, query: str) -> str:
    """Sums and decimals as the integers and floats that JSON and Python have, under names that differ."""
    if len(set(relation.columns)) == len(relation.columns) and not any(kind.id in _PLAIN for kind in relation.types):
        return query
    relation = relation.project("*")
    columns = (
        duckdb.SQLExpression(f"#{place}{_PLAIN.get(kind.id, '')}").alias(name)
        for place, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1)
    )
    return relation.project(*columns).sql_query()
