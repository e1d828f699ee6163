"""One writer for each target."""
