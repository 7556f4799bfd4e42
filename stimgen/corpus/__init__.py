"""Stimuli from corpora: reading, finding transitive uses, post-editing, and tagging senses."""
