"""Frozen, auditable test sets for LLM agents, from incidents, annotations and old evals."""

from casemill.api import Project, dupes, init, scan
from casemill.store.errors import CasemillError, CheckFailed
from casemill.store.version import VERSION as __version__

__all__ = ["CasemillError", "CheckFailed", "Project", "__version__", "dupes", "init", "scan"]
