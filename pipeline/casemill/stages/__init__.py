"""One read-call-write function for each DVC stage."""
