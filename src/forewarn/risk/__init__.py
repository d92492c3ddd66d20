"""Terms to probabilities, flags and reasons."""
