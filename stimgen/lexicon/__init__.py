"""Senses, PropBank, VerbNet and verb sets."""
