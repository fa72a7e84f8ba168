"""The refined method: a fit by simulation, through the same measurements as the recording."""
