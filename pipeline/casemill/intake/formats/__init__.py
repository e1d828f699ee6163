"""One reader for each export format. `table` lists them."""
