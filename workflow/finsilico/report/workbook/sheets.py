"""The measures of an assay as the sheets of its workbook, laid out for Prism and R."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from finsilico.config.analysis import MeasureSettings
from finsilico.core.design import GROUP, Labels
from finsilico.core.measure import Measure
from finsilico.measures.catalog import catalog
from finsilico.stats.outcomes import Outcome


def heading(quantity: Measure) -> str:
    """A name with its unit that R reads unchanged, such as speed_cm_per_s."""
    unit = quantity.unit.replace("/", " per ").replace("²", "2")
    return "_".join(re.findall(r"\w+", f"{quantity.name} {unit}"))


def reached_heading(latency: Measure) -> str:
    return heading(replace(latency, unit="reached"))


def _wide(rows: pd.DataFrame, keys: list[str], measures: Mapping[str, Measure]) -> pd.DataFrame:
    """A column for each measure, and beside each latency one that is 1 if it ended and 0 if it is censored."""
    parts, columns = dict(iter(rows.set_index(keys).groupby("metric"))), {}
    for name in (name for name in measures if name in parts):
        measure, values = measures[name], parts[name]["value"]
        columns[heading(measure)] = values if measure.summary == "mean" else values.round(4)  # 60, not 60.000001
        if measure.summary == "latency":
            columns[reached_heading(measure)] = (1 - parts[name]["censored"]).where(values.notna())
    return rows[keys].drop_duplicates().join(pd.DataFrame(columns), on=keys)


def _with_design(table: pd.DataFrame, design: Labels) -> pd.DataFrame:
    """In the sheet's order, with the sheet's columns after the recording's name."""
    sheet = pd.DataFrame.from_dict(dict(design), orient="index").reindex(list(design)).rename_axis("recording")
    return sheet.reset_index().merge(table, on="recording", suffixes=(" (sheet)", ""))


def primary_sheet(outcome: Outcome) -> pd.DataFrame:
    table = outcome.whole
    if outcome.test != "survival":
        return pd.DataFrame({name: pd.Series(list(part)) for name, part in table.groupby(GROUP, sort=False)["value"]})
    reached = {name: 1 - part for name, part in table.groupby(GROUP, sort=False)["censored"]}
    return pd.concat([table["value"].rename(heading(outcome.measure)), pd.DataFrame(reached)], axis=1)


def measure_sheets(
    fish: pd.DataFrame,
    tanks: pd.DataFrame,
    quality: pd.DataFrame,
    treated: Mapping[str, Sequence[str]],
    design: Labels,
    settings: MeasureSettings,
) -> dict[str, pd.DataFrame]:
    """The sheets of fish and, where fish swim in groups, of tanks. Fish that were set aside keep their rows."""
    tables = {"Fish": (fish.dropna(subset="fish"), ["recording", "fish"])}
    if any(treated.values()):
        rows, keys = tables["Fish"]
        flags = [int(one in treated[name]) for name, one in zip(rows["recording"], rows["fish"], strict=True)]
        tables["Fish"] = rows.assign(treated=flags), [*keys, "treated"]
    if fish["fish"].isna().any():
        tables["Tanks"] = tanks, ["recording", "subjects"]
    sheets = {}
    for name, (rows, keys) in tables.items():
        binned = rows[rows["bin"].notna()].assign(bin_start_s=lambda part: part["bin"] * settings.bin)
        sheets[name] = _wide(rows[rows["bin"].isna()], keys, catalog(settings))
        sheets[f"{name} by time"] = _wide(binned, [*keys, "bin_start_s"], catalog(settings))
    checks = quality[["recording", "fish", "status", "reason"]].rename(columns={"status": "quality"})
    aside = checks[~checks["recording"].isin(list(treated))]
    sheets["Fish"] = pd.concat([sheets["Fish"].merge(checks, how="left", on=["recording", "fish"]), aside])
    return {name: _with_design(table, design) for name, table in sheets.items()}
