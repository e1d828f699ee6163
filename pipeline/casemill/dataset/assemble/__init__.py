"""An incident and its reviews to a case."""
