"""Dealing stimuli into the lists that participants see."""
