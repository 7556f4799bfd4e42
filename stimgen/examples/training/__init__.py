"""Training BART and the two judges of examples."""
