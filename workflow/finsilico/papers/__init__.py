"""The three papers' own experiments, and the verdicts on their claims."""
