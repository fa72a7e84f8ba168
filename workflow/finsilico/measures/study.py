"""From the recordings of a study, one at a time, to its `Measurements`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from finsilico.config.analysis import MeasureSettings
from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import Activity
from finsilico.core.measurements import Measurements, Metrics, TrialValues
from finsilico.core.timeline import Timeline
from finsilico.core.tracks import Tracks
from finsilico.measures.activity import light_dark, score_wells
from finsilico.measures.catalog import USUAL_PRIMARY, catalog, measure_named
from finsilico.measures.scores import by_fish, by_tank, score
from finsilico.quality.study import Quality, copies, usable
from finsilico.tables import Simulated, write_table


class Measured(Simulated):
    """What the tables of some `Measurements` do not hold in their rows. `units` has that of every measure."""

    units: dict[str, str]
    usual: str | None
    bin_length: float | None
    treated: dict[str, tuple[str, ...]]


def measure_tanks(
    recordings: Iterable[tuple[str, Tracks]],
    settings: MeasureSettings,
    source: str = "recorded",
    copies: Collection[str] = (),
) -> Measurements:
    """Score every fish and tank, overall and by bin. The `copies` of other recordings are not among the trials."""
    fish, tanks, treated = [], [], {}
    for name, tracks in recordings:
        scores, treated[name] = score(tracks, settings, bins=True), tracks.scene.treated
        fish.append(by_fish(scores).assign(recording=name, source=source))
        if name not in copies:
            tanks.append(by_tank(scores).assign(recording=name, source=source))
    trials = TrialValues.joined(tanks)
    measured = trials.groupby("metric")["recording"].nunique()
    usual = max(USUAL_PRIMARY, key=lambda name: measured.get(name, 0))
    return Measurements(Metrics.joined(fish), trials, catalog(settings), usual, settings.bin, treated)


def measure_plates(
    recordings: Iterable[tuple[str, Activity]], timelines: Mapping[str, Timeline], usable: Collection[tuple[str, str]]
) -> Measurements:
    """Score the `usable` wells, each given with its recording, overall and by cycle of the light."""
    parts, unit = [], "units"
    for name, activity in recordings:
        values, unit = score_wells(activity, timelines[name]), activity.unit
        kept = [well for well in activity.fish if (name, well) in usable]
        parts.append(values[values["fish"].isin(kept)].assign(recording=name, source="recorded"))
    wells, measures = Metrics.joined(parts), light_dark(unit)
    usual = next((name for name in measures if (wells["metric"] == name).any()), None)
    return Measurements(
        wells, TrialValues.of(wells.assign(subjects="all", well=wells["fish"])), measures, usual, None, {}
    )


def measure_study(
    recordings: Iterable[tuple[str, Any]],
    quality: Quality,
    settings: MeasureSettings,
    schedules: Mapping[str, LarvalSettings],
    simulated: bool,
) -> Measurements:
    """Score what the checks kept of a study's `Tracks` or, if it has light `schedules`, of its `Activity`."""
    if schedules:
        wells = set(usable(quality)[["recording", "fish"]].itertuples(index=False, name=None))
        measured = measure_plates(recordings, {name: one.timeline for name, one in schedules.items()}, wells)
    else:
        measured = measure_tanks(recordings, settings, copies=copies(quality))
    return replace(measured, simulated=simulated)


def facts_of(measurements: Measurements) -> Measured:
    """Return the metadata that goes with each table of the measurements."""
    units = {name: measure.unit for name, measure in measurements.measures.items()}
    return Measured(
        units=units, **{key: getattr(measurements, key) for key in Measured.model_fields.keys() - {"units"}}
    )


def write_measurements(measurements: Measurements, fish: Path, trials: Path) -> None:
    """Write the table of fish and the table of trials."""
    write_table(measurements.by_fish, fish, facts_of(measurements))
    write_table(measurements.by_trial, trials, facts_of(measurements))


def read_measurements(fish: Path | None, trials: Path) -> Measurements:
    """Read what `write_measurements` wrote. The table of fish may be left out, since no test needs it."""
    facts = dict(Measured.read(trials))
    measures = {name: replace(measure_named(name), unit=unit) for name, unit in facts.pop("units").items()}
    return Measurements(Metrics.read(fish) if fish else Metrics.of(), TrialValues.read(trials), measures, **facts)
