"""Public word vectors, and linear probes that read a word's kind from them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from spacy.vocab import Vocab
from transformers import AutoModel, AutoTokenizer

from casemill.scrub.detect.tokens import Array
from casemill.store.progress import progress

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _same_length(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6) * 10


class Vectors:
    """Those of a spaCy pipeline, whose words are in order of frequency."""

    def __init__(self, pipeline: Path) -> None:
        vocab = Vocab().from_disk(pipeline / "vocab")
        self._data = vocab.vectors.data
        self._rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
        self.rank = {word: rank for rank, word in enumerate(self._rows)}

    def of(self, words: Iterable[str]) -> Array:
        """Zeros for an unknown word."""
        rows = np.array([self._rows.get(word, -1) for word in words])
        return _same_length(self._data[rows] * (rows >= 0)[:, None])


def encode(words: list[str]) -> Array:
    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER, dtype=torch.bfloat16)
    order = np.argsort([len(ids) for ids in tokenizer(words)["input_ids"]], kind="stable")
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    for batch in progress(np.array_split(order, len(words) // 500 + 1), "Encoding words", "batches"):
        inputs = tokenizer([words[at] for at in batch], padding=True, return_tensors="pt")
        with torch.no_grad():
            vectors[batch] = (model(**inputs).last_hidden_state.float() * inputs["attention_mask"][..., None]).sum(1)
    return _same_length(vectors)


def probe(examples: list[Array], vectors: Array) -> Array:
    """For each vector, the probability of each class of examples. Being linear, it smooths the errors of the lists."""
    known = [each[each.any(axis=1)] for each in examples]
    inputs = torch.from_numpy(np.concatenate(known))
    labels = torch.tensor([label for label, each in enumerate(known) for _ in each])
    weights = torch.tensor([len(each) ** -0.7 for each in known])
    model = torch.nn.Linear(inputs.shape[1], len(known))
    optimiser = torch.optim.Adam(model.parameters(), 0.03, weight_decay=1e-4)
    for batch in torch.randint(len(labels), (500, 2048)):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs[batch]), labels[batch], weights).backward()
        optimiser.step()
    return model(torch.from_numpy(vectors)).softmax(1).detach().numpy() * vectors.any(axis=1)[:, None]
