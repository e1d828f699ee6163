"""Paths, params, locks, files and digests. The only package that calls git and DVC."""
