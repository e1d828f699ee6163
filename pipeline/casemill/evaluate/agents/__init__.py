"""The kinds of agent. Each plays one turn of a conversation, and loads its libraries only when it is used."""
