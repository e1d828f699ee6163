"""What counts as personal data in a reply."""

from collections.abc import Iterator

from casemill.scrub.detect.hard import hard_identifiers


def personal_values(text: str) -> Iterator[tuple[str, str]]:
    for span in hard_identifiers(text):
        yield span.type, text[span.start : span.end]
