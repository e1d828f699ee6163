"""From scrubbed records to a frozen dataset."""
