"""From recordings, one at a time, to their `Measurements`."""

from collections.abc import Iterable, Mapping

from finsilico.config.analysis import MeasureSettings
from finsilico.core.activity import Activity
from finsilico.core.measurements import Measurements, Metrics, TrialValues
from finsilico.core.timeline import Timeline
from finsilico.core.tracks import Tracks
from finsilico.measures.activity import light_dark, score_wells
from finsilico.measures.catalog import catalog
from finsilico.measures.scores import by_fish, by_tank, score


def measure_tanks(recordings: Iterable[tuple[str, Tracks]], settings: MeasureSettings) -> Measurements:
    """Score every fish and tank, overall and by bin."""
    fish, tanks, treated = [], [], {}
    for name, tracks in recordings:
        scores, treated[name] = score(tracks, settings, bins=True), tracks.scene.treated
        fish.append(by_fish(scores).assign(recording=name, source="recorded"))
        tanks.append(by_tank(scores).assign(recording=name, source="recorded"))
    return Measurements(Metrics.joined(fish), TrialValues.joined(tanks), catalog(settings), None, settings.bin, treated)


def measure_plates(recordings: Iterable[tuple[str, Activity]], timelines: Mapping[str, Timeline]) -> Measurements:
    """Score every well, overall and by cycle of the light."""
    parts, unit = {}, "units"
    for name, activity in recordings:
        parts[name] = score_wells(activity, timelines[name]).assign(recording=name, source="recorded")
        unit = activity.unit
    wells = Metrics.joined(parts.values())
    trials = TrialValues.of(wells.assign(subjects="all", well=wells["fish"]))
    return Measurements(wells, trials, light_dark(unit), None, None, dict.fromkeys(parts, ()))
