"""Which of the pilot's recordings stand for an arm's condition."""

from collections.abc import Mapping
from dataclasses import dataclass

from finsilico.config.levels import find_factor, weighted_levels
from finsilico.errors import InputError
from finsilico.virtual.population import Population

Cell = tuple[str, ...]  # the names of the recordings that share a condition

ENOUGH = 6  # recordings from which a condition's own variation is used, rather than that within all conditions


@dataclass(frozen=True)
class Condition:
    """Its mean is that of the `cells` with these `weights`: one cell, or the two doses around an untested one.
    Its SD is pooled over the `peers`, which are those cells or, if they hold few recordings, all."""

    label: str
    cells: tuple[Cell, ...]
    weights: tuple[float, ...]
    peers: tuple[Cell, ...]

    @property
    def is_interpolated(self) -> bool:
        """Say whether the condition lies between two recorded doses."""
        return len(self.cells) > 1


def factor_of(population: Population, typed: str) -> str:
    """Find the population's factor that an experiment names."""
    return find_factor(typed, (name for member in population.members.values() for name in member.factors))


def levels_of(population: Population, factor: str) -> list[str]:
    """List the levels that have a usable recording, the control first."""
    present = dict.fromkeys(member.factors.get(factor, "") for member in population.members.values())
    return [level for level in population.design.levels.get(factor, present) if level and level in present]


def condition_of(population: Population, asked: Mapping[str, str]) -> Condition:
    """Find the recordings of the `asked` levels. The main factor is at its control unless one is asked."""
    main = population.design.factor
    control = {main: levels[0]} if main and (levels := levels_of(population, main)) else {}
    wanted = control | {factor_of(population, factor): level for factor, level in asked.items()}
    label = ", ".join(f"{factor} {level}" for factor, level in wanted.items()) or "all recordings"
    keys: dict[tuple[str, ...], float] = {(): 1.0}
    for factor, typed in wanted.items():
        shares = weighted_levels(factor, typed, levels_of(population, factor))
        keys = {(*key, level): weight * share for key, weight in keys.items() for level, share in shares.items()}
    cells: dict[tuple[str, ...], Cell] = {}
    for name, member in population.members.items():
        key = tuple(member.factors.get(factor, "") for factor in wanted)
        cells[key] = (*cells.get(key, ()), name)
    for key in keys:
        if all(population.members[name].fish is None for name in cells.get(key, ())):
            raise InputError(f"The pilot has no recording of {label} with a complete {population.method} fit.")
    own = tuple(cells[key] for key in keys)
    peers = own if sum(map(len, own)) >= ENOUGH else tuple(cells.values())
    return Condition(label, own, tuple(keys.values()), peers)
