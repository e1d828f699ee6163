"""Writes commands.md from the commands' own help. `python docs/generate_commands.py`."""

from pathlib import Path

import click

from casemill.cli.main import SECTIONS, cli

INTRODUCTION = """\
# Commands

This page is generated from `casemill COMMAND --help`. Commands work anywhere inside a workspace.

Progress goes to standard error. With `--format json`, a table is an array of objects. What destroys data asks
first, unless given `--yes`. The exit status is 0 when all is well, 1 when a check or gate failed, and 2 for bad
usage or input. The [Python API](api.md) offers the same.
"""


def page() -> str:
    parts = [INTRODUCTION]
    root = click.Context(cli, info_name="casemill", terminal_width=110)
    for title, commands in SECTIONS.items():
        parts.append(f"## {title}\n")
        for command in (each for each in commands if not each.hidden):
            usage = command.get_help(click.Context(command, root, command.name, help_option_names=[]))
            parts.append(f"### {command.name}\n\n```\n{usage}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(page(), encoding="utf-8")
