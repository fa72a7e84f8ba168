"""The papers' fit by maximum likelihood, and the fit by simulation."""
