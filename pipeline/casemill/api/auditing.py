"""Query and audit."""

from typing import TYPE_CHECKING

from casemill.api.base import Opened

if TYPE_CHECKING:
    import polars as pl


class Auditing(Opened):
    def sql(self, query: str, version: str | None = None) -> "pl.DataFrame":
        """The result of a query over the workspace's tables, with the cases of release `version` if given."""
        from casemill.audit.tables import tables
        from casemill.store.catalog import explained, sandbox

        with sandbox(tables(self._workspace, version), query) as connection, explained("The query"):
            return connection.sql(query).pl()

    def coverage(self, version: str | None = None) -> "pl.DataFrame":
        """A row for each slice, with its counts, target and shortfall."""
        return self.sql("FROM coverage", version)
