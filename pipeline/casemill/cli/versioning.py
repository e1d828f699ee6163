"""Archive, release and erase."""

import click

COMMANDS: list[click.Command] = []
