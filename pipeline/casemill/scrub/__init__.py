"""Finds personal data and replaces it."""
