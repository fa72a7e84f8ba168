"""From findings to sentences."""

from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from finsilico.core.findings import Finding, Kind

# For each kind, a template or a function. Both get the finding's figures, `recording` and `fish` by name.
Wording = Mapping[Kind, str | Callable[..., str]]


class _Listed(tuple[object, ...]):
    def __format__(self, spec: str) -> str:
        return ", ".join(format(item, spec) for item in self)


def sentence(finding: Finding, wording: Wording) -> str:
    """Word one finding."""
    words = wording[finding.kind]
    figures = {"recording": finding.recording, "fish": finding.fish, **finding.figures}
    if not isinstance(words, str):
        return words(**figures)
    return words.format_map({name: _Listed(one) if isinstance(one, tuple) else one for name, one in figures.items()})


def sentences(findings: Iterable[Finding], wording: Wording) -> str:
    """Word several findings as one text, each sentence once."""
    return " ".join(dict.fromkeys(sentence(finding, wording) for finding in findings))


def worded(table: pd.DataFrame, wording: Wording, column: str = "note") -> pd.DataFrame:
    """Return any table as users get it: with a `column` of text in the place of its `findings`."""
    texts = pd.array([sentences(findings, wording) for findings in table["findings"]], dtype="str")
    return table.assign(findings=texts).rename(columns={"findings": column})
