"""The holdout, the suites and the smoke set."""
