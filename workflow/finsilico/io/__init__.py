"""Readers of trackers' files, plates and sheets."""
