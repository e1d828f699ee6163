"""The command line: parse, call, print. Heavy imports come late."""
