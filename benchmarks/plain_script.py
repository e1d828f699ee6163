"""The script that a competent user would write: batched stock Presidio on every core, pandas and datasketch.

It examines each distinct message once, and does far less than casemill: no surrogates, criteria, checks or report.
"""

import hashlib
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import tldextract
from datasketch import MinHash, MinHashLSH
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import NlpEngineProvider

_analyzer: BatchAnalyzerEngine


def _load(model: str) -> None:
    global _analyzer
    # By default the e-mail recognizer downloads the public suffix list.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    provider = NlpEngineProvider()
    provider.nlp_configuration["models"] = [{"lang_code": "en", "model_name": model}]
    _analyzer = BatchAnalyzerEngine(AnalyzerEngine(nlp_engine=provider.create_engine()))


def _mask(texts: list[str]) -> list[str]:
    masked = []
    for text, found in zip(texts, _analyzer.analyze_iterator(texts, language="en", batch_size=64), strict=True):
        for span in sorted(found, key=lambda each: -each.start):
            text = f"{text[: span.start]}<{span.entity_type}>{text[span.end :]}"
        masked.append(text)
    return masked


def seconds_for(inbox: Path, model: str) -> float:
    """Without the time to load the model, which does not grow with the input."""
    cores = os.cpu_count() or 1
    with ProcessPoolExecutor(cores, initializer=_load, initargs=(model,)) as pool:
        list(pool.map(_mask, [["Warm up: jo@example.com"] * 200] * cores * 2))
        began = time.perf_counter()
        _build(inbox, pool)
        return time.perf_counter() - began


def _build(inbox: Path, pool: ProcessPoolExecutor) -> None:
    incidents = pd.read_json(inbox / "export.jsonl", lines=True)
    texts = sorted({each["content"] for messages in incidents["messages"] for each in messages if each.get("content")})
    chunks = [texts[index::32] for index in range(32)]
    masked = {
        old: new
        for chunk, done in zip(chunks, pool.map(_mask, chunks), strict=True)
        for old, new in zip(chunk, done, strict=True)
    }
    incidents["messages"] = [
        [each | {"content": masked.get(each.get("content"))} for each in messages] for messages in incidents["messages"]
    ]
    cases = incidents.merge(pd.read_csv(inbox / "export.csv"), left_on="id", right_on="incident_id")
    cases["asked"] = [
        " ".join(each["content"] for each in messages if each["role"] == "user") for messages in cases["messages"]
    ]

    index, groups = MinHashLSH(threshold=0.8), {}
    trigrams = ([text[at : at + 3].encode() for at in range(len(text) - 2)] for text in cases["asked"])
    for name, sketch in zip(cases["id"], MinHash.generator(trigrams), strict=True):
        groups[name] = min((groups[other] for other in index.query(sketch)), default=name)
        index.insert(name, sketch)
    cases["holdout"] = [hashlib.sha256(groups[name].encode()).digest()[0] < 52 for name in cases["id"]]
    cases.astype({"messages": str, "tools": str}).to_parquet(inbox / "cases.parquet")


if __name__ == "__main__":
    print("took", seconds_for(Path(sys.argv[1]), sys.argv[2]))
