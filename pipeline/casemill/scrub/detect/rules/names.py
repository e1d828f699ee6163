"""Names whose form is evidence enough, whatever the tagger thinks."""

from casemill.scrub.detect.lexicon import is_common_word, is_given_name, is_surname
from casemill.scrub.detect.rules.rule import Match, Rule
from casemill.scrub.detect.spans import HANDLE, LIKELY, PERSON


def _judge_joined(match: Match) -> float:
    """A given name and a surname written as one word. Both are long enough, and rare enough, to be no accident."""
    word = match[0].rstrip("0123456789")
    cuts = [cut for cut in range(4, len(word) - 3) if word.islower() or word[cut].isupper()]
    halves = ((word[:cut], word[cut:]) for cut in cuts)
    if is_common_word(word):
        return 0
    return LIKELY * any(
        is_given_name(first) and not is_common_word(first) and is_surname(last) and not is_common_word(last)
        for first, last in halves
    )


RULES = (
    Rule(PERSON, r"\b(?:Mrs?|Ms|Prof)\.? (?P<value>[A-Z][a-z]{1,20})(?![\wÀ-ɏ])"),
    Rule(HANDLE, r"\b(?:[A-Z][a-z]{3,10}[A-Z][a-z]{3,12}\d{0,4}|[a-z]{8,20}\d{1,4})(?![\w(@])", _judge_joined),
)
