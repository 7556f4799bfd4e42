"""The stimulus record, reading and writing tables, the manifest, and resuming."""
