"""Made-up larvae, for the example and for tests. The numbers are invented: they describe no real strain."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import Activity
from finsilico.io.readers.wells import PLATE_COLUMNS, grid_name
from finsilico.tables import writing


@dataclass(frozen=True)
class Strain:
    """Rates of starting to swim, per second: steady in each light, and added by each switch and then fading."""

    light_rate: float = 0.03
    dark_rate: float = 0.04
    startle: float = 0.6
    dark_response: float = 0.35
    dark_fading: float = 300.0  # s


STRAINS = {
    "sim-A": Strain(),
    "sim-B": Strain(startle=1.6, dark_response=0.2, dark_fading=450.0),
    "sim-C": Strain(light_rate=0.05, startle=0.3, dark_fading=180.0),
}
STARTLE_FADING = 2.0  # s
BETWEEN_LARVAE = 0.35  # SD of the logarithm of each of a strain's numbers
BETWEEN_PLATES = 0.3  # SD of the logarithm of a plate's gain
STOPPING = 0.55  # the chance in each second that a bout ends


def simulate_plate(
    larvae: Sequence[Strain], settings: LarvalSettings, seconds: int, random: np.random.Generator
) -> Activity:
    """Simulate the seconds active in each 1 s bin. Larvae rest and swim at random, and it starts dark."""
    light_rate, dark_rate, startle, dark_response, dark_fading = (
        np.array([list(vars(strain).values()) for strain in larvae])
        * random.lognormal(0, BETWEEN_LARVAE, (len(larvae), 5))
    ).T
    switches = np.array(sorted([-np.inf, *settings.lights_on, *settings.lights_off]))
    latest = switches[np.searchsorted(switches, np.arange(seconds), side="right") - 1, None]
    since = np.arange(seconds)[:, None] - latest
    rate = np.where(
        np.isin(latest, settings.lights_on),
        light_rate + startle * np.exp(-since / STARTLE_FADING),
        dark_rate + dark_response * np.exp(-since / dark_fading),
    )
    starting, draws = -np.expm1(-rate), random.random(rate.shape)
    swimming = np.zeros(rate.shape, bool)
    for second in range(1, seconds):
        swimming[second] = draws[second] < np.where(swimming[second - 1], 1 - STOPPING, starting[second])
    vigour = 0.2 * random.lognormal(0, BETWEEN_PLATES) * random.lognormal(0, BETWEEN_LARVAE, len(larvae))
    values = np.where(swimming, np.clip(vigour * random.gamma(4, 1 / 4, rate.shape), 0.01, 1), 0).round(2)
    columns = next(columns for size, columns in PLATE_COLUMNS.items() if size >= len(larvae))
    names = tuple(grid_name(*divmod(well, columns)) for well in range(len(larvae)))
    return Activity(names, values.T, 0.0, 1.0, "s")


def write_plate(activity: Activity, labels: Sequence[str], file: Path, plate_map: Path) -> None:
    """Write the two files that a user would bring: a wide activity table, and a list of each well's strain."""
    table = pd.DataFrame(activity.values.T, pd.Index(activity.time, name="time"), list(activity.fish))
    with writing(file) as partial:
        table.to_csv(partial)
    with writing(plate_map) as partial:
        pd.DataFrame({"well": activity.fish, "strain": labels}).to_csv(partial, index=False)


def write_example(
    file: Path, plate_map: Path, wells: int, settings: LarvalSettings, random: np.random.Generator
) -> None:
    """Write a plate of the three strains in random wells, with one well empty and three larvae unlabelled."""
    labels = list(random.permutation(np.resize(list(STRAINS), wells)))
    seconds = int(max(settings.lights_on + settings.lights_off) + max(settings.windows))
    activity = simulate_plate([STRAINS[label] for label in labels], settings, seconds, random)
    activity.values[-1] = 0.0
    write_plate(activity, [*labels[:-4], "", "", "", "empty"], file, plate_map)
