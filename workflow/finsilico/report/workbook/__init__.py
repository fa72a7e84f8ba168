"""The workbook of a study's measures and statistics."""
