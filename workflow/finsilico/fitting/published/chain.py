"""The freezing chain, by counting its transitions (Tuqan and Porfiri 2021 eq 10)."""

import numpy as np
from scipy.special import betaincinv

from finsilico.fitting.published.maximum import CONFIDENCE
from finsilico.models.estimates import Estimate


def _leaving(fish: str, name: str, windows: np.ndarray, state: int, unseen: float) -> Estimate:
    """The chance of leaving a state, with Jeffreys' interval. No transition is counted across an unknown window."""
    following = windows[1:][windows[:-1] == state]
    stays, leaves = int((following == state).sum()), int((following == 1 - state).sum())
    if not stays + leaves:
        return Estimate(fish, name, unseen, status="too little data")
    low, high = betaincinv(leaves + 0.5, stays + 0.5, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    chance = leaves / (stays + leaves)
    return Estimate(
        fish, name, chance, low if leaves else 0, high if stays else 1, "ok" if 0 < chance < 1 else "at a bound"
    )


def freezing_chain(fish: str, windows: np.ndarray) -> list[Estimate]:
    """`windows` is 1 where frozen and 0 where swimming. A state that was never seen is left at once."""
    return [
        _leaving(fish, "freeze_probability", windows, 0, unseen=float((windows == 1).any())),
        _leaving(fish, "resume_probability", windows, 1, unseen=1.0),
    ]
