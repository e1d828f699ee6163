"""Hard identifiers in cases: a last line of defence that does not rely on the scrubber having run."""

from collections import defaultdict
from pathlib import Path

import polars as pl

from casemill.scrub.detect.hard import hard_identifiers_by_row
from casemill.scrub.lists import is_allowed
from casemill.scrub.surrogates import is_surrogate
from casemill.store.canonical import fingerprint
from casemill.store.errors import CasemillError
from casemill.store.tables import read_table, write_table
from casemill.store.version import VERSION
from casemill_schemas.case import JSON_FIELDS
from casemill_schemas.params.scrub import ScrubParams

# The reviewer's name is the one identity kept, and it may be an e-mail address.
_SCANNED = ("goal", "root_cause", "follow_ups", "slices", *JSON_FIELDS)


def find_leaks(cases: pl.DataFrame, params: ScrubParams) -> dict[str, str]:
    """For each case that holds one, what kind stands in which field. The value is never named."""
    if cases.is_empty():
        return {}
    fields = cases.select("case_id", *_SCANNED).with_columns(pl.col("follow_ups", "slices").list.join("\n"))
    cells = fields.unpivot(index="case_id", variable_name="field", value_name="text").filter(
        pl.col("text").str.len_bytes() > 2
    )
    texts = cells["text"].unique()
    kinds = {
        text: sorted(found)
        for row, spans in hard_identifiers_by_row(texts).items()
        if (text := texts[row])
        and (found := {span.type for span in spans if _is_leak(text[span.start : span.end], params)})
    }
    places = defaultdict(list)
    for case_id, field, text in cells.filter(pl.col("text").is_in(list(kinds))).iter_rows():
        places[case_id].append(f"{', '.join(kinds[text])} in {field}")
    return {case_id: "; ".join(found) for case_id, found in places.items()}


def _is_leak(value: str, params: ScrubParams) -> bool:
    return not is_surrogate(value) and not is_allowed(value, params)


class LeakGuard:
    """Scans what is about to be frozen. A row that passed before, under the same settings, is known by digest."""

    def __init__(self, params: ScrubParams, allowed: pl.Series, memory: Path) -> None:
        self._params, self._allowed, self._memory = params, allowed, memory
        self._settings = fingerprint([VERSION, params.allow])
        remembered = read_table(memory) if memory.exists() else pl.DataFrame()
        self._known = remembered.get_column(self._settings, default=pl.Series(dtype=pl.String))
        self._passed = [self._known.clear()]

    def refuse_leaks(self, cases: pl.DataFrame, digests: pl.Series) -> None:
        is_guarded = ~cases["case_id"].is_in(self._allowed.implode())
        if leaks := find_leaks(cases.filter(is_guarded & ~digests.is_in(self._known.implode())), self._params):
            case_id = min(leaks)
            raise CasemillError(
                f"The dataset was not written: the case {case_id} holds personal data ({leaks[case_id]}). "
                "Add the value to scrub.deny in params.yaml, or if it is harmless, to scrub.allow. "
                "`casemill hash` gives the entry."
            )
        self._passed.append(digests.filter(is_guarded))

    def remember(self) -> None:
        write_table(self._memory, pl.concat(self._passed).to_frame(self._settings))
