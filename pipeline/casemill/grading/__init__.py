"""Criteria: a case and a trace to verdicts."""
