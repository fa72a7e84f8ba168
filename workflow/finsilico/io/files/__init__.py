"""Kinds of file, whoever wrote them: tables, arrays and pickles, and the limits on their size."""
