"""Trains the tagger: python -m training.train DATA ENGLISH_PIPELINE CHINESE_PIPELINE"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from casemill.scrub.detect.folding import as_series, folded
from casemill.scrub.detect.network import MODEL_FILE
from casemill.scrub.detect.tokens import BANDS, FIRST_TRAIT, FIRST_WORD, HAN, TRAITS
from casemill.store.progress import progress
from training import lexicon, marks
from training.corpus import Corpus
from training.lexicon import Knowledge
from training.network import OUTPUTS, Network

TEXTS_PER_STEP = 256
LEARNING_RATE = 0.005
_UNKNOWN_TRAITS = FIRST_TRAIT + BANDS * np.arange(TRAITS)


def batches(
    texts: list[str], knowledge: Knowledge, random: np.random.Generator
) -> Iterator[tuple[list[Tensor], Tensor]]:
    plain, parts = zip(*map(marks.parse, texts), strict=True)
    plain = folded(as_series(plain)).to_list()
    for first in range(0, len(texts), TEXTS_PER_STEP):
        step = slice(first, first + TEXTS_PER_STEP)
        tokens = knowledge.alphabet.split(plain[step])
        labels = np.zeros(len(tokens.letters), np.int64)
        for offset, spans in zip(tokens.text_starts, parts[step], strict=True):
            for start, end, label in spans:
                labels[offset + start : offset + end] = label
        features, which = knowledge.lexicon.word_features(tokens)
        features = features[which]
        places, phrases = map(np.concatenate, zip(*knowledge.lexicon.phrase_features(tokens), strict=True))
        # Hiding what is known of a word makes the network read its context and spelling, as it must for a new one.
        roll = random.random(len(features)) * np.where(tokens.kind == HAN, 3, 1)
        features[roll < 0.08, -1] = FIRST_WORD
        features[roll < 0.015, -1 - TRAITS : -1] = _UNKNOWN_TRAITS
        yield (
            [torch.from_numpy(each) for each in (features, places, phrases, tokens.row)],
            torch.from_numpy(labels[tokens.start]),
        )


def train(corpus: Corpus, knowledge: Knowledge, epochs: int) -> Network:
    network, random = Network(knowledge.pretrained), np.random.default_rng(0)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for epoch in range(epochs):
        texts = corpus.texts(seed=epoch)
        steps = len(texts) // TEXTS_PER_STEP + 1
        for step, (inputs, labels) in enumerate(
            progress(batches(texts, knowledge, random), f"Epoch {epoch + 1}", "steps", steps)
        ):
            done = (epoch + step / steps) / epochs
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(done * 40 + 0.01, 1 - done)
            targets = (labels[:, None] == torch.arange(1, OUTPUTS + 1)).float()
            weights = (labels != ord(marks.UNKNOWN))[:, None] * torch.tensor([1, 1, 0.3])
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(network(*inputs), targets, weights).backward()
            optimiser.step()
    return network


def save(network: Network, knowledge: Knowledge, path: Path) -> None:
    np.savez_compressed(path, **vars(knowledge.alphabet), **vars(knowledge.lexicon), **network.export())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pii/ and texts/")
    parser.add_argument("english", type=Path, help="the folder of spaCy's en_core_web_lg, for its word vectors")
    parser.add_argument("chinese", type=Path, help="the folder of spaCy's zh_core_web_md, for its word vectors")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    knowledge = lexicon.build(arguments.english, arguments.chinese)
    save(train(Corpus(arguments.data, knowledge.words), knowledge, arguments.epochs), knowledge, arguments.out)


if __name__ == "__main__":
    main()
