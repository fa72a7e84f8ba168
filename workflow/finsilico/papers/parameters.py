"""Statistics of the published parameters (Tuqan and Porfiri 2021, section 4.1), by the study's design."""

from collections.abc import Mapping
from dataclasses import dataclass

from finsilico.core.design import TRIAL, UNIT, Design
from finsilico.core.fit import Estimates
from finsilico.core.tracks import Scene
from finsilico.fitting.published.exclusions import Exclusions
from finsilico.models.parameters import GAINS, PARAMETERS
from finsilico.stats.anova import Pairs, Terms, anova, tukey
from finsilico.stats.units import Observations
from finsilico.tables import Table, Tables

OWN = ("ok", "at a bound", "fixed")
KEYS = ["parameter", "subjects"]
CELL = ["level", "environment"]
ENVIRONMENTS = ("single", "group")
EVERY = "all"  # the one level of a study without factors, and the gains of a study whose tanks are never mixed


class _OfParameter(Table):
    parameter: str
    subjects: str


class ParameterTrials(_OfParameter):
    """Each parameter's mean `value` in each trial, over so many `fish`."""

    recording: str
    level: str
    environment: str
    value: float
    fish: int


class ParameterMeans(_OfParameter):
    """Each parameter over all trials, as in Table 2 of Mwaffo et al. 2017."""

    mean: float
    sd: float
    trials: int
    fish: int


class ParameterTerms(Terms, _OfParameter):
    """The analysis of variance of each parameter."""


class ParameterPairs(Pairs, _OfParameter):
    """Tukey's test of each parameter."""


@dataclass(frozen=True)
class ParameterStatistics(Tables):
    """The published parameters of a study, summed up and compared."""

    exclusions: Exclusions
    trials: ParameterTrials
    summary: ParameterMeans
    anova: ParameterTerms
    tukey: ParameterPairs


def _subjects(scene: Scene, fish: str, parameter: str, any_mixed: bool) -> str:
    """Label a gain by who responds to whom: TU, UT, UU or TT. Others are `focal`, or `untreated` in a mixed tank."""
    treated = fish in scene.treated
    if parameter not in GAINS:
        return "untreated" if scene.is_mixed and not treated else "focal"
    return ("T" if treated else "U") + ("T" if parameter.endswith("_to_treated") else "U") if any_mixed else EVERY


def trial_values(
    estimates: Estimates, scenes: Mapping[str, Scene], exclusions: Exclusions, design: Design
) -> ParameterTrials:
    """Average each trial's published `estimates`; borrowed and unidentified ones do not count."""
    own = estimates[estimates["status"].isin(OWN) & (estimates["parameter"] != "turn_spread")]
    kept = own.merge(exclusions.loc[~exclusions["excluded"], ["recording", "fish"]])
    any_mixed, rows = any(scene.is_mixed for scene in scenes.values()), []
    for recording, fish, parameter, value in kept[["recording", "fish", "parameter", "estimate"]].to_numpy():
        scene = scenes[recording]
        level = design.trials[recording][design.factor] if design.factor else EVERY
        subjects, environment = _subjects(scene, fish, parameter, any_mixed), ENVIRONMENTS[len(scene.fish) > 1]
        rows.append((parameter.removesuffix("_to_treated"), subjects, recording, level, environment, value, 1))
    trials = ParameterTrials.of(rows).groupby([*KEYS, "recording", *CELL], as_index=False, sort=False)
    values = trials.agg(value=("value", "mean"), fish=("fish", "sum")).sort_values("subjects", kind="stable")
    return values.sort_values("parameter", key=lambda names: names.map(list(PARAMETERS).index), kind="stable")


def _anova(values: Observations, design: Design, factors: list[str]) -> Terms:
    names, blocks = {"level": design.factor or "", "environment": "environment"}, design.crossed_blocks
    if design.factor in ("value", "environment") or "environment" in blocks:
        names = {"level": f"{design.factor} (sheet)", "environment": "single or group"}
    cells = {block: [design.trials[name][block] for name in values["recording"]] for block in blocks}
    table = values[["value", UNIT, *factors]].rename(columns=names).assign(**cells)
    return anova(table, [names[factor] for factor in factors], blocks)


def cell_name(level: str, environment: str) -> str:
    """Name the single fish, or the groups, of one level."""
    return f"{level}, {environment}"


def _tukey(values: Observations, levels: tuple[str, ...], factors: list[str], alpha: float) -> Pairs:
    if "environment" not in factors:
        return tukey(values, "level", levels, alpha)
    cells = values.assign(cell=list(map(cell_name, values["level"], values["environment"])))
    return tukey(cells, "cell", [cell_name(level, place) for place in ENVIRONMENTS for level in levels], alpha)


def levels_of(design: Design) -> tuple[str, ...]:
    """Return the main factor's levels, or `EVERY` if there is none."""
    return design.levels[design.factor] if design.factor else (EVERY,)


def parameter_statistics(
    values: ParameterTrials, exclusions: Exclusions, design: Design, alpha: float = 0.05
) -> ParameterStatistics:
    """Test by the main factor and, if there are both single fish and groups, by that too."""
    tests, pairs, units = [], [], design.table().set_index(TRIAL)[UNIT]
    tested = values[values["subjects"] != "untreated"].join(units, on="recording", how="inner")
    for (parameter, subjects), trials in tested.groupby(KEYS, sort=False):
        if factors := ["level"] * bool(design.factor) + ["environment"] * (trials["environment"].nunique() > 1):
            keys = {"parameter": parameter, "subjects": subjects}
            tests.append(_anova(trials, design, factors).assign(**keys))
            pairs.append(_tukey(trials, levels_of(design), factors, alpha).assign(**keys))
    summary = values.groupby(KEYS, as_index=False, sort=False).agg(
        mean=("value", "mean"), sd=("value", "std"), trials=("value", "size"), fish=("fish", "sum")
    )
    return ParameterStatistics(
        exclusions, values, ParameterMeans.of(summary), ParameterTerms.joined(tests), ParameterPairs.joined(pairs)
    )
