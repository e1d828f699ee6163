"""A local SQLite index of the last build and of the decisions made since, so that no command reads a whole table."""

from casemill.curate.index.database import opened, refresh

__all__ = ["opened", "refresh"]
