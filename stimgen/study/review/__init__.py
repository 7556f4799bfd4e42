"""Keeping, dropping and editing stimuli."""
