import pytest
from tests.detect.examples import marked, plain

from casemill import CasemillError
from casemill.scrub.detect import custom
from casemill.scrub.detect.detector import Detector
from casemill_schemas.params.scrub import ScrubParams

STAFF = {
    "name": "Staff number",
    "supported_language": "en",
    "supported_entity": "STAFF",
    "patterns": [{"name": "staff", "regex": r"\bEMP-\d{5}\b", "score": 0.6}],
}
WEAK = {"supported_entity": "LOCKER", "patterns": [{"regex": r"\b\d{3}\b", "score": 0.05}], "context": ["locker"]}
LISTED = {"supported_entity": "PROJECT", "deny_list": ["Bluebird", "青鸟计划"]}
NHS = {"name": "NhsRecognizer", "type": "predefined"}


def scanned(text, **params):
    return marked(text, Detector(ScrubParams(**params)).scan([text])[0])


@pytest.mark.parametrize(
    ("recognizer", "example"),
    [
        (STAFF, "It is ⟦STAFF:emp-00417⟧, not XEMP-00417."),
        (STAFF, "工号⟦STAFF:EMP-００４１７⟧谢谢"),
        (STAFF | {"enabled": False}, "It is EMP-00417."),
        (WEAK, "My locker is ⟦LOCKER:417⟧."),
        (WEAK, "It costs 417."),
        (LISTED, "关于⟦PROJECT:青鸟计划⟧和⟦PROJECT:bluebird⟧, not bluebirds"),
        (NHS, "It is ⟦UK_NHS:9434765919⟧, not 9434765918."),
    ],
)
def test_a_recognizer_in_presidios_form_adds_its_type(recognizer, example):
    assert scanned(plain(example), recognizers=[recognizer]) == example


@pytest.mark.parametrize(
    ("recognizer", "message"),
    [
        ({"supported_entity": "X", "pattern": []}, "entry 2: unknown key pattern. Did you mean patterns"),
        ({"supported_entity": "X"}, "entry 2 needs supported_entity, and patterns or a deny_list"),
        ({"supported_entity": "X", "patterns": [{"regex": "("}]}, "entry 2: a regex is not valid"),
        ({"name": "EmailRecognizer", "type": "predefined"}, "EmailRecognizer is not a pattern recognizer that can be"),
    ],
)
def test_a_faulty_recognizer_is_refused_by_its_number(recognizer, message):
    with pytest.raises(CasemillError, match=message):
        Detector(ScrubParams(recognizers=[STAFF, recognizer]))


def test_a_pattern_that_times_out_is_an_error_and_not_a_clean_text(monkeypatch):
    monkeypatch.setattr(custom, "SECONDS_PER_PATTERN", 0.01)
    slow = {"supported_entity": "X", "patterns": [{"regex": "(a|aa)+$"}]}

    with pytest.raises(CasemillError, match="entry 1: a regex ran for over"):
        scanned("a" * 60 + "!", recognizers=[slow])


def test_a_spacy_model_adds_its_people_in_a_text_of_any_length(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    patterns = [{"label": "PERSON", "pattern": "table"}, {"label": "GPE", "pattern": "garden"}]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    pipeline.to_disk(tmp_path)
    example = "The ⟦PERSON:table⟧ is in the garden. " * 400

    assert scanned(plain(example), model=str(tmp_path)) == example


def test_a_missing_model_is_not_downloaded():
    with pytest.raises(CasemillError, match="xx_missing_sm is not on this computer, and casemill downloads nothing"):
        Detector(ScrubParams(model="xx_missing_sm"))


def test_the_built_in_detection_plugs_into_an_analyzer_engine(tmp_path):
    import spacy
    from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    from casemill.scrub.detect.presidio import CasemillRecognizer

    spacy.blank("en").to_disk(tmp_path)
    nlp = SpacyNlpEngine([{"lang_code": "en", "model_name": str(tmp_path)}])
    engine = AnalyzerEngine(RecognizerRegistry([CasemillRecognizer()]), nlp)
    text = "I am Hannah Brandt, 卡号4111111111111111"

    assert {(each.entity_type, each.start, each.end) for each in engine.analyze(text, "en")} == {
        ("PERSON", 5, 18),
        ("CARD", 22, 38),
    }
    assert [each.entity_type for each in engine.analyze(text, "en", entities=["CARD"])] == ["CARD"]
