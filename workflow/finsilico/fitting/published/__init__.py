"""The calibration of both papers: maximum likelihood on filtered tracks."""
