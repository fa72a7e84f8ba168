"""The first experiment of Mwaffo et al. 2017, by itself or on a study's own fish."""

import pandas as pd

from finsilico.measures.catalog import label_of
from finsilico.report.pages.page import Bullets, Element, HtmlTable, Paragraph, table
from finsilico.report.text.phrases import listed, number, p_value, percent, span, varying, when, with_span


def _fish(row: pd.Series) -> str:
    return f"published, {row['reading']}" if row["method"] == "published" else row["method"]


def comparison_table(rows: pd.DataFrame) -> HtmlTable:
    """Tabulate the means of virtual and recorded fish, and their difference."""
    repeated = (rows["least_over_repeats"] < rows["greatest_over_repeats"]).any()
    columns = {
        "Measure": map(label_of, rows["metric"]),
        "Virtual fish": [_fish(row) for _, row in rows.iterrows()],
        "Their mean": rows["virtual"],
        **({"Over seeds": map(span, rows["least_over_repeats"], rows["greatest_over_repeats"])} if repeated else {}),
        "Recorded mean": rows["recorded"],
        "Difference (95% interval)": map(with_span, rows["difference"], rows["low"], rows["high"]),
        "Kruskal-Wallis p": map(p_value, rows["p"]),
    }
    return table("The measures that the paper compares.", columns, rows["note"].where(rows["n_recorded"] > 0))


def _in_words(rows: pd.DataFrame) -> str:
    means = rows.groupby("metric")["virtual"].mean()
    parts = [f"swam at {number(means['speed'])} cm/s"] if "speed" in means else []
    for zone in (zone for zone in ("top", "bottom") if f"{zone}_share" in means):
        parts.append(f"were in the {zone} third {percent(means[f'{zone}_share'])} of the time")
    return f"{rows['n'].iloc[0]} virtual fish ({_fish(rows.iloc[0])}) {listed(parts) or 'were measured'}."


def answer(rows: pd.DataFrame) -> list[Element]:
    """Say how fast and how deep each kind of virtual fish swam."""
    speeds = rows.loc[rows["metric"] == "speed", "virtual"]
    which = when(len(speeds) > 1, ", depending on the form of the model")
    elements: list[Element] = [
        Paragraph(f"Virtual fish swam at {varying(speeds)} cm/s{which}." if len(speeds) else "", "lead"),
        Bullets([_in_words(own) for _, own in rows.groupby("scenario", sort=False)]),
    ]
    if not rows["n_recorded"].any():
        elements.append(
            Paragraph("There are no recorded fish to test them against: the paper's own tracks are not public.")
        )
    return elements
