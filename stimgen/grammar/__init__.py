"""Grammars as weighted rules, the Earley chart, and token masks. Nothing here knows a model."""
