import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.detect.examples import BY_FORM, BY_TAGGER, NEEDED_BY_A_CASE, marked, plain

from casemill.scrub.detect import lexicon
from casemill.scrub.detect.detector import RULES
from casemill.scrub.detect.folding import as_series, folded
from casemill.scrub.detect.network import MODEL_FILE
from casemill.scrub.detect.spans import SURE, Span, merged

TEXTS = [plain(example) for example in BY_FORM + BY_TAGGER + NEEDED_BY_A_CASE]


@pytest.mark.parametrize("example", BY_FORM + BY_TAGGER + NEEDED_BY_A_CASE)
def test_identifiers_are_found_whole_and_nothing_else_is(detector, example):
    (spans,) = detector.scan([plain(example)])

    assert marked(plain(example), spans) == example


def test_a_text_has_the_same_spans_and_scores_in_any_batch(detector):
    alone = [detector.scan([text])[0] for text in TEXTS]

    assert detector.scan(TEXTS * 3) == alone * 3
    assert detector.scan(["", *reversed(TEXTS)]) == [[], *reversed(alone)]


def test_a_long_text_is_read_alike_from_end_to_end(detector):
    line = "Please tell Hannah Brandt that the refund went to 212-736-5000 on Monday.\n"

    (spans,) = detector.scan([line * 1000])

    assert [(line * 1000)[span.start : span.end] for span in spans] == ["Hannah Brandt", "212-736-5000"] * 1000


@settings(max_examples=40, deadline=None)
@given(st.lists(st.lists(st.text(st.characters(), max_size=6) | st.sampled_from(TEXTS), max_size=3).map("".join)))
def test_spans_are_sorted_disjoint_and_inside_any_text(detector, texts):
    for text, spans in zip(texts, detector.scan(texts), strict=True):
        edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
        assert edges == sorted(edges)
        assert all(span.start < span.end for span in spans)


def test_half_an_emoji_and_astral_characters_keep_the_offsets(detector):
    assert detector.scan(["\ud83d 😀 jo@corp.internal"]) == [[Span(4, 20, "EMAIL")]]


def test_the_sieve_of_each_rule_lets_through_all_that_the_rule_matches():
    texts = folded(as_series(TEXTS))
    for rule in RULES:
        matched = [bool(re.search(rule.pattern, text, re.ASCII)) for text in texts]
        assert texts.filter(matched).str.contains(rule.sieve).all(), rule.pattern


def test_a_plain_name_is_sure_enough_to_carry(detector):
    ((name,),) = detector.scan(["My name is Hannah Brandt."])

    assert name.score >= SURE


def test_overlapping_spans_become_one_of_the_longest_ones_type():
    spans = [Span(8, 12, "C"), Span(0, 3, "A"), Span(2, 8, "B"), Span(3, 4, "D")]

    assert merged(spans) == [Span(0, 8, "B"), Span(8, 12, "C")]


def test_the_lexicon_tells_names_from_words():
    words = ["will", "economy", "hannah", "Müller", "xqzvt"]

    assert [word for word in words if lexicon.is_common_word(word)] == ["will", "economy"]
    assert [word for word in words if lexicon.is_given_name(word)] == ["will", "hannah"]
    assert [lexicon.is_surname(word) for word in ("Müller", "wang", "economy")] == [True, True, False]
    assert [lexicon.chinese_surname(name) for name in ("王小明", "欧阳明远", "張偉", "小王")] == [
        "王",
        "欧阳",
        "張",
        "",
    ]


def test_the_shipped_model_is_within_its_size_limit():
    assert MODEL_FILE.stat().st_size <= 10_000_000


def test_scanning_imports_no_heavy_library():
    program = "import sys, casemill; casemill.scan(['Hannah, jo@corp.internal']); print(*sys.modules)"

    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()

    assert not {"presidio_analyzer", "spacy", "torch", "tldextract"} & set(modules)
