"""Query and audit."""

import click

COMMANDS: list[click.Command] = []
