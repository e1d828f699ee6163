"""Archive, release and erase."""

from casemill.api.base import Opened


class Versioning(Opened):
    pass
