"""Power and sample sizes, from any pilot."""
