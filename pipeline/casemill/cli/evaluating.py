"""Run agents, compare and gate."""

import click

COMMANDS: list[click.Command] = []
