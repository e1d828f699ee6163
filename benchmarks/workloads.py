"""Seeded inboxes of any size, shaped like tau-airline but with no two conversations alike.

Each incident starts from one of the 200 recorded ones. Its people, codes and prices are drawn anew, every user turn
gains a real request from another corpus, and every sentence of the agent's gains a random word. Only the policy and the
tool definitions repeat, as they do in production.
"""

import csv
import json
import random
import re
import string
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from faker import Faker

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_SENTENCE_END = re.compile(r"[.?!:](?<=[a-z].)(?=\s|$)")
_CODE = r"\b(?=[A-Z0-9]*[A-Z])[A-Z0-9]{6}\b|(?<=_)\d{4,7}\b|\b[1-9]\d\d\b"


class Workload:
    def __init__(self, seed: int, data: Path = PUBLIC_DATA) -> None:
        self._random = random.Random(seed)
        self._seed = seed
        airline = data / "tau-airline"
        self._incidents = [json.loads(line) for line in (airline / "incidents.jsonl").read_bytes().splitlines()]
        with (airline / "annotations.csv").open(encoding="utf-8", newline="") as file:
            self._annotations = {row["incident_id"]: row for row in csv.DictReader(file)}
        customers = json.loads((airline / "customers.json").read_bytes())
        known = sorted({part for each in customers.values() for part in each["name"].values()})
        varying = re.compile(rf"((?<![A-Za-z])({'|'.join([*known, *map(str.lower, known)])})(?![a-z])|{_CODE})")
        self._templates = {
            each["id"]: varying.split(json.dumps([each["messages"][1:], self._annotations.get(each["id"])]))
            for each in self._incidents
        }
        faker = Faker(["en_US", "en_GB", "en_IN"])
        faker.seed_instance(seed)
        drawn = {name for _ in range(4000) for name in (faker.first_name(), faker.last_name())}
        self._names = sorted(name for name in drawn if name.isalpha() and name.isascii())
        self._requests = [
            json.loads(line)["text"] for line in (data / "texts/banking77.jsonl").read_bytes().splitlines()
        ]
        self._words = sorted({word for text in self._requests for word in re.findall(r"\b[a-z]{4,}\b", text)})

    def write(self, inbox: Path, count: int, name: str = "export") -> None:
        with (
            (inbox / f"{name}.jsonl").open("w", encoding="utf-8") as incidents,
            (inbox / f"{name}.csv").open("w", encoding="utf-8", newline="") as annotations,
        ):
            sheet = csv.DictWriter(annotations, list(next(iter(self._annotations.values()))))
            sheet.writeheader()
            for incident, annotation in self._draw(count, name):
                print(json.dumps(incident), file=incidents)
                if annotation:
                    sheet.writerow(annotation)

    def _draw(self, count: int, name: str) -> Iterator[tuple[dict[str, Any], dict[str, str] | None]]:
        for number in range(count):
            original = self._random.choice(self._incidents)
            policy = original["messages"][0]
            turns, annotation = self._redrawn(self._templates[original["id"]])
            for message in turns:
                if message["role"] == "user":
                    message["content"] += " " + self._random.choice(self._requests)
                elif message["role"] == "assistant" and message.get("content"):
                    message["content"] = _SENTENCE_END.sub(
                        lambda end: f" {self._random.choice(self._words)}{end[0]}", message["content"]
                    )
            incident_id = f"{name}-{self._seed}-{number:06}"
            time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=self._random.randrange(500_000))
            yield (
                original | {"id": incident_id, "time": time.isoformat(), "messages": [policy, *turns]},
                annotation and annotation | {"incident_id": incident_id},
            )

    def _redrawn(self, template: list[str]) -> Any:
        """With each name, code and price replaced, the same way throughout."""
        drawn: dict[str, str] = {}
        pieces = [template[0]]
        for old, is_name, following in zip(template[1::3], template[2::3], template[3::3], strict=True):
            if (new := drawn.get(old.lower())) is None:
                new = drawn[old.lower()] = self._random.choice(self._names) if is_name else self._like(old)
            pieces += new.lower() if old.islower() else new, following
        return json.loads("".join(pieces))

    def _like(self, code: str) -> str:
        return "".join(self._random.choice("123456789" if each.isdigit() else string.ascii_uppercase) for each in code)
