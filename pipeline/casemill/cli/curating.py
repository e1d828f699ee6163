"""Curate incidents."""

import click

COMMANDS: list[click.Command] = []
