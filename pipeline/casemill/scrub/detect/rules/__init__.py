"""Identifiers that have a form or a label."""

from casemill.scrub.detect.rules import contact, numbers, secrets

RULES = (*contact.RULES, *numbers.RULES, *secrets.RULES)
