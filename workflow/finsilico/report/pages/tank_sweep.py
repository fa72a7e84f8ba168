"""The second experiment of Mwaffo et al. 2017: speed against the size of the tank."""

from typing import Any

import pandas as pd

from finsilico.papers.verdicts import ALPHA
from finsilico.report.pages.page import Bullets, Element, Fold, Paragraph, table
from finsilico.report.text.phrases import listed, number, p_text, p_value, varying, when

FISH = {
    "normalised": "the paper's model with its speed scaling normalised",
    "as-printed": "the paper's model with its speed scaling as printed",
    "refined": "refined virtual fish",
}


def _trend(row: Any) -> str:
    return "shows no clear trend" if row.p >= ALPHA else "rises" if row.slope > 0 else "falls"


def _result(row: Any) -> str:
    return f"speed {_trend(row)}: F(1, {number(row.df_residual)}) = {number(row.statistic)}, {p_text(row.p, '.3f')}."


def answer(fits: pd.DataFrame) -> list[Element]:
    """Say how speed changes with the water's surface, in virtual fish and in the literature."""
    surface = fits[(fits["predictor"] == "surface") & fits["p"].notna()]
    virtual, details = surface[surface["data"] == "simulated"], []
    for reading, seeds in virtual.groupby("reading", sort=False):
        spread = when(len(seeds) > 1, f" Over {len(seeds)} seeds, F is {varying(seeds['statistic'])}.")
        details.append(f"For {FISH[str(reading)]}, {_result(next(seeds.itertuples()))}{spread}")
    for row in surface[surface["data"] == "literature"].itertuples():
        details.append(f"For real fish, in the literature that the paper collated, {_result(row)}")
    lead = "It takes three tanks of differing size to find a trend."
    if trends := list(map(_trend, virtual.itertuples())):
        differing = when(len(set(trends)) > 1, ", in different runs")
        lead = f"As the tank grows, the speed of virtual fish {listed(trends)}{differing}."
    return [Paragraph(lead, "lead"), Bullets(details)]


def details(fits: pd.DataFrame, literature: pd.DataFrame) -> list[Element]:
    """Tabulate the regressions beside the paper's, and the literature behind its own."""
    keys = ["data", "reading", "predictor", "aspect_ratio"]
    seeds = [rows for _, rows in fits.dropna(subset="p").groupby(keys, sort=False, dropna=False)]
    rows = fits.loc[[each.index[0] for each in seeds]]
    columns = {
        "Fish": rows["reading"].fillna("literature"),
        "Log of": [
            row.predictor + ("" if pd.isna(row.aspect_ratio) else f", aspect ratio {row.aspect_ratio:g}")
            for row in rows.itertuples()
        ],
        "Slope (cm/s)": rows["slope"],
        "F": rows["statistic"],
        "F over seeds": [varying(each["statistic"]) if len(each) > 1 else "" for each in seeds],
        "Paper's F": rows["published_statistic"],
        "Dispersion": rows["dispersion"],
        "Paper's dispersion": rows["published_dispersion"],
        "p": map(p_value, rows["p"]),
    }
    sources = {
        "Source": literature["source"],
        "Tank": literature["shape"],
        "Size (cm)": literature["dimensions"],
        "Surface (cm²)": literature["surface"],
        "Speed (cm/s)": literature["speed"],
    }
    return [
        table("The regressions of mean speed, for the first seed, beside the paper's.", columns),
        Fold("The literature", [table("Control fish, as collated in Table 1 of Mwaffo et al. 2017.", sources)]),
    ]
