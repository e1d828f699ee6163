"""Readers for whatever lands in the inbox."""
