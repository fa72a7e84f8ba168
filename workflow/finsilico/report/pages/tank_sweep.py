"""The second experiment of Mwaffo et al. 2017: speed against the size of the tank."""

from typing import Any

import pandas as pd

from finsilico.report.pages.page import Block, Bullets, Fold, Text
from finsilico.report.text.phrases import listed, number, p_value, table, varying, when

ALPHA = 0.05
FISH = {
    "normalised": "the paper's model with its speed scaling normalised",
    "as-printed": "the paper's model with its speed scaling as printed",
    "refined": "refined virtual fish",
}


def _test(row: Any) -> str:
    p = p_value(row.p) if row.p < 0.001 else f"= {p_value(row.p)}"
    return f"F(1, {number(row.df_residual)}) = {number(row.statistic)}, p {p}"


def _trend(row: Any) -> str:
    return "shows no clear trend" if row.p >= ALPHA else "rises" if row.slope > 0 else "falls"


def answer(fits: pd.DataFrame) -> list[Block]:
    surface = fits[(fits["predictor"] == "surface") & fits["p"].notna()]
    virtual, details = surface[surface["data"] == "simulated"], []
    for reading, seeds in virtual.groupby("reading", sort=False):
        first = next(seeds.itertuples())
        spread = when(len(seeds) > 1, f" Over {len(seeds)} seeds, F is {varying(seeds['statistic'])}.")
        details.append(f"For {FISH[str(reading)]}, speed {_trend(first)}: {_test(first)}.{spread}")
    for row in surface[surface["data"] == "literature"].itertuples():
        details.append(f"For real fish, in the literature that the paper collated, speed {_trend(row)}: {_test(row)}.")
    trends = listed(map(_trend, virtual.itertuples()))
    lead = (
        f"As the tank grows, the speed of virtual fish {trends}" + when(" and " in trends, ", in different runs") + "."
    )
    return [
        Text(lead if trends else "It takes three tanks of differing size to find a trend.", "lead"),
        Bullets(details),
    ]


def details(fits: pd.DataFrame, literature: pd.DataFrame) -> list[Block]:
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
