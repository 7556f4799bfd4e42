"""Senses, PropBank, verb sets and inflection."""
