"""The papers' experiments and claims in words, and their tables as users get them."""

import pandas as pd

from finsilico.papers.dose_sweep import SweepStatistics
from finsilico.papers.validation import Agreement
from finsilico.report.text.experiment import WORDING
from finsilico.report.text.findings import sentences, worded
from finsilico.report.text.statistics import STATISTICS

NO_RECORDINGS = "There are no recorded fish to compare with."
NOT_AGREEMENT = "Finding no difference is not agreement: the true difference may lie anywhere in the interval."
NOT_EVIDENCE = (
    "The virtual trials come from fits to the recorded ones, so they are no new evidence of an effect, "
    "and finding no difference between the two is not agreement."
)


def worded_agreement(table: Agreement) -> pd.DataFrame:
    """Return a validation's comparison.parquet."""
    notes = []
    for row in table.itertuples():
        test = sentences(row.findings, STATISTICS) or NOT_AGREEMENT * (row.p >= 0.05)
        notes.append(f"{test if row.n_recorded else NO_RECORDINGS} {sentences(row.unlike, WORDING)}".strip())
    return table.drop(columns=["findings", "unlike"]).assign(note=pd.array(notes, dtype="str"))


def sweep_tables(found: SweepStatistics) -> dict[str, pd.DataFrame]:
    """Return the dose sweep's `anova` and `tukey`."""
    terms = worded(found.anova, STATISTICS)
    terms["note"] = (terms["note"] + f" {NOT_EVIDENCE}").str.strip()
    return {"anova": terms, "tukey": worded(found.tukey, STATISTICS)}
