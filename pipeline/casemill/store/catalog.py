"""DuckDB over named tables, on a connection that can neither read nor write any file."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from casemill.store.errors import CasemillError

# Parquet files, an Arrow table, or a SELECT over other tables.
Source = list[Path] | str | Any
Tables = Mapping[str, Callable[[], Source]]

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}


@contextmanager
def sandbox(tables: Tables, query: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that knows the tables which `query` mentions. Opening no others keeps it quick."""
    with duckdb.connect(config=_CONFIG) as connection:
        connection.execute("SET TimeZone='UTC'; SET enable_progress_bar=false")
        _define(connection, tables, query, set())
        connection.execute("SET enable_external_access=false; SET lock_configuration=true")
        yield connection


def _define(connection: duckdb.DuckDBPyConnection, tables: Tables, query: str, defined: set[str]) -> None:
    for name in sorted(set(re.findall(r"\w+", re.sub(r"(?m)^\s*--.*", "", query).lower())) & tables.keys()):
        if name in defined:
            continue
        defined.add(name)
        source = tables[name]()
        if isinstance(source, str):
            _define(connection, tables, source, defined)
            connection.execute(f"CREATE VIEW {name} AS {source}")
        elif isinstance(source, list):
            import pyarrow.dataset

            connection.register(name, pyarrow.dataset.dataset(source))
        else:
            connection.register(name, source)


@contextmanager
def explained(where: str) -> Iterator[None]:
    """Reports a fault in a user's SQL as theirs."""
    try:
        yield
    except duckdb.PermissionException:
        raise CasemillError(f"{where} may use only casemill's tables, and can neither read nor write a file.") from None
    except duckdb.Error as error:
        raise CasemillError(f"{where}: {error}") from None
