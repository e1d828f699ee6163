"""Runs an agent on a dataset, compares runs and gates releases."""
