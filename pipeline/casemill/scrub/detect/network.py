"""The small convolutional network behind the tagger. `training/` makes its file.

Every number in the network is a whole number that float32 holds exactly. Sums therefore do not depend on their order,
and a text gets the same result in any batch and on any processor, at the speed of a float matrix product.
"""

from dataclasses import fields
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from casemill.scrub.detect.spans import ADDRESS, PERSON
from casemill.scrub.detect.tokens import Alphabet, Array, Lexicon, Tokens

MODEL_FILE = Path(__file__).with_name("tagger.npz")
LABELS = (PERSON, ADDRESS)
DILATIONS = (1, 2, 4, 8, 1)
ACTIVATION_SCALE = 64
WEIGHT_SCALE = 256
LARGEST_INPUT = 8
LARGEST_STEP = 6

_BLOCK = 1024
"""Tokens at a time: few enough to stay in the processor's cache."""


class Network:
    def __init__(self, path: Path) -> None:
        with np.load(path) as model:
            self.alphabet = Alphabet(*(model[field.name] for field in fields(Alphabet)))
            self.lexicon = Lexicon(*(model[field.name] for field in fields(Lexicon)))
            self._vectors = model["vectors"]
            self._weights, self._biases = model["weights"].astype(np.float32), model["biases"].astype(np.float32)
            self._head, self._head_bias = model["head"].astype(np.float32), model["head_bias"].astype(np.float32)
        self._threads = ThreadpoolController()

    def probabilities(self, tokens: Tokens) -> Array:
        """For each token, that of each of LABELS, to three places."""
        features, which = self.lexicon.word_features(tokens)
        words = np.zeros((len(features), self._vectors.shape[1]), np.int16)
        for column in features.T:
            words += self._vectors[column]
        inputs = words[which]
        for places, phrases in self.lexicon.phrase_features(tokens):
            inputs[places] += self._vectors[phrases]
        logits = np.empty((len(inputs), len(LABELS)))
        # Workers already fill the cores, and threads of the matrix library would only wait on each other.
        with self._threads.limit(limits=1, user_api="blas"):
            for start in range(0, len(inputs), _BLOCK):
                margin = min(start, sum(DILATIONS))
                block = slice(start - margin, start + _BLOCK + sum(DILATIONS))
                logits[start : start + _BLOCK] = self._logits(inputs[block], tokens.row[block])[margin:][:_BLOCK]
        return np.round(1 / (1 + np.exp(-logits / (ACTIVATION_SCALE * WEIGHT_SCALE))), 3)

    def _logits(self, inputs: Array, rows: Array) -> Array:
        state = inputs.astype(np.float32).clip(-LARGEST_INPUT * ACTIVATION_SCALE, LARGEST_INPUT * ACTIVATION_SCALE)
        for reach, weights, bias in zip(DILATIONS, self._weights, self._biases, strict=True):
            other_text = np.flatnonzero(rows[reach:] != rows[:-reach])
            from_left, step, from_right = state[:-reach] @ weights[0], state @ weights[1], state[reach:] @ weights[2]
            from_left[other_text] = from_right[other_text] = 0
            step[reach:] += from_left
            step[:-reach] += from_right
            step += bias
            step *= 1 / WEIGHT_SCALE
            state += np.rint(step, out=step).clip(0, LARGEST_STEP * ACTIVATION_SCALE, out=step)
        return state @ self._head + self._head_bias


@cache
def shipped_network() -> Network:
    return Network(MODEL_FILE)
