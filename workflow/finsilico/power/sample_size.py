"""From the power of a design to its answer: power curves, the tanks needed and the smallest detectable effect."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.power import TTestIndPower

from finsilico.config.scenario import PowerSettings
from finsilico.core.design import FEWEST
from finsilico.power.resampling import Rejections, arm_sizes

LARGEST_EFFECT, HALVINGS = 16.0, 8  # the smallest detectable effect is sought below this many SDs, to about 1%
LARGEST_TEXTBOOK = 100_000
SIGNED = ("relative_polarization",)


@dataclass(frozen=True)
class Contrast:
    """One arm against the control. Effects are signed and in SDs; `mean` and the SDs are in the measure's unit.

    `plug_in` takes the pilot at its word. `assured` is the effect that the true one reaches with the stated assurance.
    `textbook` is the effect over the SD of the pilot alone.
    """

    name: str
    change: str
    plug_in: float
    assured: float
    textbook: float
    mean: float
    sd: float
    assured_sd: float


@dataclass(frozen=True)
class PowerAnalysis:
    """`allocations` and `group_sizes` are by arm, the control first. `kept` is the share of tanks that give a value."""

    measure: str
    unit: str
    test: str
    contrasts: Sequence[Contrast]
    rejections: Rejections
    allocations: Sequence[float]
    group_sizes: Sequence[int]
    kept: float
    settings: PowerSettings

    def effects(self, *, assured: bool) -> list[float]:
        return [contrast.assured if assured else contrast.plug_in for contrast in self.contrasts]

    def tanks(self, tanks_per_arm: int, kept: float = 1.0) -> np.ndarray:
        return np.ceil(np.array(arm_sizes(tanks_per_arm, self.allocations)) / kept - 1e-9).astype(int)


def least_size(reaches: Callable[[int], bool], largest: int) -> int | None:
    """The fewest tanks per arm that reach a target; None if `largest` do not."""
    return FEWEST + bisect_left(range(FEWEST, largest), True, key=reaches) if reaches(largest) else None


def sizes_needed(question: PowerAnalysis, *, assured: bool) -> list[int | None]:
    """For each contrast, the tanks per arm that give the target power."""
    effects, settings = question.effects(assured=assured), question.settings
    enough = cache(lambda size: question.rejections(size, effects).mean(axis=0) >= settings.power)

    def needed(contrast: int) -> int | None:
        return least_size(lambda size: enough(size)[contrast], max(settings.sizes))

    return [needed(contrast) if effect else None for contrast, effect in enumerate(effects)]


def textbook_size(effect: float, alpha: float, power: float, ratio: float = 1.0) -> int | None:
    """The control's size for a two-sample t test of an `effect` in SDs; the other arm is `ratio` times as large."""

    def reaches(size: int) -> bool:
        return not TTestIndPower().power(abs(effect), size, alpha, ratio) < power  # far above the target it gives NaN

    return least_size(reaches, LARGEST_TEXTBOOK) if np.isfinite(effect) else None


def _heading(question: PowerAnalysis, contrast: Contrast) -> dict[str, object]:
    named = {"contrast": contrast.name, "measure": question.measure, "effect": contrast.plug_in * contrast.sd}
    return named | {"unit": question.unit, "change": contrast.change, "test": question.test}


def power_curves(question: PowerAnalysis) -> pd.DataFrame:
    """`power` takes the pilot at its word, and `low` and `high` bound its resampling error (95%)."""
    rows, is_null = [], not any(question.effects(assured=False))
    for size in sorted(set(question.settings.sizes)):
        found = question.rejections(size, question.effects(assured=False))
        assured = found if is_null else question.rejections(size, question.effects(assured=True))
        curves = [(_heading(question, one), found[:, at], assured[:, at]) for at, one in enumerate(question.contrasts)]
        if len(curves) > 1 and is_null:
            curves.append((curves[0][0] | {"contrast": "any arm"}, found.max(axis=1), assured.max(axis=1)))
        for heading, hits, assured_hits in curves:
            low, high = stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
            design = {"tanks_per_arm": size, "animals": int(question.tanks(size) @ question.group_sizes)}
            power = {"power": hits.mean(), "low": low, "high": high, "assured_power": assured_hits.mean()}
            rows.append(
                heading | design | power | {"alpha": question.settings.alpha, "target": question.settings.power}
            )
    return pd.DataFrame(rows)


def sample_sizes(question: PowerAnalysis) -> pd.DataFrame:
    """One row per contrast. A size is null where it is more than `largest`. The row that `decides` needs the most."""
    settings, rows = question.settings, []
    needs = zip(question.contrasts, *(sizes_needed(question, assured=flag) for flag in (True, False)), strict=True)
    for (contrast, needed, plug_in), allocation in zip(needs, question.allocations[1:], strict=True):
        each, control = settings.alpha / len(question.contrasts), question.allocations[0]  # Bonferroni's correction
        textbook = textbook_size(contrast.textbook, each, settings.power, allocation / control)
        row = {
            "tanks_per_arm": needed,
            "plug_in": plug_in,
            "textbook": textbook and int(np.ceil(textbook / control)),
            "tanks": needed and question.tanks(needed).sum(),
            "animals": needed and question.tanks(needed) @ question.group_sizes,
            "tanks_with_exclusions": needed and question.tanks(needed, question.kept).sum(),
            "animals_with_exclusions": needed and question.tanks(needed, question.kept) @ question.group_sizes,
        }
        by_arm = {"tanks_by_arm": " + ".join(map(str, question.tanks(needed))) if needed else ""}
        basis = by_arm | {"control_mean": contrast.mean, "sd": contrast.sd, "assured_sd": contrast.assured_sd}
        rows.append(_heading(question, contrast) | row | basis)
    table = pd.DataFrame(rows).astype(dict.fromkeys(row, "Int64"))
    need = table["tanks_per_arm"].astype(float).fillna(np.inf).where(table["effect"] != 0, -1)
    return table.assign(
        decides=table.index == need.idxmax(),
        largest=max(settings.sizes),
        exclusions=1 - question.kept,
        target=settings.power,
        assurance=settings.assurance,
        alpha=settings.alpha,
    )


def _least_effects(question: PowerAnalysis, size: int) -> np.ndarray:
    """By bisection on a log scale, for all contrasts at once, each in the direction of its own effect."""
    signs = np.sign(question.effects(assured=False))

    def enough(effects: np.ndarray) -> np.ndarray:
        return question.rejections(size, (signs * effects).tolist()).mean(axis=0) >= question.settings.power

    low, high = np.full(len(signs), LARGEST_EFFECT / 256), np.full(len(signs), LARGEST_EFFECT)
    reached = enough(high)
    for _ in range(HALVINGS):
        middle = np.sqrt(low * high)
        found = enough(middle)
        low, high, reached = np.where(found, low, middle), np.where(found, middle, high), reached | found
    return np.where(reached, signs * high, np.nan)


def detectable_effects(question: PowerAnalysis) -> pd.DataFrame:
    """The smallest difference of means that each size finds with the target power: with assurance, and plug-in."""
    rows = []
    for size in sorted(set(question.settings.sizes)) if any(question.effects(assured=False)) else ():
        for contrast, effect in zip(question.contrasts, _least_effects(question, size), strict=True):
            assured, plug_in = effect * contrast.assured_sd, effect * contrast.sd
            percent = 100 * assured / contrast.mean if contrast.mean > 0 else np.nan
            if percent < -100 and question.measure not in SIGNED:  # no measure can fall by more than all of it
                assured = percent = np.nan
            rows.append((contrast.name, question.measure, question.unit, size, assured, percent, plug_in))
    columns = ["contrast", "measure", "unit", "tanks_per_arm", "detectable", "percent", "plug_in"]
    return pd.DataFrame(rows, columns=columns)
