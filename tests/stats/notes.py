from finsilico.report.text.findings import worded
from finsilico.report.text.statistics import STATISTICS


def noted(table):
    """Give a table of tests its notes, as users get it."""
    return worded(table, STATISTICS)
