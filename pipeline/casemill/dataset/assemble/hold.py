"""Why a case waits for a person."""


class Hold(Exception):
    """`code` names the kind of hold; `reason` says what is wrong and how to settle it."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason
