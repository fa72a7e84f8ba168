"""The sentences in which findings and results are told."""
