"""Personal identifiers in any table."""

import sys
from pathlib import Path

import click

from casemill.api.scanning import scan_file
from casemill.store.progress import progress

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=_FILE)
@click.option("--field", required=True, help="The column to read.")
@click.option(
    "--params", type=_FILE, help="A params.yaml whose scrub settings apply. Default: the workspace's, if any."
)
def scan(file: Path, field: str, params: Path | None) -> None:
    """Show where a column holds personal identifiers and secrets.

    Prints a JSON line for each row of FILE, with the start, end and type of each span that scrubbing would replace.
    Offsets count code points, and the end is exclusive.
    """
    import orjson

    for spans in progress(scan_file(file, field, params), "Scanning", "rows"):
        found = [{"start": span.start, "end": span.end, "type": span.type} for span in spans]
        sys.stdout.write(orjson.dumps({"spans": found}).decode() + "\n")


COMMANDS: list[click.Command] = [scan]
