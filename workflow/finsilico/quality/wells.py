"""Finds empty wells, dead larvae and missing bins."""

import numpy as np
import pandas as pd

from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import mean_present
from finsilico.core.timeline import LEAST_PRESENT, Span
from finsilico.errors import InputError, UnusableRecording
from finsilico.io.plates.reading import Plates
from finsilico.tables import typed_table

VACANT = ("empty", "dead", "excluded", "exclude", "no fish", "no larva")  # what a plate map may say of a well
DEAD_AFTER = 3600.0  # s without movement; sleep and sedation last for minutes
MOST_BINS = 50_000  # in a window, since sample entropy compares every pair
BARELY = 0.05  # of the plate's median activity

QUALITY_COLUMNS = dict.fromkeys(("recording", "fish", "status", "reason", "plate", "well"), "str") | {
    "row": "Int64",
    "column": "Int64",
    **dict.fromkeys(
        (
            "age",
            "missing_share",
            "active_share",
            "still_at_end",
            "total_activity",
            "mean_activity",
            "duration",
            "bin_length",
        ),
        "float64",
    ),
    "unit": "str",
    "stocked": "boolean",  # the well has a label, and is not marked empty
}


def set_aside(recording: str, reason: str) -> pd.DataFrame:
    return typed_table([{"recording": recording, "status": "excluded", "reason": reason}], QUALITY_COLUMNS)


def assess(recording: str, plates: Plates, settings: LarvalSettings) -> pd.DataFrame:
    """A row per well, then one with no `fish` for anything amiss with the recording as a whole."""
    activity, found = plates.activity, settings.timeline.spans(plates.activity)
    remarks = _remarks(plates, found, settings)
    present, active = np.isfinite(activity.values), activity.values > settings.active_above
    last_moved = np.where(active.any(axis=1), activity.bins - active[:, ::-1].argmax(axis=1), 0)
    wells = plates.wells.assign(
        missing_share=1 - present.mean(axis=1),
        active_share=mean_present(np.where(present, active, np.nan), axis=1),
        still_at_end=(activity.bins - last_moved) * activity.bin_length,
        total_activity=np.where(present.any(axis=1), np.nansum(activity.values, axis=1), np.nan),
        mean_activity=mean_present(activity.values, axis=1) * 60 / activity.bin_length,
    )
    usual = wells["mean_activity"].where(wells["active_share"] > 0).groupby(wells["plate"]).transform("median")
    signs = wells.assign(
        mark=[next((cell for cell in row if cell.casefold() in VACANT), "") for row in plates.levels.to_numpy()],
        labelled=(plates.levels != "").any(axis=1),
        barely=wells["mean_activity"] < BARELY * usual,
        unresponsive=last_moved <= (found[-2:][0].first if found else activity.bins),
    )
    verdicts = pd.DataFrame([_verdict(well) for _, well in signs.iterrows()], wells.index, ["status", "reason"])
    rows = wells.join(verdicts).reset_index().assign(bin_length=activity.bin_length, unit=activity.unit)
    rows["stocked"] = (signs["labelled"] & (signs["mark"].str.casefold() != "empty")).to_numpy()
    rows["duration"] = activity.bins * activity.bin_length
    rows["age"] = settings.age
    if "age" in plates.levels:  # a plate map may give each larva its own
        own = plates.levels["age"].str.extract(r"(\d+\.?\d*)", expand=False).astype(float).to_numpy()
        own = np.where(plates.levels["age"].str.contains(r"\d ?h", case=False), own / 24, own)  # 120 hpf
        rows["age"] = np.where(np.isnan(own), rows["age"].astype(float), own)
    whole = pd.DataFrame({"status": "flagged", "reason": remarks})
    return typed_table(pd.concat([rows, whole], ignore_index=True).assign(recording=recording), QUALITY_COLUMNS)


def _verdict(well: pd.Series) -> tuple[str, str]:
    """The first rule that applies. A labelled larva that is merely quiet stays in: a drug or a mutation may do that."""
    still = f"{well.still_at_end / 60:.0f} min"
    rules = [
        (well.mark, "excluded", f"marked {well.mark} in the plate map"),
        (well.missing_share == 1, "excluded", "empty well: no data"),
        (well.unseen, "excluded", "empty well: the instrument found no animal"),
        (1 - well.missing_share < LEAST_PRESENT, "excluded", f"{well.missing_share:.0%} of its bins are missing"),
        (
            not well.labelled and (well.barely or well.active_share == 0),
            "excluded",
            "empty well or dead larva: no label, and next to no movement",
        ),
        (
            well.still_at_end >= DEAD_AFTER and well.unresponsive,
            "excluded",
            f"dead larva or empty well: no movement in the last {still}",
        ),
        (
            well.active_share == 0,
            "flagged",
            "never moved; if it was dead or absent, write `dead` or `empty` in the plate map",
        ),
        (well.still_at_end >= DEAD_AFTER, "flagged", f"perhaps dead: no movement in the last {still}"),
        (well.barely, "flagged", f"barely moved: less than {BARELY:.0%} of its plate's median activity"),
        (well.missing_share > 0, "flagged", f"{100 * well.missing_share:.2g}% of its bins are missing"),
    ]
    return next(((status, reason) for applies, status, reason in rules if applies), ("ok", ""))


def _remarks(plates: Plates, found: list[Span], settings: LarvalSettings) -> list[str]:
    activity, switches = plates.activity, len(settings.lights_on + settings.lights_off)
    span = f"{activity.start:g} to {activity.start + activity.bins * activity.bin_length:g} s"
    if switches and not found:
        raise UnusableRecording(
            f"no light switch lies within the recording, which runs from {span}. Give `lights_on` and `lights_off` in "
            "seconds; if the file's times are in minutes, head their column `time (min)`."
        )
    if activity.bins > 2 and not (np.fmax.reduce(activity.values, 1) > np.fmin.reduce(activity.values, 1)).any():
        raise UnusableRecording("no well's activity ever changes. Check the export, or name its column in `activity`.")
    longest = min(max(settings.windows) / activity.bin_length, max((p.stop - p.first for p in found), default=0))
    if longest > MOST_BINS:
        raise UnusableRecording(f"a window holds more than {MOST_BINS:,} bins. Shorten it, or export longer bins.")
    remarks = []
    if len(found) < switches:
        remarks.append(f"only {len(found)} of the {switches} light switches lie within the recording, from {span}")
    if trials := sum(":Trial " in name for name in plates.wells["plate"].unique()):
        remarks.append(
            f"its {trials} trials are taken as plates of different larvae; if they repeat the same larvae, "
            "export one trial to a file and give their rows the same `plate`"
        )
    if plates.absent:
        remarks.append(f"the plate map lists wells that the activity file lacks: {', '.join(plates.absent[:20])}")
    return remarks


def check_comparable(quality: pd.DataFrame) -> None:
    """Refuse a study with no usable larva, with activity in several units, or with one recording listed twice."""
    usable = quality[quality["fish"].notna() & (quality["status"] != "excluded")]
    if usable.empty:
        reasons = quality.drop_duplicates("recording")
        raise InputError("\n".join(["No larva can be used.", *(reasons["recording"] + ": " + reasons["reason"])]))
    if len(units := usable.drop_duplicates("unit")) > 1:
        found = ", ".join(units["recording"] + " (" + units["unit"] + ")")
        raise InputError(f"The recordings measure activity in different units: {found}. Export them all alike.")
    for _, same_age in usable.groupby("age", dropna=False):
        totals = same_age.groupby("recording")["total_activity"].agg(tuple)
        if len(copies := totals[totals.duplicated(keep=False)]):
            raise InputError(
                f"The recordings {' and '.join(copies.index)} hold the same activity. List each file once."
            )


def summary(quality: pd.DataFrame) -> str:
    """A line per recording, and one for each thing amiss with a whole recording."""
    lines = []
    for recording, rows in quality.groupby("recording", sort=False):
        if counts := rows.loc[rows["fish"].notna(), "status"].value_counts().to_dict():
            lines.append(f"{recording}: wells " + ", ".join(f"{status} {count}" for status, count in counts.items()))
        for row in rows[rows["fish"].isna()].itertuples():
            lines.append(f"{recording}: {'SET ASIDE' if row.status == 'excluded' else 'note'}: {row.reason}")
    return "\n".join(lines)
