import json

import polars as pl
import pytest
from tests.detect.examples import BY_FORM, NEEDED_BY_A_CASE, marked, plain

from casemill.scrub.detect.hard import hard_identifiers, hard_identifiers_by_row

HARD = [
    "Write to ⟦EMAIL:jo@corp.internal⟧",
    "call ⟦PHONE:(212) 736-5000⟧ or ⟦PHONE:+49 30 901820⟧",
    "电话⟦PHONE:１３８１２３４５６７８⟧",
    "⟦CARD:4111 1111 1111 1111⟧",
    "⟦NATIONAL_ID:536-22-8726⟧，⟦NATIONAL_ID:11010519491231002X⟧",
    "password: ⟦SECRET:hunter2-Blue!⟧",
]
HARMLESS = [
    "jo@example.com, jo@mail.example.org, jo@shop.test, jo@a.invalid",
    "212-555-0142, +1 (415) 555-0199, 1-800-273-4000, 123-456-7890",
    "Shakespeare lived at 12 Henley Street and was born on 1564-04-23. His server was 10.1.2.3.",
    "13812345678",
    "4111111111111112, 110105194912310021, 000-12-3456",
    "1. e4 e5 2. Nf3 Nc6 3. Bb5+ 1-0 rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR",
    "sk-xxxxxxxxxxxxxxxxxxxxxxxx and postgres://user:password@localhost/db",
]


@pytest.mark.parametrize("example", HARD + HARMLESS + NEEDED_BY_A_CASE)
def test_only_real_looking_values_are_hard(example):
    assert marked(plain(example), hard_identifiers(plain(example))) == example


def test_json_text_is_read_through_its_escapes():
    rows = [json.dumps("a\n4111111111111111"), None, json.dumps("import pytest\n@pytest.fixture")]

    found = hard_identifiers_by_row(pl.Series(rows))

    assert {row: [span.type for span in spans] for row, spans in found.items()} == {0: ["CARD"]}


def test_the_detector_covers_every_hard_identifier(detector):
    texts = [plain(example) for example in HARD + BY_FORM]

    for text, spans in zip(texts, detector.scan(texts), strict=True):
        for hard in hard_identifiers(text):
            assert any(span.start <= hard.start and hard.end <= span.end for span in spans)
