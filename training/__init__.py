"""Trains the tagger that ships in casemill.scrub.detect. See docs/detection.md."""
