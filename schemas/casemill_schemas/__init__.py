"""The contracts of casemill: pydantic models for files, pandera schemas for tables."""
