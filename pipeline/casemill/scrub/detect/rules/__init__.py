"""Identifiers that have a form or a label."""

from casemill.scrub.detect.rules import birth, contact, numbers, online, secrets

RULES = (*contact.RULES, *numbers.RULES, *secrets.RULES, *online.RULES, *birth.RULES)
