"""From senses to ranked sentences."""
