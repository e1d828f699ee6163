"""The queue, decisions and sheets."""
