"""Finds personal identifiers and secrets in plain text."""
