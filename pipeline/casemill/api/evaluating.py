"""Run agents, compare and gate."""

from casemill.api.base import Opened


class Evaluating(Opened):
    pass
