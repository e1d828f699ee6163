"""Erasing an incident from every place that holds its text."""
