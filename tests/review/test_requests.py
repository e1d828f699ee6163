import re
import socket
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from pathlib import Path

import pytest
import yaml
from tests.curate.desk import decision_files
from tests.workspaces import build

import casemill.review
from casemill.review.language import wordings
from casemill.review.server import serve
from casemill.scrub.lists import hash_value
from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace

VIEWS = ["/", "/?status=all", "/incident?id=markup", "/incident?id=disputed", "/case?id=capital", "/held", "/gaps"]


def form(desk, name, **fields):
    return {"seen": desk.show(name).revision, "reviewer": "ann", **fields}


def links(page, kind="row"):
    return [unescape(each) for each in re.findall(rf'class="{kind}" href="([^"]+)"', page.text)]


@pytest.mark.parametrize("host", ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example:80", ""])
def test_another_host_name_gets_nothing(client, host):
    answer = client.get("/incident?id=window", headers={"Host": host})

    assert answer.status_code == 403
    assert "shoes" not in answer.text


@pytest.mark.parametrize("origin", ["http://evil.example", "http://localhost:1", "https://localhost", "null", ""])
def test_another_origin_changes_nothing(client, desk, origin):
    client.environ_base["HTTP_ORIGIN"] = origin

    assert client.post("/reject?id=window", data=form(desk, "window")).status_code == 403
    assert decision_files(desk.root) == []


def test_every_view_escapes_markup_and_may_load_and_keep_nothing(client):
    for view in (*VIEWS, "/?q=<img src=x>", "/incident?id=<img src=x>"):
        page = client.get(view)
        assert "<img src=x" not in page.text
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert page.headers["Cache-Control"] == "no-store"
    assert "&lt;img src=x" in client.get("/incident?id=markup").text


@pytest.mark.parametrize(
    ("accepted", "word"),
    [("zh-CN,en;q=0.8", "队列"), ("de,zh-TW;q=0.5", "队列"), ("en-GB,zh;q=0.9", "Queue"), ("de", "Queue")],
)
def test_the_language_follows_the_browser(client, accepted, word):
    assert all(word in client.get(view, headers={"Accept-Language": accepted}).text for view in VIEWS)


def test_every_text_has_its_chinese_with_the_same_blanks_and_none_is_left_over():
    package = Path(casemill.review.__file__).parent
    templates = "".join(path.read_text() for path in package.glob("templates/*"))
    code = re.sub(r'"\s*\n\s*"', "", "".join(path.read_text() for path in package.parent.glob("[cr][ue][rv]*/*.py")))
    used = {text for _, text in re.findall(r"""\b(?:t|translate)\(\s*(["'])(.+?)\1""", templates + code)}
    english, chinese = wordings("en"), wordings("zh")

    assert (used | english.keys()) - chinese.keys() == set()
    assert {text for text in chinese.keys() - english.keys() if text not in templates + code} == {"Not Found"}
    assert all(set(re.findall(r"{\w+}", text)) == set(re.findall(r"{\w+}", said)) for text, said in chinese.items())


def test_a_second_tab_cannot_overwrite_a_decision_unnoticed(client, desk):
    opened = form(desk, "window", must_contain="30 days")
    first = client.post("/promote?id=window", data=opened).json

    assert client.post("/reject?id=window", data=opened).status_code == 409
    assert "meanwhile" in client.post("/check?id=window", data=opened).json["html"]
    assert desk.show("window").status == "promoted"

    desk.reject("window", reviewer="ann")
    assert client.post(first["undo"]).status_code == 409
    assert desk.show("window").status == "rejected"


def test_of_decisions_that_arrive_together_one_is_saved(client, desk):
    opened = form(desk, "window")

    def reject(reviewer):
        tab = client.application.test_client()
        return tab.post(
            "/reject?id=window", data=opened | {"reviewer": reviewer}, headers={"Origin": "http://localhost"}
        )

    with ThreadPoolExecutor(4) as pool:
        assert sorted(each.status_code for each in pool.map(reject, "abcd")) == [200, 409, 409, 409]
    assert len(decision_files(desk.root)) == 1


def test_a_port_that_is_taken_is_named(desk):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CasemillError, match="--port 0"):
        serve(Workspace(desk.root), taken.getsockname()[1], print)


def test_undo_brings_back_the_earlier_file_byte_for_byte(client, desk):
    path = desk.promote("window", must_contain=["30 days"], reviewer="ann").path
    path.write_text(f"# my note\n{path.read_text()}")
    before = path.read_bytes()

    client.post(client.post("/reject?id=window", data=form(desk, "window")).json["undo"])

    assert path.read_bytes() == before


def test_next_skips_the_rest_of_a_group_keeps_the_filters_and_ends_at_the_queue(client, desk):
    order = [each.incident_id for each in desk.queue()]
    after_parcel = client.get("/next?id=parcel-1", follow_redirects=True).request.args["id"]

    assert after_parcel == order[order.index("parcel-1") + 1]
    assert client.get("/next?id=visa&slice=language:zh").location == "/?slice=language:zh"


def test_pages_of_the_queue_list_each_row_once(client, monkeypatch):
    whole = links(client.get("/"))
    monkeypatch.setattr("casemill.review.pages.QUEUE_ROWS", 3)
    seen, following = [], ["/"]
    while following:
        page = client.get(following[0])
        seen += links(page)
        following = links(page, 'button" data-key="n')

    assert len(whole) > 6
    assert seen == whole


def test_similar_cases_stand_beside_an_incident(client, desk):
    assert links(client.get("/incident?id=window"), "tile") == ["/case?id=known"]
    assert links(client.get("/incident?id=parcel-2"), "tile") == []
    desk.promote("parcel-1", must_contain=["sorry"])
    assert links(client.get("/incident?id=parcel-2"), "tile") == ["/incident?id=parcel-1"]


def test_a_gap_links_to_the_incidents_that_would_fill_it(client):
    gap = next(each for each in links(client.get("/gaps")) if "visa" in each)

    assert links(client.get(gap)) == ["/incident?slice=topic:visa&id=visa"]


def test_each_hold_has_an_action_that_settles_it(client, desk):
    assert "Side with bo" in client.get("/held").text
    client.post("/side?id=disputed", data=form(desk, "disputed", decision="promote", **{"with": "bo"}))
    client.post("/allow", data={"target": "mail", "reason": "Made up", "reviewer": "ann", "hold": "personal_data"})
    for target in ("yes", "no", "twin-1", "twin-2"):
        client.post("/retire", data={"target": target, "reason": "Unclear", "reviewer": "ann"})

    assert desk.show("disputed").assess().review.must_contain == ["7 kg"]
    assert "Nothing is held" in client.get("/held").text


def test_hidden_text_is_gone_at_once_and_after_a_build_and_only_its_hash_is_written(client, desk):
    params = desk.root / "params.yaml"
    before = params.read_text()
    desk.reject("window", reason="Like the zorblat.")

    answer = client.post("/hide?id=refund", data={"text": "zorblat"}).json

    assert "window--curator.yaml" in answer["said"]
    assert yaml.safe_load(params.read_text())["scrub"]["deny"] == [hash_value("zorblat")]
    assert re.findall("#.*", params.read_text()) == re.findall("#.*", before)
    assert all("zorblat" not in client.get(view).text for view in ("/", "/incident?id=refund"))
    assert "scrub.deny" in client.post("/promote?id=refund", data=form(desk, "refund", must_contain="Zorblat")).text
    build(desk.root)
    assert "zorblat" not in desk.sql("FROM incidents WHERE incident_id = 'refund'")["messages"][0]
    client.post(answer["undo"])
    assert params.read_text() == before


@pytest.mark.parametrize("text", ["orbla", "anon1@masked.example.com", "?!", "word " * 100])
def test_a_selection_that_would_hide_nothing_is_refused(client, desk, text):
    before = (desk.root / "params.yaml").read_text()

    assert client.post("/hide?id=refund", data={"text": text}).status_code == 400
    assert (desk.root / "params.yaml").read_text() == before


def test_a_broken_decision_file_is_named_on_the_page(client, desk):
    (desk.root / "data/cases/broken.yaml").write_text("incident_id: window\ndecision: maybe\nreviewer: bo\n")

    assert "data/cases/broken.yaml, line 2" in client.get("/").text
