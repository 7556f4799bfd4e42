"""Writing a study for each platform."""
