"""Archive, release, diff, verify and erase."""
