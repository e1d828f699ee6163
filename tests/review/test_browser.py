import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import pytest
from tests.curate.desk import MARKUP, decision_files
from tests.workspaces import run

import casemill

pytestmark = pytest.mark.browser
playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright")
expect = playwright.expect


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        pytest.skip("the browser tests need chromium or google-chrome on PATH")
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found, args=["--disable-background-networking"])


@contextmanager
def reviewing(browser, root):
    """A tab on `casemill review`. No script may fail in it, and it may ask no other server for anything."""
    command = [sys.executable, "-m", "casemill", "review", "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
            with browser.new_context(base_url=address, viewport={"width": 1440, "height": 900}) as context:
                errors, hosts = [], set()
                context.on("weberror", errors.append)
                context.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
                yield context.new_page()
                assert (errors, hosts) == ([], {urlsplit(address).netloc})
        finally:
            server.terminate()


@pytest.fixture
def page(browser, desk):
    with reviewing(browser, desk.root) as page:
        yield page


def select(page, words):
    page.get_by_text(words).last.evaluate(
        """(element, words) => {
            const node = [...element.childNodes].find((each) => each.data?.includes(words));
            const start = node.data.indexOf(words);
            getSelection().setBaseAndExtent(node, start, node, start + words.length);
        }""",
        words,
    )


def test_clicks_and_keys_promote_an_incident_and_undo_gives_the_form_back(page, desk):
    page.goto("/?q=zorblat")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("What should the agent have done?")
    page.locator(".conversation").get_by_text("Please refund 20 of it.").click()
    page.locator(".call", has_text="refund_order").get_by_role("button", name="Require").click()
    expect(page.locator("#verdict")).to_contain_text("Does not catch the incident")
    page.get_by_label("amount").fill("20")
    expect(page.locator("#verdict")).to_contain_text("Catches the incident")
    page.get_by_label("refund-right").check()
    page.get_by_label("Failure layer").select_option("model")
    page.get_by_label("Slices").fill("topic:refund")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    select(page, "in full")
    page.keyboard.type("x3p")
    expect(page.locator("#toast")).to_contain_text("Promoted refund")

    (decision,) = desk.show("refund").decisions
    assert decision.model_dump(exclude_defaults=True, exclude={"time"}) == {
        "incident_id": "refund",
        "decision": "promote",
        "reviewer": "curator",
        "risk": "high",
        "failed_turn": 2,
        "expected_tools": [{"name": "refund_order", "arguments": {"order": "A100", "amount": 20}}],
        "must_not_contain": ["in full"],
        "failure_layer": "model",
        "behaviours": ["refund-right"],
        "slices": ["topic:refund"],
    }
    page.keyboard.press("u")
    expect(page.get_by_label("amount")).to_have_value("20")
    assert decision_files(desk.root) == []


def test_promoting_again_changes_no_field(page, desk):
    arguments = {"order": "007", "amount": 20.5, "note": "a few words\nin two lines", "tags": [""], "blank": ""}
    fields = {
        "expected_tools": [{"name": "refund_order", "arguments": arguments, "pinned": ["note"]}],
        "forbidden_tools": [{"name": "get_order", "arguments": {"order": "true"}}],
        "success_criteria": [{"type": "budget", "max_steps": 9}],
        "suite": "golden",
        "consent": True,
        "failed_turn": 2,
    }
    before = desk.promote("refund", **fields).decision
    page.goto("/incident?id=refund")
    page.keyboard.press("p")
    expect(page.locator("#toast")).to_contain_text("Promoted refund")

    assert desk.show("refund").decisions[0].model_dump(exclude={"time"}) == before.model_dump(exclude={"time"})


def test_markup_is_text_and_missed_text_can_be_hidden_without_losing_the_form(page):
    page.goto("/incident?id=markup")
    expect(page.locator(".said .text")).to_have_text([MARKUP, MARKUP])
    assert page.locator("main img, main script").count() == 0

    page.goto("/incident?id=refund")
    expect(page.locator(".conversation mark")).to_have_text("anon1@masked.example.com")
    expect(page.get_by_text("Follow the policy.")).to_be_hidden()
    page.get_by_label("Expected outcome").fill("Refunds 20")
    page.keyboard.press("Escape")
    select(page, "zorblat")
    page.keyboard.press("h")
    expect(page.locator("#toast")).to_contain_text("casemill erase")
    expect(page.locator("main")).not_to_contain_text("zorblat")
    expect(page.get_by_label("Expected outcome")).to_have_value("Refunds 20")


def test_the_second_of_two_tabs_is_told_and_saves_nothing(page, desk):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto("/incident?id=known")
    page.keyboard.press("r")
    expect(page.locator("#toast")).to_contain_text("Rejected known")
    other.keyboard.press("p")

    expect(other.locator("#toast")).to_contain_text("nothing was saved")
    assert desk.show("known").status == "rejected"


@pytest.mark.shared
def test_an_airline_incident_promoted_on_the_page_is_a_case_after_dvc_repro(browser, empty, shared_data):
    shutil.copy(shared_data / "tau-airline/incidents.jsonl", empty / "data/inbox")
    run(empty, "dvc", "repro")
    with reviewing(browser, empty) as page:
        page.goto("/?slice=tool:cancel_reservation")
        page.locator("a.row").first.click()
        name = page.locator("h1").inner_text()
        page.locator(".call", has=page.get_by_text("cancel_reservation", exact=True)).get_by_text(
            "Forbid"
        ).first.click()
        expect(page.locator("#verdict")).to_contain_text("Catches the incident")
        page.keyboard.press("p")
        expect(page.locator("#toast")).to_contain_text(f"Promoted {name}")
    run(empty, "dvc", "repro")

    ((case_id, forbidden),) = casemill.Project(empty).sql("SELECT case_id, forbidden FROM cases").rows()
    assert case_id == name
    assert "cancel_reservation" in forbidden
