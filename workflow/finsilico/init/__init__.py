"""Proposing a study from a folder of exports."""
