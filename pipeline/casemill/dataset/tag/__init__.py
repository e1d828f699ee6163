"""The slices of cases and incidents."""
