"""The report, and the mixed model."""
