"""Reading what the platforms return."""
