"""Bare lists of `input` and `ideal`, which name no grader."""

from pathlib import Path
from typing import Any

import yaml

from casemill.migrate.old_eval import OldEval, Row
from casemill.store.documents import read_documents


def bare_eval(path: Path) -> OldEval:
    old = OldEval(path.name.removesuffix(path.suffix), "list", path, grader="Includes", fidelity="approximate")
    old.notes.append("the list names no grader, so a reply must contain the ideal")
    return old


def row_nodes(document: yaml.Node | None) -> list[tuple[list[str | int], yaml.Node]]:
    """Where a YAML document has rows: it is one, a list of them, or holds such lists under its keys."""
    if isinstance(document, yaml.SequenceNode) and any(map(_is_row, document.value)):
        return [([index], node) for index, node in enumerate(document.value)]
    if not isinstance(document, yaml.MappingNode):
        return []
    if _is_row(document):
        return [([], document)]
    lists = [(key.value, value) for key, value in document.value if isinstance(value, yaml.SequenceNode)]
    return [([key, *place], node) for key, value in lists for place, node in row_nodes(value)]


def read_yaml_rows(path: Path, name: str) -> list[Row]:
    rows = []
    for document in read_documents(path, name):
        for place, node in row_nodes(document.node):
            sample: Any = document.value
            for step in place:
                sample = sample[step]
            rows.append(Row(path, node.start_mark.line + 1, sample | _as_typed(node) if _is_row(node) else sample))
    return rows


def _is_row(node: yaml.Node) -> bool:
    return isinstance(node, yaml.MappingNode) and any(key.value == "input" for key, _ in node.value)


def _as_typed(row: yaml.Node) -> dict[str, Any]:
    """An input or ideal of `4`, `1.50` or `true` is the text that was typed."""
    typed: dict[str, Any] = {}
    for key, node in row.value:
        if key.value in ("input", "ideal") and isinstance(node, yaml.ScalarNode) and node.value:
            typed[key.value] = node.value
        elif key.value == "ideal" and isinstance(node, yaml.SequenceNode):
            typed["ideal"] = [item.value if isinstance(item, yaml.ScalarNode) else None for item in node.value]
    return typed
