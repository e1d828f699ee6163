import json

import polars as pl
import pytest
from tests.dedupe.mill import case, incident

from casemill import CasemillError
from casemill.dataset.tag.language import languages

LANGUAGES = {
    "cancel order": "en",
    "Where is my order from the Café São Paulo?": "en",
    "帮我约Bob明天下午三点的Zoom会议": "zh",
    "秋刀鱼の味很有特色，人均消费98元。": "zh",
    "注文はどこですか": "ja",
    "주문이 어디에 있나요": "ko",
    "Где мой заказ?": "ru",
    "Wo ist meine Bestellung?": "de",
    "Où est ma commande ?": "fr",
    "¿Dónde está mi pedido?": "es",
    "anon1@masked.example.com anon2@masked.example.com 退款": "zh",
    "12345": None,
    "": None,
}


def test_languages():
    assert dict(zip(LANGUAGES, languages(pl.Series(list(LANGUAGES))), strict=True)) == LANGUAGES


@pytest.mark.shared
@pytest.mark.parametrize("name", ["banking77", "clinc150", "crosswoz", "gsm8k", "mgsm"])
def test_languages_of_public_texts(shared_data, name):
    rows = pl.read_ndjson(shared_data / "texts" / f"{name}.jsonl")

    assert languages(rows["text"]).eq_missing(rows["lang"]).mean() >= 0.99


def test_slices_come_from_content_metadata_and_fields(mill):
    metadata = {"deviceType": " iOS ", "intent": "Refund", "answerable": False, "user": {"tier": ["gold", "staff"]}}
    row = case(
        "a",
        "退款",
        follow_ups=["在吗"],
        risk="high",
        failure_layer="tool",
        behaviours=["refunds"],
        faults=[{"tool": "refund", "kind": "denied"}],
        success_criteria=[{"type": "tool_call", "name": "refund"}],
        metadata=json.dumps(metadata),
    )

    mill.build([row], intake={"metadata": ["user"]}, slices={"metadata": {"user_group": "user.tier"}})

    assert " ".join(mill.placed("slices")["a"]) == (
        "answerable:no behaviour:refunds device:ios failure_layer:tool language:zh length:short permission:denied "
        "risk:high source:expert tool:refund topic:refund turns:2-4 user_group:gold user_group:staff"
    )


def test_a_person_overrules_what_is_derived_but_not_a_field(mill):
    given = ["language: yue", "topic:bags", "risk:low", "device:unknown", "at:10:30"]

    mill.build([case("a", "行李", slices=given, risk="high", metadata='{"topic":"other"}')])

    assert " ".join(mill.placed("slices")["a"]) == (
        "at:10:30 language:yue length:short risk:high source:expert tool:none topic:bags turns:1"
    )


def test_rules_select_cases_and_incidents(mill):
    rules = {
        "own:refund": "asked ILIKE '%refund%' -- in any case",
        "own:vip": "metadata ->> 'spent' = '900' AND turns = 1",
        "own:chinese": "'language:zh' IN slices",
        "own:goal": "goal = '退款' AND messages LIKE '%user%'",
    }
    cases = [case("a", "A Refund now()", metadata='{"spent":900}'), case("b", "退款")]

    mill.build(cases, [incident("i", "退款 refund")], slices={"rules": rules})

    tagged = mill.placed("slices") | dict(mill.table("tag", "incident_slices").iter_rows())
    assert {name: [each[4:] for each in slices if each.startswith("own:")] for name, slices in tagged.items()} == {
        "a": ["refund", "vip"],
        "b": ["chinese", "goal"],
        "i": ["chinese", "refund"],
    }


@pytest.mark.parametrize(
    ("predicate", "problem"),
    [
        ("askd = 'x'", "askd"),
        ("split = 'dev'", "split"),
        ("asked LIKE", "syntax error"),
        ("", "failed"),
        ("occurred_at > current_date - 7", "current_date, which changes"),
        ("random() < 0.5", "random, which changes"),
        ("asked IN (SELECT content FROM read_text('params.yaml'))", "refused"),
    ],
)
def test_a_bad_rule_is_named_even_with_no_cases(mill, predicate, problem):
    with pytest.raises(CasemillError, match=rf"(?s)params\.yaml: the rule own:x .*{problem}"):
        mill.build([], slices={"rules": {"own:x": predicate}})
