"""The columns of a table of results."""

COLUMNS = ("participant", "id", "verb", "sense", "sentence", "kind", "rating", "z", "task")
# Needed to apply the exclusions or to run the study, and not written.
WORKING_COLUMNS = ("session", "started", "preview", "list_length", "expected", "feedback")
