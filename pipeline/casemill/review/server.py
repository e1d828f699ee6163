"""Serves the review page on the loopback address."""

import logging
import os
import socket
from collections.abc import Callable

from waitress import create_server

from casemill.curate.index import opened
from casemill.review.app import LARGEST_REQUEST, create_app
from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace

LOOPBACK = "127.0.0.1"


def serve(workspace: Workspace, port: int, ready: Callable[[str], None]) -> None:
    """Runs until interrupted. `ready` is given the page's address."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise CasemillError(
            f"Port {port}: {cause}. Choose another with --port, or any free one with --port 0."
        ) from None
    with listener:
        with opened(workspace, searchable=True):
            app = create_app(workspace.root)
        # A browser asks for several files at once, which waitress would report as a backlog.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(app, sockets=[listener], max_request_body_size=LARGEST_REQUEST)
        ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        server.run()
