"""The refined fit of one recording: estimates, intervals and what each is worth."""

from collections.abc import Mapping

import numpy as np

from finsilico.core.arenas import finite
from finsilico.core.fit import Status
from finsilico.core.tracks import Tracks
from finsilico.fitting.refined.search import Search
from finsilico.fitting.refined.space import Space
from finsilico.fitting.refined.target import Target
from finsilico.models.estimates import Estimate
from finsilico.models.parameters import FREEZING, PARAMETERS
from finsilico.models.seeds import stream
from finsilico.quality.glitches import without_glitches

DRAWS = 2000
INTERVAL = (0.05, 0.95)
# A parameter is pinned down if its interval is narrow beside the estimate, or far narrower than the prior's.
NARROW, NARROWED, UNMOVED = 1.5, 0.25, 0.8


def tracking_noise(tracks: Tracks) -> float:
    """Measure the tracker's error from fourth differences, which cancel smooth motion, in the slowest 25% of frames."""
    positions = tracks.positions[0]
    jitter = np.abs(np.diff(positions, 4, axis=1))
    travel = np.linalg.norm(positions[:, 4:] - positions[:, :-4], axis=-1)
    seen = finite(jitter)
    if not seen.any():
        return 0.0
    typical = np.median(jitter[seen & (travel <= np.quantile(travel[seen], 0.25))])
    return min(float(typical / (0.6745 * np.sqrt(70))), PARAMETERS["tracking_noise"].high)


def _status(name: str, estimate: float, width: float, prior_width: float) -> Status:
    if prior_width == 0:
        return "fixed"
    if not PARAMETERS[name].low < estimate < PARAMETERS[name].high:
        return "at a bound"
    pinned = width < NARROWED * prior_width or (width < NARROW * abs(estimate) and width < UNMOVED * prior_width)
    return "ok" if pinned else "not identified"


def _estimates(space: Space, vector: np.ndarray, covariance: np.ndarray, rng: np.random.Generator) -> list[Estimate]:
    normal = rng.standard_normal((DRAWS, len(vector)))
    best = space.fish(vector[None])[0]
    likely, before = space.fish(vector + normal @ np.linalg.cholesky(covariance).T), space.fish(vector + normal)
    found = []
    for name in PARAMETERS:
        if not likely[name].any():
            continue
        low, high = np.quantile(likely[name], INTERVAL, axis=0)
        prior_width = np.ptp(np.quantile(before[name], INTERVAL, axis=0), axis=0)
        own = np.ptp(likely[name], axis=1).any() or (name in space.own and len(best) > 1)
        for index, fish in enumerate(space.scene.fish if own or len(best) == 1 else [None]):
            estimate = float(best[name][index])
            status = _status(name, estimate, high[index] - low[index], prior_width[index])
            if status == "fixed":
                found.append(Estimate(fish, name, estimate, status=status))
                continue
            if name not in FREEZING and not space.swims.any():
                status = "too little data"
            elif name not in FREEZING and own and not space.swims[index]:
                status = "borrowed"
            found.append(Estimate(fish, name, estimate, float(low[index]), float(high[index]), status))
    return found


def refine(
    tracks: Tracks,
    published: np.ndarray | None,
    seed: int,
    *,
    effort: float = 1.0,
    fixed: Mapping[str, float] | None = None,
) -> list[Estimate]:
    """Fit by simulation, starting from the `published` school if there is one.

    `effort` scales the number of simulated trials. Parameters in `fixed` are held there. A recording with too few
    tracked frames to compare anything gets one row with the status `failed`, and no numbers.
    """
    tracks = without_glitches(tracks)
    target = Target(tracks)
    if not target.distributions:
        return [Estimate(None, "cruise_speed", np.nan, status="failed")]
    space, rng = Space(target, {"tracking_noise": tracking_noise(tracks), **(fixed or {})}), stream(seed, "refine")
    search = Search(target, space, rng, effort)
    vector = search.run(space.nearest(published))
    return _estimates(space, vector, search.covariance(vector), rng)
