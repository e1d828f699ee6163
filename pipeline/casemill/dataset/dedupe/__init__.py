"""Exact duplicates, contradictions and the groups that stay in one split."""
