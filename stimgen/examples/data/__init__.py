"""The training data of dictionary examples."""
