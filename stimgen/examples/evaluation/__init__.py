"""Measuring dictionary examples."""
