"""The checks that decide whether a recording can be used."""
