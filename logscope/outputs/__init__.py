"""Compare a model's outputs with a reference, and say why they differ."""
