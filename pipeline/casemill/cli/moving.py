"""Migrate old evals, and export."""

import click

COMMANDS: list[click.Command] = []
