"""Identifiers that have a form or a label."""
