"""What the quality checks mean for a study, in words. A larval study's table is read in the same way."""

from collections.abc import Hashable, Iterable, Iterator

import pandas as pd

MOST_NAMED = 5
SHORT = 0.75  # of the study's median duration


def copies(quality: pd.DataFrame) -> dict[str, str]:
    """Each usable recording whose tracks an earlier one has too, with that one. No test may count them twice."""
    usable = quality[quality["status"] != "excluded"]
    first = usable.groupby("digest")["recording"].transform("first")
    return {name: other for name, other in zip(usable["recording"], first, strict=True) if name != other}


def _unlike_the_rest(usable: pd.DataFrame) -> Iterator[tuple[Hashable, str]]:
    """The row and the reason of each finding that takes the study's other recordings to see."""
    usual = usable.groupby("recording")["duration"].first().median()
    for row, duration in usable.loc[usable["duration"] < SHORT * usual, "duration"].items():
        yield row, f"It lasts {duration:.0f} s against a median of {usual:.0f} s; is the file whole?"
    for row, other in usable["recording"].map(copies(usable)).dropna().items():
        yield row, f"It has the same tracks as {other}, so only that one is compared; check the sheet's `file`."


def gather(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One study's quality table, from those of its recordings."""
    quality = pd.concat(tables, ignore_index=True)
    for row, reason in _unlike_the_rest(quality[quality["status"] != "excluded"]):
        quality.loc[row, ["status", "reason"]] = ["flagged", f"{quality.at[row, 'reason']} {reason}".strip()]
    return quality


def set_aside(quality: pd.DataFrame) -> dict[str, str]:
    """Each recording of which nothing can be used, with its first reason."""
    recordings = quality.groupby("recording", sort=False)
    return {str(name): rows["reason"].iloc[0] for name, rows in recordings if (rows["status"] == "excluded").all()}


def flagged(quality: pd.DataFrame) -> list[str]:
    """The recordings that are kept, though a check found something."""
    return list(quality.loc[quality["status"] == "flagged", "recording"].unique())


def nothing_usable(study: str, quality: pd.DataFrame) -> str | None:
    """The problem that stops the run, if every recording is set aside."""
    reasons = set_aside(quality)
    if len(reasons) < quality["recording"].nunique():
        return None
    named = [f"{name}: {reason}" for name, reason in list(reasons.items())[:MOST_NAMED]]
    rest = [f"And {len(reasons) - MOST_NAMED} more."] if len(reasons) > MOST_NAMED else []
    return " ".join([f"No recording of the study '{study}' can be used.", *named, *rest])
