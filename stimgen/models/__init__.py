"""Finding and converting models, the token-tree engine, and prompts."""
