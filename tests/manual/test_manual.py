"""The manual says what the product does."""

import re
import sys

import pytest
from docs.generate_commands import page
from tests.workspaces import REPOSITORY, run

import casemill
from casemill.cli.main import cli

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(name, language):
    text = (REPOSITORY / name).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL))


def test_the_command_reference_is_current():
    """`make generated` renews it."""
    assert (REPOSITORY / "docs/commands.md").read_text(encoding="utf-8") == page()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}, anchor


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_commands_and_options_that_are_named_exist(path):
    for name, rest in re.findall(
        r"(?:`|^ *\$? ?)casemill ([a-z-]{3,})([^`\n|&#]*)", path.read_text(encoding="utf-8"), re.MULTILINE
    ):
        if name in cli.commands:
            known = {option for each in cli.commands[name].params for option in (*each.opts, *each.secondary_opts)}
            assert set(re.findall(r"(?<= )--[a-z-]+", re.sub(r"\".*\"|'.*'", "", rest))) <= known | {"--help"}, (
                name,
                rest,
            )


def test_the_api_page_names_real_methods():
    table = "".join(re.findall(r"^\|.*", (REPOSITORY / "docs/api.md").read_text(encoding="utf-8"), re.MULTILINE))
    assert set(re.findall(r"`([a-z_]+)`", table)) <= set(dir(casemill.Project))


def test_the_api_example_runs(tmp_path):
    assert run(tmp_path, sys.executable, "-c", blocks("docs/api.md", "python")).stdout.split()[-1].isdigit()


@pytest.mark.slow
def test_the_tutorial_and_then_the_ci_recipe_run(tmp_path):
    output = run(tmp_path, "bash", "-euc", blocks("docs/tutorial.md", "sh")).stdout
    assert "blocked with status 1" in output
    assert "mon-1" in output.partition("Blocking cases")[2].partition("blocked with status")[0]
    assert not run(tmp_path, "grep", "-rlia", "brennan", ".", status=1).stdout

    run(tmp_path / "desk", "git", "add", "agents")
    run(tmp_path / "desk", "git", "commit", "--allow-empty", "-m", "Add the agents")
    run(tmp_path, "git", "clone", "desk", "ci")
    recipe = "bash", "-euc", blocks("docs/ci.md", "sh")
    settings = {"VERSION": "v1", "MAIN_AGENT": "agents/good.py", "AGENT": "agents/good.py"}
    run(tmp_path / "ci", *recipe, env=settings)
    assert "<testsuite" in (tmp_path / "ci/gate.xml").read_text(encoding="utf-8")
