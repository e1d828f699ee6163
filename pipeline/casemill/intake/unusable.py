"""Why a record is set aside, and the limits that are among the reasons."""

MAX_RECORD_MB = 64
MAX_RECORD_BYTES = MAX_RECORD_MB << 20
MAX_DOCUMENT_MB = 1024
MAX_NESTING = 250

# What a reader raises when a value has another type than its format prescribes.
MISSHAPEN = (AttributeError, LookupError, OverflowError, TypeError, ValueError, RecursionError)


class Unusable(Exception):
    """A record that goes to the rejects. The message is its reason, and never quotes it."""


class Malformed(Unusable):
    """A record that cannot be parsed, and so says nothing of its file's format."""


def too_large() -> Unusable:
    return Unusable(f"the record is larger than the limit of {MAX_RECORD_MB} MB; export it without embedded files")


def too_deep() -> Unusable:
    return Unusable(f"the record is nested deeper than the limit of {MAX_NESTING} levels")


def reason_for(error: Exception, format: str) -> str:
    if isinstance(error, RecursionError):
        error = too_deep()
    if isinstance(error, Unusable):
        return str(error)
    return f"a value has another type than the {format} format prescribes; export the record again, unedited"
