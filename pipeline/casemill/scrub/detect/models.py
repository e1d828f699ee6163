"""A spaCy or transformer model that the user adds. It is loaded from disk, and never downloaded."""

import re
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from casemill.scrub.detect.spans import ADDRESS, LIKELY, PERSON, Span
from casemill.store.errors import CasemillError

Entities = Callable[[str], Iterable[tuple[int, int, str]]]

_LABELS = {
    PERSON: re.compile(r"(?i)(?:private_)?per(?:son)?|(?:(?:first|given|middle|last|sur|full)_?)?name|patient|staff"),
    ADDRESS: re.compile(r"(?i)(?:private_|street_?)?address|street"),
}
_PIECE = re.compile(r"(?s).{1,4000}(?:[\n。]|\. |\Z)|.{1,4000}\s|.{1,4000}")
"""Both libraries limit a text's length, so a long one is cut between sentences."""


def _type_of(label: str) -> str | None:
    bare = re.sub("^[BIESLU]-", "", label)
    return next((kind for kind, labels in _LABELS.items() if labels.fullmatch(bare)), None)


class Model:
    def __init__(self, name: str) -> None:
        is_spacy = Path(name, "config.cfg").is_file() or (name.isidentifier() and find_spec(name))
        self._entities, labels = _spacy(name) if is_spacy else _transformer(name)
        if not any(map(_type_of, labels)):
            raise CasemillError(
                f"params.yaml: scrub.model: {name} has no label for people or addresses. Choose a NER model."
            )

    def find(self, text: str) -> Iterator[Span]:
        """One text at a time, since padding in a batch would change a model's sums."""
        for piece in _PIECE.finditer(text):
            for start, end, label in self._entities(piece[0]):
                if kind := _type_of(label):
                    yield Span(piece.start() + start, piece.start() + end, kind, LIKELY)


def _spacy(name: str) -> tuple[Entities, list[str]]:
    import spacy

    try:
        pipeline = spacy.load(name, exclude=["tagger", "parser", "lemmatizer", "attribute_ruler", "morphologizer"])
    except (OSError, ImportError, ValueError) as error:
        raise CasemillError(f"params.yaml: scrub.model: spaCy cannot load {name}: {error}") from None
    labels = [label for its in pipeline.pipe_labels.values() for label in its]
    return lambda text: ((each.start_char, each.end_char, each.label_) for each in pipeline(text).ents), labels


def _transformer(name: str) -> tuple[Entities, list[str]]:
    missing = (
        f"params.yaml: scrub.model: {name} is not on this computer, and casemill downloads nothing. "
        f"For a spaCy model, run `python -m spacy download {name}`. "
        f"For a transformer, install transformers and torch, and run `hf download {name}`."
    )
    try:
        from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

        model = AutoModelForTokenClassification.from_pretrained(name, local_files_only=True)
        tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=True)
    except (OSError, ImportError, ValueError):
        raise CasemillError(missing) from None
    tokenizer.model_max_length = min(tokenizer.model_max_length, 512)
    tag = pipeline("token-classification", model, tokenizer=tokenizer, aggregation_strategy="first", stride=32)
    labels = list(model.config.id2label.values())
    return lambda text: ((each["start"], each["end"], each["entity_group"]) for each in tag(text)), labels
