"""All that a user reads: sentences, figures, pages and workbooks. No number depends on it."""
