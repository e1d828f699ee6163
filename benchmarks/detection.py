"""`casemill.scan` beside batched stock Presidio: what each leaks and over-masks, and its speed on one core.

    python -m benchmarks.detection --english EN_PIPELINE --chinese ZH_PIPELINE [--rows 600]

The pipelines are folders of spaCy models. Presidio runs on a sample of each set, and casemill on all of it.
The scorer and the baseline are those in the tools folder beside the public data.
"""

import argparse
import gc
import random
import sys
import time
from collections.abc import Callable
from typing import Any

import casemill
from benchmarks.workloads import PUBLIC_DATA

sys.path.append(str(PUBLIC_DATA.parent / "tools"))
import stock_presidio
from score_pii import read_jsonl, score

SETS = ("en_synth", "en_wnut_dev", "zh_bench", "zh_weibo")
Detect = Callable[[list[str]], list[list[Any]]]


def measure(detect: Detect, rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Each distinct text is timed once, so that no cache can help."""
    texts = list(dict.fromkeys(row["text"] for row in rows))
    began = time.process_time()
    found = dict(zip(texts, detect(texts), strict=True))
    speed = sum(len(text.encode()) for text in texts) / (time.process_time() - began) / 1000
    predicted = [{"spans": [{"start": span[0], "end": span[1]} for span in found[row["text"]]]} for row in rows]
    return score(rows, predicted) | {"speed": speed}


def stock(pipeline: str, language: str) -> Detect:
    analyzer = stock_presidio.build_analyzer(pipeline, language)
    stock_presidio.detect(analyzer, ["Warm up: jo@example.com, 212-555-0100"], language)
    return lambda texts: stock_presidio.detect(analyzer, texts, language, batch_size=64)


def print_row(name: str, detector: str, result: dict[str, Any], ratio: str = "") -> None:
    shares = "".join(f"{result[key] or 0:>13.1%}" for key in ("recall", "over_mask", "other_mask"))
    print(f"{name:<13}{detector:<10}{result['spans']:>7}{shares}{result['speed']:>9.0f}{ratio:>7}")


def print_long_text() -> None:
    text = " ".join(row["text"] for row in read_jsonl(PUBLIC_DATA / "texts/gsm8k.jsonl"))
    for megabytes in (0.5, 5):
        long = (text * 3)[: int(megabytes * 1e6)]
        print(f"One text of {megabytes} MB: {measure(casemill.scan, [{'text': long, 'spans': []}])['speed']:.0f} KB/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--english", required=True)
    parser.add_argument("--chinese", required=True)
    parser.add_argument("--rows", type=int, default=600, help="how many rows of each set Presidio gets")
    options = parser.parse_args()
    baselines = {"en": stock(options.english, "en"), "zh": stock(options.chinese, "zh")}
    casemill.scan(["Warm up: jo@example.com, 212-555-0100"])
    # Or the garbage collector would walk spaCy's models on both detectors' time.
    gc.freeze()

    print(f"{'set':<13}{'detector':<10}{'spans':>7}{'recall':>13}{'over-masked':>13}{'other masked':>13}{'KB/s':>9}")
    by_type = []
    for name in SETS:
        rows = read_jsonl(PUBLIC_DATA / f"pii/{name}.jsonl")
        ours = measure(casemill.scan, rows)
        theirs = measure(baselines[name[:2]], random.Random(0).sample(rows, min(len(rows), options.rows)))
        print_row(name, "Presidio", theirs)
        print_row(name, "casemill", ours, f"{ours['speed'] / theirs['speed']:.0f}x")
        by_type.append(f"{name}: " + ", ".join(f"{kind} {a}/{b}" for kind, (a, b) in ours["found_of_total"].items()))
    print("\nFound by casemill, by type", *by_type, sep="\n", end="\n\n")
    print_long_text()


if __name__ == "__main__":
    main()
