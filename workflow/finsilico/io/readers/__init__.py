"""A module for each tracker or instrument, and the parts that they share. `finsilico.io.registry` lists them."""
