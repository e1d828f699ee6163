"""Coverage, drift and the report."""
