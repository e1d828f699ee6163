"""Keeps personal values and whole messages out of the files that go into git."""

from collections.abc import Mapping, Sequence
from typing import Any

from casemill.curate.masking import texts_in
from casemill.scrub.detect.folding import as_series
from casemill.scrub.detect.hard import hard_identifiers_by_row
from casemill.scrub.lists import is_allowed, listed
from casemill.scrub.surrogates import is_surrogate
from casemill.store.errors import CasemillError
from casemill_schemas.params.scrub import ScrubParams

# A message shorter than this may be all that a criterion can quote.
LONGEST_WHOLE_MESSAGE = 80
LONGEST_QUOTE = 200
# The reviewer's name is the one identity kept, and ids have passed the scrubber.
_UNCHECKED = ("reviewer", "overrides", "time", "incident_id", "target")


def check_fit_for_git(
    fields: Mapping[str, Any], params: ScrubParams, messages: Sequence[Mapping[str, Any]] = ()
) -> None:
    """The error names the field, never the value."""
    texts = [(key, text) for key, value in fields.items() if key not in _UNCHECKED for text in texts_in(value)]
    for row, spans in hard_identifiers_by_row(as_series([text for _, text in texts])).items():
        key, text = texts[row]
        for span in spans:
            if not is_surrogate(value := text[span.start : span.end]) and not is_allowed(value, params):
                raise CasemillError(
                    f"{key} holds what looks like personal data ({span.type}), and this file goes into git. Use the "
                    "surrogate that the conversation shows, or if the value is harmless, add it to scrub.allow."
                )
    said = [" ".join((each.get("content") or "").split()) for each in messages]
    for key, text in texts:
        if any(listed(tuple(params.deny)).find(text)):
            raise CasemillError(f"{key} holds a value that is in scrub.deny, and this file goes into git. Remove it.")
        if any(_quotes_too_much(" ".join(text.split()), message) for message in said):
            raise CasemillError(f"{key} repeats a message, and no message goes into git. Quote a few words of it.")


def _quotes_too_much(text: str, message: str) -> bool:
    return (len(message) > LONGEST_WHOLE_MESSAGE and message in text) or (len(text) > LONGEST_QUOTE and text in message)
