"""What one request works with."""

import sqlite3
from contextlib import ExitStack
from typing import Any

from flask import current_app, g, request, url_for

from casemill.curate.dossier import Dossier, dossier_of
from casemill.curate.index import opened
from casemill.curate.queue import Filters
from casemill.store.workspace import Workspace

_FILTERS = ("status", "slice", "q", "group")


def workspace() -> Workspace:
    return g.setdefault("workspace", Workspace(current_app.config["ROOT"]))


def index() -> sqlite3.Connection:
    if "index" not in g:
        g.index = g.setdefault("open", ExitStack()).enter_context(opened(workspace(), searchable=True))
    return g.index


def close(_: BaseException | None = None) -> None:
    """After this, `index` sees what the request itself has written."""
    g.pop("index", None)
    g.pop("open", ExitStack()).close()


def dossier() -> Dossier:
    return dossier_of(index(), workspace(), request.args["id"])


def filters() -> Filters:
    given = request.args
    slices = list(dict.fromkeys(filter(None, given.getlist("slice"))))
    return Filters(given.get("status") or "pending", slices, given.get("q", ""), given.get("group") or None)


def link(endpoint: str, **values: Any) -> str:
    """An address that keeps the queue's filters, but for those that `values` changes."""
    kept: dict[str, Any] = {name: list(filter(None, request.args.getlist(name))) for name in _FILTERS}
    return url_for(endpoint, **kept | values)
