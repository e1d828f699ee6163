"""The review page as a WSGI application, and what keeps it to this machine's browser."""

import re
from pathlib import Path

from flask import Flask, Response, abort, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from casemill.curate.decisions import ChangedMeanwhile
from casemill.review import actions, display, pages, visit
from casemill.review.language import language, translate
from casemill.store.errors import CasemillError
from casemill.store.git import user_name

LARGEST_REQUEST = 2_000_000
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(root: Path) -> Flask:
    app = Flask(__package__)
    app.config.update(ROOT=root, MAX_CONTENT_LENGTH=LARGEST_REQUEST, REVIEWER=user_name(root), UNDOABLE={})
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(t=translate, language=language, link=visit.link, **display.HELPERS)
    app.jinja_env.filters.update(display.FILTERS)
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)
    app.teardown_request(visit.close)
    for kind in (CasemillError, HTTPException, OSError):
        app.register_error_handler(kind, _explain)
    app.register_blueprint(pages.pages)
    app.register_blueprint(actions.actions)
    return app


def _refuse_strangers() -> None:
    # Another site can point its own name at 127.0.0.1, and can post a form here. It can forge neither header.
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host):
        abort(Response("This page answers only as 127.0.0.1 or localhost.\n", 403, mimetype="text/plain"))
    if request.method not in ("GET", "HEAD") and request.headers.get("Origin") != f"http://{host}":
        abort(Response("Only the review page itself may change anything.\n", 403, mimetype="text/plain"))


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    # Conversations must not outlive `erase` in the browser's cache.
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _explain(error: Exception) -> Response:
    status, message = 400, str(error)
    if isinstance(error, ChangedMeanwhile):
        status, message = 409, "Someone decided on this incident meanwhile, so nothing was saved. Reload to see it."
    elif isinstance(error, HTTPException):
        status, message = error.code or status, error.name
    elif isinstance(error, OSError):
        status = 500
    if request.method == "POST":
        return make_response(jsonify(error=translate(message)), status)
    return make_response(render_template("error.html", message=translate(message)), status)
