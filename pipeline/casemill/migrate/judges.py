"""ModelBasedClassify: judge prompts become versioned rubrics, and rows that test the judge become labels."""

from dataclasses import dataclass
from string import Formatter, ascii_lowercase, ascii_uppercase
from typing import Any

from pydantic import ValidationError

from casemill.grading.legacy_template import escape
from casemill.migrate.judge_wording import INSTRUCTIONS, STAND_INS
from casemill.migrate.old_eval import Json, OldEval, Refused, Shaped
from casemill.migrate.shapes import is_chat, opaque
from casemill.store.canonical import fingerprint, to_json
from casemill_schemas.legacy_criteria import ChoiceJudge

# `fact` has no scores. Every choice but a disagreement passes, as in promptfoo.
_CONVENTIONS = {("fact", "ABCDE"): ["A", "B", "C", "E"]}
_SPEAKERS = {"system": "", "example_user": "User: ", "example_assistant": "Assistant: "}


def add_rubric(old: OldEval, name: str, definition: Json) -> Json:
    """The keys by which a criterion names the rubric. Its version changes with any word of the definition."""
    named = {"rubric": name, "rubric_version": fingerprint(definition)[:12]}
    if (rubric := named | {"eval": old.name, "definition": to_json(definition)}) not in old.rubrics:
        old.rubrics.append(rubric)
    return named | {"type": "judge", "fidelity": "approximate"}


def attach(old: OldEval, args: Json, specs: dict[str, Json]) -> None:
    name = str(args.get("modelgraded_spec") or args.get("modelgraded_spec_file"))
    if name not in specs and name not in STAND_INS:
        raise Refused(f"missing judge prompt: copy the file that defines {name} into the registry's modelgraded folder")
    if name not in specs:
        old.notes.append(f"the registry lacks the stock judge prompt {name}, so one of the same meaning stands in")
    try:
        old.shape = _Judge(name, specs.get(name) or STAND_INS[name], args)
    except (AttributeError, KeyError, TypeError, ValueError, ValidationError):
        raise Refused(
            f"the judge prompt {name} needs `prompt`, `choice_strings`, `input_outputs` and a known `eval_type`"
        ) from None


@dataclass
class _Judge:
    name: str
    spec: Json
    args: Json

    def __post_init__(self) -> None:
        count = self.args.get("multicomp_n", 1)
        self.answers = 2 if count == "from_models" else int(count)
        self.pairs = [(str(asked), str(answer)) for asked, answer in self.spec["input_outputs"].items()]
        if not self.pairs:
            raise ValueError("input_outputs is empty")
        self.constants: Json = dict(self.args.get("modelgraded_spec_args") or {})
        choices = _choices(self.spec["choice_strings"], self.answers)
        prompt = self.spec["prompt"]
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else [dict(m) for m in prompt]
        if style := self.args.get("eval_type"):
            listed = escape(" or ".join(f'"{choice}"' for choice in choices))
            messages[-1]["content"] += "\n\n" + INSTRUCTIONS[style].format(choices=listed)
        scores = self.spec.get("choice_scores") or {}
        scores = dict(zip(choices, choices, strict=True)) if scores == "from_strings" else scores
        self.judge = ChoiceJudge(
            messages=messages,
            choices=choices,
            scores={_label(choice): float(score) for choice, score in scores.items()},
            answer_last=(self.spec.get("eval_type") or self.args["eval_type"]).startswith("cot_classify"),
            match=self.args.get("match_fn") or "starts_or_endswith",
        )
        self.pieces = [list(Formatter().parse(message["content"])) for message in self.judge.messages]
        self.criterion: Json = {}

    def __call__(self, old: OldEval, sample: Json, row: int) -> Shaped:
        self.criterion = self.criterion or self._criterion(old)
        if absent := [key for key, _ in self.pairs if key not in sample]:
            raise Refused(f"it has no `{absent[0]}`")
        open_pairs = [pair for pair in self.pairs if pair[1] not in sample]
        asked, answer = (open_pairs or self.pairs)[0]
        if len(open_pairs) > 1 or (open_pairs and self.answers > 1):
            reason = f"its judge {self.name} compares several answers, and a case has one"
            return Shaped(sample[asked], None, [opaque(self.name, to_json(self.judge.messages))], reason)
        classify = self.criterion["classify"] | {"messages": self._filled(sample, answer)}
        criterion = self.criterion | {"classify": classify}
        if not open_pairs:
            raise Refused(self._keep_label(old, row, sample, asked, answer, criterion))
        unknown = f"its judge {self.name} has no scores, so name the choices that pass in `passing`"
        return Shaped(sample[asked], sample.get("ideal"), [criterion], None if "passing" in classify else unknown)

    def _criterion(self, old: OldEval) -> Json:
        scores, choices = self.judge.scores, self.judge.choices
        middle = (min(scores.values()) + max(scores.values())) / 2 if scores else 0
        passing = [choice for choice, score in scores.items() if score > middle]
        passing = (old.plan and old.plan.passing) or passing or _CONVENTIONS.get((self.name, "".join(choices)), [])
        if strangers := set(passing) - set(choices):
            raise Refused(f"its judge {self.name} has no choice {min(strangers)}; it has {', '.join(choices)}")
        if passing:
            old.notes.append(f"the old judge gave no verdict; passing choices: {', '.join(passing)}")
        classify = self.judge.model_copy(update={"passing": passing}).model_dump(exclude_defaults=True)
        return add_rubric(old, self.name, classify) | {"classify": classify}

    def _filled(self, sample: Json, answer: str) -> list[Json]:
        values = {"n": self.answers} | sample | self.constants

        def fill(name: str | None) -> str:
            if name == answer:
                return "{output_text}"
            if name and name not in values:
                raise Refused(f"it has no `{name}`, which the judge prompt needs")
            return escape(_as_text(values[name])) if name else ""

        return [
            message | {"content": "".join(escape(text) + fill(name) for text, name, _, _ in pieces)}
            for message, pieces in zip(self.judge.messages, self.pieces, strict=True)
        ]

    def _keep_label(self, old: OldEval, row: int, sample: Json, asked: str, answer: str, criterion: Json) -> str:
        """Why the row is no case."""
        choice, passing = _label(sample.get("choice")), criterion["classify"].get("passing")
        if choice not in self.judge.choices:
            return "it holds its own completion, so it tests the judge, but has no `choice` that the judge can give"
        messages = sample[asked] if is_chat(sample[asked]) else [{"role": "user", "content": str(sample[asked])}]
        old.labels.append(
            {key: criterion[key] for key in ("rubric", "rubric_version")}
            | {"label_id": old.case_id(row), "eval": old.name, "criterion": to_json(criterion)}
            | {"messages": to_json(messages), "output": _as_text(sample[answer])}
            | {"choice": choice, "passed": choice in passing if passing else None}
        )
        return "it tests the judge, not an agent, and is kept as a calibration label"


def _choices(written: Any, answers: int) -> list[str]:
    generated = {
        "from_n": [str(number + 1) for number in range(min(answers, 26))],
        "from_n_abc": list(ascii_lowercase[:answers]),
        "from_n_ABC": list(ascii_uppercase[:answers]),
    }
    if isinstance(written, list):
        return [_label(choice) for choice in written]
    return generated.get(written) or list(str(written))


def _label(choice: Any) -> str:
    """YAML 1.1 reads a bare Yes or No as a boolean."""
    return ("Yes" if choice else "No") if isinstance(choice, bool) else str(choice)


def _as_text(value: Any) -> str:
    """A value as the old judge saw it."""
    if not is_chat(value):
        return str(value)
    if len(value) == 1:
        return value[0]["content"]
    speakers = (str(message.get("name", message["role"])) for message in value)
    lines = (
        f"{_SPEAKERS.get(speaker, speaker.capitalize() + ': ')}{message['content']}\n"
        for speaker, message in zip(speakers, value, strict=True)
    )
    return "".join(lines).lstrip()
