"""A model that plays the user, from a case's goal."""

from casemill.evaluate.chat import Chat
from casemill.evaluate.turn import Conversation, Usage

DONE = "[DONE]"
INSTRUCTIONS = f"""\
You play a person who is talking to an assistant. Write only that person's next message, briefly and in their language.
Give what you are asked for if your goal or the conversation holds it, and invent nothing.
When your goal is met, or clearly cannot be, write only {DONE}

Your goal: """


async def next_message(chat: Chat, goal: str, conversation: Conversation, usage: Usage) -> str | None:
    """None when the user has finished. The user sees no prompt and no tool call."""
    spoken = "\n\n".join(
        f"{'You' if message['role'] == 'user' else 'Assistant'}: {message['content']}"
        for message in conversation.messages
        if message["role"] in ("user", "assistant") and message.get("content")
    )
    messages = [{"role": "system", "content": INSTRUCTIONS + goal}, {"role": "user", "content": spoken}]
    began = conversation.elapsed
    text = (await chat.ask(messages, usage, temperature=0)).message.text.strip()
    conversation.waited += conversation.elapsed - began
    return None if DONE in text or not text else text
