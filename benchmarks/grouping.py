"""`casemill dupes` against rensa with an exact check, and against brute force.

python -m benchmarks.grouping [--size 100000] [--million]    # needs `pip install rensa`
"""

import argparse
import json
import random
import string
import sys
import tempfile
import unicodedata
from pathlib import Path

from benchmarks.timing import timed

TEXTS = Path(__file__).resolve().parents[2] / "shared" / "data" / "texts"
THRESHOLD = 0.8
BRUTE_FORCE_SIZE = 20_000


def public_texts():
    return [json.loads(line)["text"] for path in sorted(TEXTS.glob("*.jsonl")) for line in path.open(encoding="utf-8")]


def natural(size, seed=0):
    """Public texts and pairs of them, with an edited copy for one row in ten."""
    rng, originals = random.Random(seed), sorted(set(public_texts()))
    texts = rng.sample(originals, min(size // 2, len(originals)))
    texts += [" ".join(rng.sample(originals, 2)) for _ in range(size - size // 10 - len(texts))]
    texts += [_edited(text, rng) for text in rng.choices(texts, k=size - len(texts))]
    rng.shuffle(texts)
    return texts


def _edited(text, rng):
    at = rng.randrange(len(text))
    return rng.choice([text.upper(), f" {text}  ", text[:at] + text[at + 1 :], f"Hello, {text}", f"{text} 谢谢"])


def tenfold(size):
    """Ten sets like `natural(size // 10)`, each in a cipher of its own, so that lengths and likenesses stay the same.

    `natural(size)` is other work: it has only so many public texts, so with more rows each recurs in more pairs.
    """
    rng, texts = random.Random(0), []
    han = "".join(map(chr, range(0x4E00, 0xA000)))
    for seed in range(10):
        latin, shuffled = ("".join(rng.sample(each, len(each))) for each in (string.ascii_lowercase, han))
        cipher = str.maketrans(string.ascii_letters + han, latin + latin.upper() + shuffled)
        texts += [text.translate(cipher) for text in natural(size // 10, seed)]
    rng.shuffle(texts)
    return texts


def templated(size, seed=0):
    rng, originals = random.Random(seed), public_texts()
    words = sorted({word for text in originals for word in text.split() if word.isascii()})
    templates = rng.sample([text for text in originals if 80 < len(text) < 160], 20)
    return [f"{rng.choice(words)} {rng.choice(templates)} {rng.choice(words)}" for _ in range(size)]


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def trigrams(text):
    return [text[start : start + 3] for start in range(len(text) - 2)] or [text]


def true_pairs(texts):
    """Every pair at or above the threshold that is not equal letter for letter, by sparse matrix products."""
    import numpy as np
    from scipy.sparse import csr_matrix

    plain, numbers = [letters(text) for text in texts], {}
    sets = [[numbers.setdefault(each, len(numbers)) for each in set(trigrams(text))] for text in plain]
    sizes = np.array([len(each) for each in sets])
    matrix = csr_matrix((np.ones(sizes.sum(), np.int32), np.concatenate(sets), np.append(0, sizes.cumsum())))
    for start in range(0, len(texts), 500):
        shared = (matrix[start : start + 500] @ matrix[start:].T).tocoo()
        left, right = shared.row + start, shared.col + start
        similar = (left < right) & (shared.data / (sizes[left] + sizes[right] - shared.data) >= THRESHOLD)
        yield from ((a, b) for a, b in zip(left[similar], right[similar], strict=True) if plain[a] != plain[b])


def group_with_rensa(path):
    """The same job: 20 bands of 6 over the same trigrams, each candidate checked exactly, and connected components."""
    from rensa import RMinHash, RMinHashLSH

    with path.open(encoding="utf-8") as lines:
        numbers = {}
        rows = [numbers.setdefault(letters(json.loads(line)["text"]), len(numbers)) for line in lines]
    texts, parents = list(numbers), list(range(len(numbers)))
    hashes = RMinHash.from_token_sets(map(trigrams, texts), num_perm=120, seed=0)
    index = RMinHashLSH(threshold=THRESHOLD, num_perm=120, num_bands=20)
    index.insert_many(hashes)

    def root(row):
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    for row, candidates in enumerate(index.query_all(hashes)):
        for other in candidates:
            if other < row and root(other) != root(row) and hashes[row].jaccard(hashes[other]) > THRESHOLD - 0.11:
                one, two = set(trigrams(texts[row])), set(trigrams(texts[other]))
                if len(one & two) / len(one | two) >= THRESHOLD:
                    parents[root(row)] = root(other)
    sys.stdout.writelines(f'{{"row":{row},"group":{root(number)}}}\n' for row, number in enumerate(rows))


def run(tool, texts, folder):
    path = folder / "texts.jsonl"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    commands = {
        "casemill": ["casemill", "dupes", str(path), "--field", "text"],
        "rensa": [sys.executable, "-m", "benchmarks.grouping", "--rensa", str(path)],
    }
    timing = timed(Path(__file__).resolve().parents[1], *commands[tool])
    lines = (line[line.index("{") :] for line in timing.output.splitlines() if '{"row"' in line)
    groups = [json.loads(line)["group"] for line in lines]
    if len(groups) != len(texts):
        raise SystemExit(f"{tool} failed:\n{timing.output[-2000:]}")
    return timing, groups


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--million", action="store_true", help="also measure casemill on a million texts")
    parser.add_argument("--rensa", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.rensa:
        return group_with_rensa(options.rensa)

    size = options.size
    runs = [(tool, natural, size) for tool in ("casemill", "rensa")]
    runs += [("casemill", templated, size // 4), ("casemill", templated, size)]
    runs += [("casemill", corpus, 1_000_000) for corpus in (tenfold, natural) if options.million]
    with tempfile.TemporaryDirectory() as name:
        sample = natural(min(size, BRUTE_FORCE_SIZE), seed=1)
        pairs = list(true_pairs(sample))
        for tool in ("casemill", "rensa"):
            _, groups = run(tool, sample, Path(name))
            recall = sum(groups[a] == groups[b] for a, b in pairs) / len(pairs)
            print(f"{tool:9} puts {recall:.4f} of {len(pairs):,} true pairs among {len(sample):,} texts in one group")
        print(f"\n{'tool':9} {'texts':10} {'rows':>9} {'characters':>12} {'seconds':>8} {'peak MB':>8} {'groups':>8}")
        seconds = []
        for tool, corpus, rows in runs:
            texts = corpus(rows)
            (taken, peak, _), groups = run(tool, texts, Path(name))
            given = f"{corpus.__name__:10} {rows:9,} {sum(map(len, texts)):12,}"
            print(f"{tool:9} {given} {taken:8.2f} {peak:8.0f} {len(set(groups)):8,}")
            seconds.append(taken)
    print(f"\nrensa takes {seconds[1] / seconds[0]:.1f} times as long.")
    print(f"Four times the templated texts take {seconds[3] / seconds[2]:.1f} times as long; quadratic would be 16.")
    for (_, corpus, _), taken in zip(runs[4:], seconds[4:], strict=True):
        print(
            f"A million {corpus.__name__} texts take {taken / seconds[0]:.1f} times as long as {size:,} natural ones."
        )
    return None


if __name__ == "__main__":
    main()
