"""How inbox files are read."""

from casemill_schemas.base import Contract


class IntakeParams(Contract):
    columns: dict[str, str] = {}
    """Your column names, each mapped to the casemill field that it holds."""
