"""Migrate old evals, and export."""

from casemill.api.base import Opened


class Moving(Opened):
    pass
