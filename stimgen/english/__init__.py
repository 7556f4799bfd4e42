"""Inflection, nouns, word frequency and simple clauses: what another language would replace."""
