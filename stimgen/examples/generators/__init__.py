"""What writes dictionary examples: the GGUF engine, BART, and retrieval."""
