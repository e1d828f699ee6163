"""A comparison or a gate's decision as Markdown, HTML or JUnit."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any, Literal, NamedTuple
from xml.etree import ElementTree

from casemill.store.spreadsheet import cell_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }}
body {{ max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }}
h2 {{ font-size: 1.1rem; margin: 2rem 0 .5rem; }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #8884; text-align: left; vertical-align: top; }}
td:first-child {{ white-space: nowrap; }}
</style>
<h1>{title}</h1>
{body}
</html>
"""


class Section(NamedTuple):
    title: str
    rows: list[dict[str, Any]]


class Test(NamedTuple):
    name: str
    problem: Literal["failure", "error", "skipped"] | None
    message: str


class Report(NamedTuple):
    title: str
    notes: list[str]
    sections: list[Section]  # those without rows are left out
    tests: list[Test]

    def markdown(self) -> str:
        blocks = [f"# {_inert(self.title)}", *map(_inert, self.notes)]
        for title, rows in self.sections:
            if rows:
                lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
                blocks += f"## {_inert(title)}", "\n".join(f"| {' | '.join(map(_inert, line))} |" for line in lines)
        return "\n\n".join(blocks) + "\n"

    def html(self) -> str:
        blocks = [_element("p", note) for note in self.notes]
        for title, rows in self.sections:
            if rows:
                lines = [
                    "".join(_element("th", name) for name in rows[0]),
                    *("".join(_element("td", cell) for cell in row.values()) for row in rows),
                ]
                blocks += _element("h2", title), "<table>", *(f"<tr>{line}</tr>" for line in lines), "</table>"
        return _PAGE.format(title=escape(self.title), body="\n".join(blocks))

    def junit(self) -> str:
        problems = [test.problem for test in self.tests]
        counts = {"tests": len(problems), "skipped": problems.count("skipped")}
        counts |= {f"{problem}s": problems.count(problem) for problem in ("failure", "error")}
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(root, "testsuite", {k: str(v) for k, v in counts.items()}, name=self.title)
        for name, problem, message in self.tests:
            test = ElementTree.SubElement(suite, "testcase", name=name, classname="casemill")
            if problem:
                ElementTree.SubElement(test, problem, message=message.partition("\n")[0]).text = message
        ElementTree.indent(root)
        return _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "utf-8", xml_declaration=True).decode()) + "\n"


def some(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _inert(value: Any) -> str:
    """Text that Markdown shows as it is, on one line."""
    return _MARKDOWN.sub(lambda mark: "\\" + mark[0], " ".join(_NOT_XML.sub("\ufffd", cell_text(value)).split()))


def _element(tag: str, value: Any) -> str:
    return f"<{tag}>{escape(cell_text(value))}</{tag}>"
