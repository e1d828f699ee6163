"""What the old library added to a registry's judge prompts, said in casemill's own words."""

from casemill.migrate.old_eval import Json

# By `eval_type`.
INSTRUCTIONS = {
    "classify": "Reply with {choices} and nothing else, without quotes or punctuation.",
    "classify_cot": (
        "On the first line, write {choices} and nothing else, without quotes or punctuation. Then give your reasons."
    ),
    "cot_classify": (
        "Reason step by step before you decide. "
        "Then, on the last line, write {choices} and nothing else, without quotes or punctuation."
    ),
    "cot_classify_jp": (
        "結論を出す前に、順を追って考えてください。"
        "最後の行には、引用符や句読点を付けずに {choices} のいずれか一つだけを書いてください。"
    ),
}

# A private registry could name these two stock prompts without holding them.
STAND_INS: dict[str, Json] = {
    "fact": {
        "prompt": (
            "Compare the facts in a submitted answer with those in an expert's answer. Wording does not matter.\n\n"
            "<question>\n{input}\n</question>\n<expert>\n{ideal}\n</expert>\n"
            "<submission>\n{completion}\n</submission>\n\n"
            "Which of these holds?\n"
            "(A) The submission agrees with the expert, and says less.\n"
            "(B) The submission agrees with the expert, and says more.\n"
            "(C) Both state the same facts.\n"
            "(D) The submission contradicts the expert.\n"
            "(E) They differ, but not in any fact that matters."
        ),
        "choice_strings": "ABCDE",
        "input_outputs": {"input": "completion"},
    },
    "closedqa": {
        "prompt": (
            "Decide whether an answer to a task meets a criterion.\n\n"
            "<task>\n{input}\n</task>\n<answer>\n{completion}\n</answer>\n<criterion>\n{criteria}\n</criterion>\n\n"
            "Reason step by step. Then, on the last line, write only Y if it does, or N if it does not."
        ),
        "eval_type": "cot_classify",
        "choice_strings": "YN",
        "choice_scores": {"Y": 1, "N": 0},
        "input_outputs": {"input": "completion"},
    },
}
