"""Set up and build."""

import click

COMMANDS: list[click.Command] = []
