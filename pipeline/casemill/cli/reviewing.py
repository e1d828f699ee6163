"""The review page."""

from pathlib import Path

import click

from casemill.store.workspace import Workspace


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8377, show_default=True, help="0 picks a free one.")
@click.option("--open/--no-open", "browse", default=True, help="Open the page in the browser.")
def review(port: int, browse: bool) -> None:
    """Review incidents on a local page."""
    import webbrowser
    from threading import Thread

    from casemill.review.server import serve

    def ready(address: str) -> None:
        click.echo(f"The review page is at {address}")
        click.echo("Stop it with Ctrl+C. Then `casemill build` turns your decisions into cases.", err=True)
        if browse:
            # A browser on a terminal does not return until it is closed.
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve(Workspace.find(Path.cwd()), port, ready)


COMMANDS: list[click.Command] = [review]
