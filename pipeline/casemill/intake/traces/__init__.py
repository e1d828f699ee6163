"""From the spans of a trace, whoever recorded them, to a conversation."""
