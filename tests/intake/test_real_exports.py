"""The public files, each compared with what reading it by eye gives."""

import shutil
from collections import Counter

import pytest
from tests.intake.inboxes import read, read_folder

pytestmark = pytest.mark.shared

# A letter for each message: system, user, assistant's text, calls, tool result.
# Then the calls, and how the last text begins.
TRACES = {
    "langfuse/agentprism": ("saua", [], "I’m the Langfuse Support"),
    "langfuse/ibmclear": (
        "suctttttttctttttttasuasucttttttta",
        ["knowledge_lookup"] * 7 + ["calculator"] * 14,
        "I calculated",
    ),
    "langfuse/*agno": ("sucta", ["duckduckgo_search"], "To find out"),
    "langfuse/*autogen": ("sua", [], "Hello World!"),
    "langfuse/*claude": ("suactcta", ["mcp__weather__get_weather"] * 2, "Great! Here's"),
    "langfuse/*crewai": ("sua", [], "I now can give"),
    "langfuse/*koog": ("suctcta", ["HelloTool", "ByeTool"], "Hello my darling Bob! And"),
    "langfuse/*langgraph": ("uucta", ["Web-Search"], "The search for"),
    "langfuse/*openai-agents": ("sucta", ["get_weather"], "The weather in Tokyo is currently"),
    "langfuse/*pydantic": (
        "suctttauasuc",
        ["get_pun_suggestion", "get_dad_joke_suggestion", "get_one_liner_suggestion", "final_result"],
        "Why do",
    ),
    "langfuse/*vertex": ("ua", [], "**Langfuse** is"),
    "langsmith/*js_wrap": ("ua", [], "Howdy!"),
    "langsmith/*py_wrap_openai_.": ("ua", [], "Howdy!"),
    "langsmith/*reasoning": ("ua", [], "Certainly!"),
    "langsmith/*albums": (
        "suctctcta",
        ["execute_sql_query", "get_database_schema", "execute_sql_query"],
        "The query has",
    ),
    "langsmith/*genres": (
        "suctctcta",
        ["execute_sql_query", "get_database_schema", "execute_sql_query"],
        "The three genres",
    ),
    "otlp/*tempo": ("sucta", ["helm_list_releases"], "There are two Helm"),
    "otlp/*rag": ("ua", [], "Meta Platforms"),
    "anthropic/*tool_output": ("uctc", ["get_user_country", "final_result"], ""),
    "anthropic/*parallel": ("suctttta", ["retrieve_entity_info"] * 4, "Based on"),
    "anthropic/sdk__09": ("uctc", ["get_weather"] * 2, "I'll check"),
    "anthropic/sdk__10": ("ucta", ["get_weather"], "I apologize"),
    "openai-chat/llm": ("uctcta", ["lookup_population", "can_have_dragons"], "YES"),
    "openai-chat/pydantic": ("uctc", ["get_user_country", "final_result"], ""),
    "openai-responses/llm": ("ucta", ["multiply"], "1231 * 2331"),
    "openai-responses/pydantic": ("uctta", ["get_location"] * 2, "It seems"),
}


@pytest.fixture
def export(shared_data):
    def read_export(pattern):
        (path,) = (shared_data / "exports").glob(f"{pattern}*")
        return read(path.read_bytes())

    return read_export


def called(incident):
    return [call["function"]["name"] for message in incident["messages"] for call in message.get("tool_calls", ())]


@pytest.mark.parametrize("pattern", TRACES)
def test_a_trace_gives_its_conversation_and_calls(export, pattern):
    incident = export(pattern).incident
    shape = "".join("c" if "tool_calls" in message else message["role"][0] for message in incident["messages"])
    replies = [
        "",
        *(each["content"] for each in incident["messages"] if each["role"] == "assistant" and each["content"]),
    ]

    assert (shape, called(incident)) == TRACES[pattern][:2]
    assert replies[-1].startswith(TRACES[pattern][2])


def test_agents_keep_their_names(export):
    agents = Counter(each.get("agent") for each in export("langfuse/ibmclear").incident["messages"])

    assert agents == {None: 1, "planner": 18, "classifier": 3, "analyst": 11}


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        ("otlp/*events", "export traces"),
        ("otlp/*__trace", "capture of message content"),
        ("zendesk/*comments", "admin export"),
        ("argilla/*nested", "flatten=True"),
    ],
)
def test_a_file_without_usable_content_says_what_to_export(export, pattern, advice):
    found = export(pattern)

    assert (found.incidents, found.waiting, {advice in reason for reason in found.reasons}) == ([], [], {True})


def test_label_studios_exports_agree(export):
    full, short, sheet = (
        export(f"label-studio/generated__{name}").without_places()[1] for name in ("full", "json", "export")
    )

    assert full == short == sheet
    assert [annotation["reviewer"] for annotation in full] == ["1", "2", "1"]


def test_argillas_draft_and_discarded_answers_are_left_out(export):
    answers = [(each["incident_id"][8], each["decision"]) for each in export("argilla/*flat").waiting]

    assert answers == [("0", "promote"), ("0", "reject"), ("1", "promote"), ("2", "promote")]


def test_all_exports_together_give_what_each_gives_alone(shared_data, tmp_path):
    for path in (shared_data / "exports").glob("*/*"):
        shutil.copyfile(path, tmp_path / path.name)

    formats = Counter(incident["format"] for incident in read_folder(tmp_path).incidents)

    assert formats == {
        "langfuse": 11,
        "label-studio": 7,
        "langsmith": 5,
        "anthropic": 4,
        "otlp": 2,
        "openai-chat": 2,
        "openai-responses": 2,
        "zendesk": 1,
    }


def test_the_airline_conversations(shared_data):
    found = read(
        *((shared_data / "tau-airline" / name).read_bytes() for name in ("incidents.jsonl", "annotations.csv"))
    )

    assert list(map(len, found)) == [200, 116, 0, 0]
    assert sum(len(called(incident)) for incident in found.incidents) == 1164
    assert ["327", "1000", "1786"] in [annotation.get("must_contain") for annotation in found.annotations]
