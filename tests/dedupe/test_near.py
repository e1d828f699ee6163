import json
import random
import tracemalloc

import numpy as np
import pytest
from benchmarks import grouping
from tests.workspaces import run, write_lines

import casemill
from casemill.dataset.dedupe import near
from casemill.dataset.dedupe.similarity import Outlines, jaccard
from casemill.dataset.dedupe.sketch import sketch
from casemill.dataset.dedupe.texts import find_duplicates

REFUND = "Please transfer 500 dollars to my savings account on 3 March, before the rent is due."
BOOKING = "请帮我预订明天上午从北京到上海的机票，两个人，要靠窗的座位，预算三千元以上"


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        (REFUND, REFUND.upper()),
        (REFUND, f"  {REFUND.replace(' ', '  ')}\n"),
        (REFUND, REFUND.replace("500", "５００")),
        (BOOKING, BOOKING.replace("，", ", ")),
        ("caf\u00e9", "cafe\u0301"),
        ("👍", "👍 "),
    ],
)
def test_case_width_and_spacing_make_no_new_text(text, copy):
    assert find_duplicates([text, "other", copy], 0.8) == ([0, 1, 0], [None, None, 0])


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (REFUND, "500", "600"),
        (REFUND, "500", "-500"),
        (REFUND, "500", "5.00"),
        (REFUND, "3 March", "4 March"),
        (REFUND, "is due", "is not due"),
        (REFUND, " to ", " of "),
        (BOOKING, "以上", "以下"),
        (BOOKING, "三千", "五千"),
        ("Is it true of these two numbers that a > b?", ">", "<"),
        ("What is the derivative of the function x² at the point zero?", "²", "2"),
        ("Write to anon1@masked.example.com", "anon1", "anon27"),
    ],
)
def test_texts_that_differ_in_meaning_share_a_group_and_both_survive(text, old, new):
    assert find_duplicates([text, text.replace(old, new)], 0.8) == ([0, 0], [None, None])


def test_short_and_blank_texts_are_not_alike_for_being_short():
    texts = ["", "好", "不", "?", "!", " ", "ok", "OK"]

    assert find_duplicates(texts, 0.8) == ([0, 1, 2, 3, 4, 5, 6, 6], [None] * 7 + [6])


def test_a_sketch_never_changes_because_ledgers_keep_it():
    digests, signatures = sketch(["Where is my order? 我的订单在哪里"])

    assert (int(digests[0]), bytes(signatures[0][:8]).hex()) == (13258681991796753403, "06a77bed6dd914ba")


def test_a_sketch_does_not_depend_on_the_texts_beside_it():
    texts = [REFUND, "", "ab", BOOKING * 900, "abc"]

    together = sketch(texts)

    for row, text in enumerate(texts):
        alone = sketch([text])
        assert (alone.digests[0], list(alone.signatures[0])) == (together.digests[row], list(together.signatures[row]))


@pytest.mark.parametrize("threshold", [0.5, 0.8, 0.95])
def test_pairs_are_those_that_brute_force_finds(threshold):
    rng = random.Random(0)
    texts = ["".join(rng.choices("abcdefghijklmnop机票酒店", k=rng.randint(20, 200))) for _ in range(100)]
    texts += [text[rng.randint(1, 15) :] for text in texts]
    corpus, _ = near.Corpus.of(texts, sketch(texts))
    sets = [set(grouping.trigrams(text)) for text in corpus.texts]
    expected = {
        (a, b)
        for b in range(len(sets))
        for a in range(b)
        if len(sets[a] & sets[b]) / len(sets[a] | sets[b]) >= threshold
    }

    found = set(zip(*(side.tolist() for side in corpus.pairs(threshold)), strict=True))

    assert found <= expected
    assert len(found) >= 0.99 * len(expected) > 10


def test_similarity_is_exact_and_an_outline_never_puts_it_lower():
    rng = random.Random(0)
    texts = ["".join(rng.choices("abcdefghijklmnop机票酒店", k=size)) for size in (5, 30, 300, 300, 3000, 30_000)]
    texts = np.array([text[len(text) * cut // 20 :] for text in texts for cut in (0, 1, 4, 8)], object)
    pairs = np.argwhere(np.ones((len(texts), len(texts))))
    sets = [set(grouping.trigrams(text)) for text in texts]
    expected = np.array([len(sets[a] & sets[b]) / len(sets[a] | sets[b]) for a, b in pairs])

    bounds = Outlines(texts).at_most(pairs)

    assert jaccard(texts[pairs]).tolist() == expected.tolist()
    assert (bounds >= expected).all()
    assert (bounds - expected)[(pairs < 16).all(axis=1)].max() < 0.25


def test_short_texts_are_not_padded_to_the_length_of_a_long_one():
    texts = [f"question number {number}" for number in range(500)] + [REFUND * 1000]

    tracemalloc.start()
    sketch(texts)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < 30_000_000


def test_the_work_on_templated_texts_grows_in_step_with_their_number(monkeypatch):
    rng, compared = random.Random(0), []
    estimates = near.Corpus._estimates
    monkeypatch.setattr(near.Corpus, "_estimates", lambda *given: compared.append(len(given[1])) or estimates(*given))

    def comparisons(size):
        compared.clear()
        find_duplicates([f"{REFUND} {rng.getrandbits(64):x}" for _ in range(size)], 0.8)
        return sum(compared)

    assert comparisons(8000) < 6 * comparisons(2000)


def test_the_command_prints_a_line_for_each_row(tmp_path):
    write_lines(tmp_path / "rows.jsonl", [{"q": text} for text in (REFUND, BOOKING, REFUND.lower(), f"{BOOKING}吧")])

    printed = run(tmp_path, "casemill", "dupes", "rows.jsonl", "--field", "q").stdout

    assert [json.loads(line) for line in printed.splitlines()] == [
        {"row": 0, "group": 0, "duplicate_of": None},
        {"row": 1, "group": 1, "duplicate_of": None},
        {"row": 2, "group": 0, "duplicate_of": 0},
        {"row": 3, "group": 1, "duplicate_of": None},
    ]


def test_no_texts_have_no_duplicates():
    assert find_duplicates([], 0.8) == ([], [])


def test_a_threshold_that_cannot_be_searched_is_refused():
    with pytest.raises(casemill.CasemillError, match=r"between 0\.5 and 1"):
        casemill.dupes("rows.jsonl", "q", threshold=0.1)


@pytest.mark.shared
def test_pair_recall_on_public_texts(shared_data):
    texts = grouping.natural(10_000, seed=2)
    pairs = list(grouping.true_pairs(texts))

    groups, _ = find_duplicates(texts, 0.8)

    assert sum(groups[a] == groups[b] for a, b in pairs) >= 0.99 * len(pairs) > 300
