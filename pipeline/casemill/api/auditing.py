"""Query and audit."""

from casemill.api.base import Opened


class Auditing(Opened):
    pass
