"""The fitted parameters, summed up over a study."""

import pandas as pd

from finsilico.models.parameters import PARAMETERS
from finsilico.report.pages.page import Block, Fold, HtmlTable, Section, Text
from finsilico.report.pages.results import Results
from finsilico.report.pages.statistics import f_tests
from finsilico.report.text.phrases import counted, in_words, listed, table, varying

STATUSES = {
    "ok": "well determined",
    "not identified": "not pinned down by the data",
    "at a bound": "at a limit of the range",
    "borrowed": "borrowed from other fish",
    "too little data": "left at a default for want of data",
    "failed": "failed",
}
MEASURED = ("ok", "not identified", "at a bound", "fixed")
FILTERED = "The published fit describes the filtered tracks, so compare it only between recordings filtered alike."


def _statuses(method: str, estimates: pd.DataFrame) -> Text:
    counts = estimates.loc[estimates["status"] != "fixed", "status"].value_counts()
    found = listed(f"{counts[status]:,} {words}" for status, words in STATUSES.items() if status in counts)
    fitted = f"The {method} fit of {counted(estimates['recording'].nunique(), 'recording')}"
    text = f"{fitted} gave {counted(counts.sum(), 'estimate')}: {found}."
    return Text(text, "caution" if "failed" in counts else "plain")


def _summary(estimates: pd.DataFrame) -> HtmlTable:
    own = estimates[estimates["status"].isin(MEASURED)].groupby("parameter")["estimate"]
    statuses = estimates.groupby("parameter")["status"]
    declared = [one for name, one in PARAMETERS.items() if name in own.groups]
    values, states = ([groups.get_group(one.name) for one in declared] for groups in (own, statuses))
    columns = {
        "Parameter": [in_words(one.name) for one in declared],
        "Meaning": [one.meaning for one in declared],
        "Median": [each.median() for each in values],
        "Range": [varying(each) for each in values],
        "Unit": ["" if one.unit == "1" else one.unit for one in declared],
        "Well determined": [
            "not fitted"
            if (each == "fixed").any() and not (each == "ok").any()
            else f"{(each == 'ok').sum()} of {len(each)}"
            for each in states
        ],
    }
    caption = "Over all fish, without borrowed values and defaults. parameters.parquet has each with its interval."
    return table(caption, columns)


def _tests(results: Results) -> list[Block]:
    terms, left_out = (results.table(f"statistics/parameter-{name}") for name in ("anova", "exclusions"))
    left_out = left_out[left_out["excluded"]].drop_duplicates(["recording", "reason"])
    columns = {"Parameter": map(in_words, terms["parameter"]), "Fish": terms["subjects"]} | f_tests(terms)
    caption = (
        "Each trial counts once. As in the papers, p is not corrected for the number of parameters. For a gain, TU "
        "means treated fish responding to untreated ones, and so on; focal fish are the treated ones of a mixed tank."
    )
    reasons = {"Recording": left_out["recording"], "Reason": left_out["reason"]}
    return [
        table("Left out of these figures and tests by the papers' rules.", reasons),
        *results.figures("parameters"),
        table(caption, columns, terms["note"]),
    ]


def parameters_section(results: Results) -> Section:
    fits = dict(iter(results.table("parameters").groupby("method")))
    methods = [method for method in ("refined", "published") if method in fits]
    blocks: list[Block] = [
        *(_statuses(method, fits[method]) for method in methods),
        Text(FILTERED, "aside"),
        *(Fold(f"The {method} parameters", [_summary(fits[method])]) for method in methods),
        Fold("The published parameters, drawn and compared", _tests(results)),
    ]
    return Section("Parameters", blocks)
