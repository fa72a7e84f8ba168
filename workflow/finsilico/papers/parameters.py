"""Statistics of the published parameters (Tuqan and Porfiri 2021, section 4.1). The trial is the unit."""

from typing import NamedTuple

import pandas as pd

from finsilico.core.design import Design
from finsilico.core.tracks import Scene
from finsilico.fitting.catalogue import Catalogue
from finsilico.models.parameters import GAINS, PARAMETERS
from finsilico.report.text.findings import worded
from finsilico.report.text.statistics import STATISTICS
from finsilico.stats.anova import Pairs, Terms, anova, tukey
from finsilico.tables import Table, typed_table

OWN = ("ok", "at a bound", "fixed")
KEYS = ["parameter", "subjects"]
CELL = ["level", "environment"]
ENVIRONMENTS = ("single", "group")
EVERY = "all"  # the one level of a study without factors, and the gains of a study whose tanks are never mixed
VALUE_COLUMNS = {**dict.fromkeys([*KEYS, "recording", *CELL], "str"), "value": "float", "fish": "int64"}


class ParameterStatistics(NamedTuple):
    trials: pd.DataFrame
    summary: pd.DataFrame
    anova: pd.DataFrame
    tukey: pd.DataFrame


def _subjects(scene: Scene, fish: str, parameter: str, any_mixed: bool) -> str:
    """For a gain, who responds to whom, as TU, UT, UU or TT. Otherwise `focal`, or `untreated` in a mixed tank."""
    treated = fish in scene.treated
    if parameter not in GAINS:
        return "untreated" if scene.is_mixed and not treated else "focal"
    return ("T" if treated else "U") + ("T" if parameter.endswith("_to_treated") else "U") if any_mixed else EVERY


def trial_values(estimates: pd.DataFrame, catalogue: Catalogue, exclusions: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The mean of each trial's published `estimates`; borrowed and unidentified ones do not count."""
    own = estimates[estimates["status"].isin(OWN) & (estimates["parameter"] != "turn_spread")]
    kept = own.merge(exclusions.loc[~exclusions["excluded"], ["recording", "fish"]])
    any_mixed, rows = any(entry.scene.is_mixed for entry in catalogue.recordings.values()), []
    for recording, fish, parameter, value in kept[["recording", "fish", "parameter", "estimate"]].to_numpy():
        scene = catalogue.recordings[recording].scene
        level = design.trials[recording][design.factor] if design.factor else EVERY
        subjects, environment = _subjects(scene, fish, parameter, any_mixed), ENVIRONMENTS[len(scene.fish) > 1]
        rows.append((parameter.removesuffix("_to_treated"), subjects, recording, level, environment, value, 1))
    trials = typed_table(rows, VALUE_COLUMNS).groupby([*KEYS, "recording", *CELL], as_index=False, sort=False)
    values = trials.agg(value=("value", "mean"), fish=("fish", "sum")).sort_values("subjects", kind="stable")
    return values.sort_values("parameter", key=lambda names: names.map(list(PARAMETERS).index), kind="stable")


def _summary(values: pd.DataFrame) -> pd.DataFrame:
    """Over all trials, as in Table 2 of Mwaffo et al. 2017."""
    summary = values.groupby(KEYS, as_index=False, sort=False).agg(
        mean=("value", "mean"), sd=("value", "std"), trials=("value", "size"), fish=("fish", "sum")
    )
    declared = [PARAMETERS[name] for name in summary["parameter"]]
    return summary.assign(**{key: [getattr(one, key) for one in declared] for key in ("symbol", "unit", "meaning")})


def _anova(values: pd.DataFrame, design: Design, factors: list[str]) -> pd.DataFrame:
    names = {"level": design.factor or "", "environment": "environment"}
    if design.factor in ("value", "environment") or "environment" in design.blocks:
        names = {"level": f"{design.factor} (sheet)", "environment": "single or group"}
    blocks = {block: [design.trials[name][block] for name in values["recording"]] for block in design.blocks}
    table = values[["value", *factors]].rename(columns=names).assign(**blocks)
    return anova(table, [names[factor] for factor in factors], design.blocks)


def cell_name(level: str, environment: str) -> str:
    return f"{level}, {environment}"


def _tukey(values: pd.DataFrame, levels: tuple[str, ...], factors: list[str], alpha: float) -> pd.DataFrame:
    if "environment" not in factors:
        return tukey(values, "level", levels, alpha)
    cells = values.assign(cell=list(map(cell_name, values["level"], values["environment"])))
    return tukey(cells, "cell", [cell_name(level, place) for place in ENVIRONMENTS for level in levels], alpha)


def levels_of(design: Design) -> tuple[str, ...]:
    return design.levels[design.factor] if design.factor else (EVERY,)


def parameter_statistics(values: pd.DataFrame, design: Design, alpha: float = 0.05) -> ParameterStatistics:
    """By the main factor and, if there are both single fish and groups, by that too. Gains exist in groups alone."""
    tests, pairs = [], []
    tested = values[(values["subjects"] != "untreated") & (values["level"] != "")]
    for (parameter, subjects), trials in tested.groupby(KEYS, sort=False):
        factors = ["level"] * bool(design.factor) + ["environment"] * (trials["environment"].nunique() > 1)
        if factors:
            tests.append(_anova(trials, design, factors).assign(parameter=parameter, subjects=subjects))
            pairs.append(_tukey(trials, levels_of(design), factors, alpha).assign(parameter=parameter, subjects=subjects))

    def stacked(tables: list[pd.DataFrame], kind: type[Table]) -> pd.DataFrame:
        return worded(
            pd.concat([typed_table([], dict.fromkeys(KEYS, "str")).join(kind.of()), *tables], ignore_index=True),
            STATISTICS,
        )

    return ParameterStatistics(values, _summary(values), stacked(tests, Terms), stacked(pairs, Pairs))
