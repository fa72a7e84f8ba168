"""Activity tables and plate maps, as instruments export them and as people type them."""
