"""Curate incidents."""

from casemill.api.base import Opened


class Curating(Opened):
    pass
