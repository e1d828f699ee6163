"""How often casemill's own processes collect garbage."""

import gc


def collect_seldom() -> None:
    """Imports and parsed JSON make millions of objects and few cycles, so the default rate is wasted."""
    gc.set_threshold(100_000, 20, 100)
