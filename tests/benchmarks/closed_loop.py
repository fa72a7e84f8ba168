"""Does the headline sample size really give the target power?

    python tests/benchmarks/closed_loop.py [--cache FOLDER] [--effort 1]

Fifty pilots of six fish are simulated, half by finsilico's own model and half by an unrelated kick-and-glide walker.
Each pilot is calibrated and asked for the size that finds "20% slower". That size's true power is then taken from
thousands of fish of the generator itself.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import stats

from finsilico import api
from finsilico.config.experiment import Swept
from finsilico.config.scenario import Scenario
from finsilico.core.arenas import Circle
from finsilico.core.tracks import Scene, Tracks
from finsilico.fitting.stored import FittedRecording, FittedStudy
from finsilico.measures.scores import by_tank, score
from finsilico.models.parameters import school
from finsilico.models.seeds import stream
from finsilico.models.simulate import Trial, simulate
from finsilico.power.experiment import plan_scenarios
from finsilico.power.sample_size import textbook_size
from finsilico.stats.contrasts import dunnett_p
from finsilico.tables import write_table
from finsilico.virtual.pilot import Pilot, Source

RADIUS, DURATION, FPS = 15.0, 60.0, 10.0
SCENE = Scene(arena=Circle(diameter=2 * RADIUS))
SPREADS = (0.1, 0.15, 0.2, 0.25, 0.3)  # between fish, as a share of the mean speed; one population for each
PILOTS, FISH, TRUTH, LARGEST = 5, 6, 3000, 500  # for each population
TARGET, ALPHA, SLOWER = 0.8, 0.05, 0.8
PLAN = Scenario(
    arms={"control": {}, "drug": {"change": "20% slower"}}, measure="speed", measures=["speed"], sizes=[LARGEST]
)


def own_model(count, spread, drugged, rng):
    """Refined fish that differ in speed, turning and freezing. The drug scales their cruising speed."""

    def varying(median, sd):
        return median * np.exp(sd * rng.standard_normal((count, 1)))

    speed = {"cruise_speed": varying(6 * SLOWER**drugged, spread), "mood_spread": varying(0.2, 0.3), "mood_time": 6}
    pace = {"pace_rate": 3, "pace_spread": 0.3, "burst_rate": 1.5, "burst_size": 0.5, "tracking_noise": 0.02}
    turning = {"relaxation_rate": 12, "turn_noise": varying(6, 0.2), "jump_size": 10, "jump_rate": varying(1, 0.3)}
    wall = {"wall_following": varying(4, 0.4), "wall_gap": 3, "wall_range": 4}
    freezing = {"freeze_probability": varying(0.01, 0.5), "resume_probability": 0.4}
    fish = school((count, 1), **speed | pace | turning | wall | freezing)
    return simulate(Trial(SCENE, DURATION, FPS), fish, rng.bit_generator.random_raw(count))


def kick_and_glide(count, spread, drugged, rng):
    """Fish that kick at random, glide straight and turn back at the wall. Their vigour has a gamma distribution, and
    they respond to the drug unequally."""
    vigour = rng.gamma(spread**-2, 12 * spread**2, count) * rng.normal(SLOWER, 0.08, count) ** drugged
    kicking, glide = 2 * np.exp(0.15 * rng.standard_normal(count)), np.exp(-1 / (0.6 * FPS))
    place = 0.9 * RADIUS * np.sqrt(rng.random(count)) * np.exp(2j * np.pi * rng.random(count))
    heading, speed, path = np.exp(2j * np.pi * rng.random(count)), vigour / 2, []
    for _ in range(round(DURATION * FPS)):
        kick = rng.random(count) < kicking / FPS
        speed = np.where(kick, vigour * rng.gamma(4, 1 / 4, count), speed * glide)
        heading = heading * np.exp(0.6j * kick * rng.standard_normal(count))
        blocked, outward = abs(place + heading * speed / FPS) > RADIUS - 0.5, place / abs(place)
        heading = np.where(blocked & ((heading / outward).real > 0), -heading.conj() * outward**2, heading)
        place = place + heading * speed / FPS
        place = place * np.minimum(1, (RADIUS - 0.2) / abs(place))
        path.append(np.column_stack([place.real, place.imag]))
    positions = np.stack(path, axis=1)[:, None]
    return Tracks(positions + rng.normal(0, 0.02, positions.shape), FPS, SCENE, simulated=True)


def speeds(tracks):
    return by_tank(score(tracks, names=["speed"]))["value"].to_numpy()


def calibrated(tracks, folder, effort):
    names = [f"fish{number}" for number in range(FISH)]
    source = Source(Pilot(name="pilot", origin="simulated"), folder / "parameters.parquet", folder / "recorded.parquet")
    if not source.parameters.exists():
        measures = by_tank(score(tracks))
        write_table(measures.assign(recording=np.array(names)[measures["replicate"]]), source.recorded)
        fits = [api.fit(Tracks(one[None], FPS, SCENE), effort=effort) for one in tracks.positions]
        table = pd.concat(fit.parameters.assign(recording=name) for name, fit in zip(names, fits, strict=True))
        entries = dict.fromkeys(names, FittedRecording(scene=SCENE, duration=DURATION, fps=FPS))
        write_table(table, source.parameters, FittedStudy(simulated=True, recordings=entries))
    return source


def true_power(arms, size, rng):
    return (dunnett_p([rng.choice(arm, (4000, size)) for arm in arms]) < ALPHA).mean()


def one_pilot(tracks, truth, folder, effort, rng):
    source = calibrated(tracks, folder, effort)
    _, plan = plan_scenarios({0: Swept(choices={}, scenario=PLAN)}, source, 1)
    sizes = plan.sample_size.iloc[0][["tanks_per_arm", "plug_in"]].fillna(LARGEST)
    recorded = pd.read_parquet(source.recorded).query("metric == 'speed'")["value"]  # of the very pilot that was fitted
    upper_sd = recorded.std(ddof=1) * np.sqrt((FISH - 1) / stats.chi2.ppf(0.2, FISH - 1))
    sizes["textbook"] = textbook_size((1 - SLOWER) * recorded.mean() / upper_sd, ALPHA, TARGET)
    reached = {f"{name}_reaches": true_power(truth, int(size), rng) >= TARGET for name, size in sizes.items()}
    return {**sizes, "ratio": sizes["tanks_per_arm"] / sizes["textbook"], **reached}


def main(cache, effort):
    rows = []
    for generator in (own_model, kick_and_glide):
        for spread in SPREADS:
            rng = stream(1, generator.__name__, str(spread))
            truth = [speeds(generator(TRUTH, spread, drugged, rng)) for drugged in (0, 1)]
            pilots = [generator(FISH, spread, 0, rng) for _ in range(PILOTS)]
            for number, tracks in enumerate(pilots):
                folder = cache / f"effort-{effort}" / f"{generator.__name__}-{spread}-{number}"
                row = one_pilot(tracks, truth, folder, effort, rng)
                rows.append({"generator": generator.__name__, "spread": spread, **row})
                print(*rows[-1].values(), flush=True)
    table = pd.DataFrame(rows)
    for name, pilots in [*table.groupby("generator"), ("all", table)]:
        reached = {size: pilots[f"{size}_reaches"].sum() for size in ("tanks_per_arm", "plug_in", "textbook")}
        print(
            f"{name}, {len(pilots)} pilots: the headline reaches the target in {reached['tanks_per_arm']}, the plug-in "
            f"size in {reached['plug_in']}, the textbook size at the SD's upper 80% limit in {reached['textbook']}. "
            f"Median sizes: headline {pilots['tanks_per_arm'].median():g}, that textbook size "
            f"{pilots['textbook'].median():g}; median of their ratios {pilots['ratio'].median():.2f}."
        )
    print(f"Effort {effort}, {time.process_time():.0f} CPU seconds.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder in which the fits are kept between runs")
    parser.add_argument("--effort", type=float, default=1.0, help="of each refined fit; less is quicker")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(arguments.cache or Path(scratch), arguments.effort)
