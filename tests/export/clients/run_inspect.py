"""Runs an exported task against scripted answers, and prints what the model saw and how it was scored."""

import json
import sys

from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model

seen, scores = {}, {}


def model(answer):
    def respond(messages, tools, *_):
        step = answer(messages, tools)
        if isinstance(step, str):
            output = ModelOutput.from_content("mockllm/model", step)
        else:
            output = ModelOutput.for_tool_call("mockllm/model", step["name"], step["arguments"])
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    return get_model("mockllm/model", custom_outputs=respond, memoize=False)


for script in json.load(sys.stdin):

    def agent(messages, tools, script=script):
        asked = [message.text for message in messages if message.role == "user"][-1]
        seen[asked] = {tool.name: tool.description for tool in tools}
        return script[asked].pop(0)

    grader = model(lambda *_, script=script: json.dumps({"1": {"span": "", "verdict": script["judge"]}}))
    (log,) = eval("task.py", model=model(agent), model_roles={"grader": grader}, display="none")
    assert log.status == "success", log.error
    for sample in log.samples:
        scores.setdefault(sample.id, []).append(sample.scores["by_criteria"].value)
print(json.dumps({"seen": seen, "scores": scores, "targets": {sample.id: sample.target for sample in log.samples}}))
