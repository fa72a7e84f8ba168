"""The schemas of the files that users write, and the design that a sheet gives."""
