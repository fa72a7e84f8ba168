"""Populations of virtual fish, changes to them, and experiments on them."""
