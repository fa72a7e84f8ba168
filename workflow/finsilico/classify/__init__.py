"""Features of larvae, and classifiers that tell their groups apart."""
