"""Set up and build."""

from casemill.api.base import Opened


class Building(Opened):
    pass


def init() -> None:
    raise NotImplementedError
