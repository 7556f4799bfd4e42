"""Senses from a language model, and choosing verbs."""
