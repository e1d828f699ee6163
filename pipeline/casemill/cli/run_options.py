"""The options of `casemill run`. Their defaults are those of `casemill_schemas.runs`, which is slow to import."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]
_COUNT = click.IntRange(min=1)


def _parameters(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    parameters = {}
    for name, equals, text in (pair.partition("=") for pair in pairs):
        if not (name and equals):
            raise click.BadParameter("write NAME=VALUE, such as temperature=0")
        try:
            parameters[name] = json.loads(text)
        except ValueError:
            parameters[name] = text
    return parameters


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


agent_options = _together(
    click.option("--agent", help="FILE.py[:FUNCTION], MODULE:FUNCTION, a URL, or a command line."),
    click.option("--base-url", metavar="URL", help="Instead of --agent: an OpenAI-compatible endpoint."),
    click.option("--model", help="The model to ask there."),
    click.option("--api-key-env", metavar="NAME", help="The variable that holds the key.  [default: OPENAI_API_KEY]"),
    click.option(
        "--param", "parameters", multiple=True, callback=_parameters, metavar="NAME=VALUE", help="Sent along."
    ),
    click.option(
        "--system-prompt",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A prompt to use instead of the recorded one.",
    ),
    click.option("--tools", metavar="FILE", help="Tool schemas to use instead of the recorded ones."),
    click.option("--corpus-revision", help="The revision of what the agent retrieves from."),
    click.option("--code-revision", help="The revision of its code.  [default: a hash of its files]"),
)
case_options = _together(
    click.option("--version", metavar="NAME", help="A released version.  [default: the current dataset]"),
    click.option("--split", type=click.Choice(["dev", "holdout", "all"]), help="[default: dev]"),
    click.option("--suite", type=click.Choice(["smoke", "golden", "regression", "challenge"])),
    click.option("--slice", "slices", multiple=True, metavar="SLICE", help="Only cases in every such slice."),
    click.option("--case", "cases", multiple=True, metavar="ID", help="Only these cases."),
    click.option("--repeats", type=_COUNT, metavar="N", help="Trials of each case.  [default: 1]"),
)
trial_options = _together(
    click.option("--now", metavar="TIME", help="The clock for cases that state none."),
    click.option("--fixtures", metavar="FILE", help="More fixtures, as `casemill fixtures` drafts them."),
    click.option("--sandbox", metavar="FILE.py", help="Functions that answer calls which no fixture does."),
    click.option("--max-steps", type=_COUNT, metavar="N", help="Steps in one turn.  [default: 12]"),
    click.option("--user-model", metavar="MODEL", help="A model at the judge's URL that plays the user."),
    click.option("--max-turns", type=_COUNT, metavar="N", help="Turns with that user.  [default: 8]"),
    click.option("--token-budget", type=_COUNT, metavar="N", help="Begin no trial once this many are spent."),
    click.option("--price", type=(float, float), metavar="IN OUT", help="Dollars for a million tokens."),
    click.option("--judge-price", type=(float, float), metavar="IN OUT", help="The same for the judge's estimate."),
    click.option("--judge-share", type=float, metavar="SHARE", help="Judge this share of the cases.  [default: 1]"),
)
judge_options = _together(
    click.option("--judge-model", metavar="MODEL", help="The model that decides judge criteria."),
    click.option("--judge-url", metavar="URL", help="Its endpoint. A run falls back on --base-url."),
    click.option("--judge-key-env", metavar="NAME", help="The variable that holds its key."),
    click.option("--judge-samples", type=_COUNT, metavar="N", help="Answers to take the median of.  [default: 3]"),
    click.option("--concurrency", type=_COUNT, metavar="N", help="Trials at once.  [default: 5]"),
    click.option("--timeout", type=float, metavar="SECONDS", help="For a request or a turn.  [default: 120]"),
    click.option("--retries", type=int, metavar="N", help="After a 429, 5xx or time-out.  [default: 5]"),
)
hypothesis_options = _together(
    click.option("--hypothesis", help="What the change is meant to do."),
    click.option("--should-help", multiple=True, metavar="SLICE", help="A slice that `compare` expects to gain."),
    click.option("--might-hurt", multiple=True, metavar="SLICE", help="A slice that may lose."),
)
