"""Finds the vector whose twins are most like the recording, and how sure it is.

SciPy's trust-region least squares does the search. The residuals are means over simulated trials with common random
numbers, and their slopes come from a regression over trials scattered about the current vector, since the chaos of
single trials defeats finite differences.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from finsilico.fitting.refined.space import Space
from finsilico.fitting.refined.target import Target
from finsilico.models.lanes import WIDTH
from finsilico.models.simulate import Trial, summarise

CHANCE = 0.04  # the share of the covariance between trials that is added to the tolerance's square
TOLERANCE = 0.005  # the gap in one distribution that costs as much as moving a parameter by its prior's spread
OUTLYING = 0.03  # a distribution with a wider gap counts in proportion to that gap, not to its square
PROBE = 40.0  # the rise in cost that the scatter aims for in each direction
WIDEST_PROBE = 0.7  # prior spreads


class Round(NamedTuple):
    """Trials per evaluation of the residuals and of their slopes, and the most evaluations of the residuals."""

    residuals: int
    slopes: int
    evaluations: int


ROUNDS = (Round(32, 256, 8), Round(96, 512, 6), Round(256, 1024, 4), Round(512, 2048, 3))
USUAL_WORK = 1500.0  # fish-seconds in the trial for which the rounds are sized


class Search:
    """One fit's search. It keeps the weights of the residuals and the scatter of the trials from round to round."""

    def __init__(self, target: Target, space: Space, rng: np.random.Generator, effort: float) -> None:
        self.target, self.space, self.rng = target, space, rng
        self.trial = Trial(target.sampled.scene, target.sampled.duration)
        # A longer trial is less noisy, and needs fewer copies.
        self.effort = effort * min(USUAL_WORK / (len(self.trial.scene.fish) * self.trial.duration), 2.0)
        self.emphasis = np.ones(target.shares.size) / TOLERANCE
        self.chance = np.zeros((0, target.shares.size))
        self.scatter = 0.25 * np.eye(len(space))

    def _keys(self, count: float) -> np.ndarray:
        return self.rng.bit_generator.random_raw(WIDTH * int(np.ceil(count / WIDTH)))

    def _gaps(self, vectors: np.ndarray, keys: np.ndarray) -> np.ndarray:
        counts = summarise(self.trial, self.space.fish(vectors), keys, self.target.counts)
        return self.target.residuals(np.concatenate(counts))

    def _weighted(self, gaps: np.ndarray) -> np.ndarray:
        gaps = gaps * self.emphasis
        return gaps - gaps @ self.chance.T @ self.chance

    def _reweigh(self, vector: np.ndarray, trials: int, robust: bool) -> None:
        """Discount what the model cannot match, and what differs by chance between trials."""
        gaps = self._gaps(vector[None], self._keys(max(trials * self.effort, 64)))
        sizes = self.target.gap_sizes(gaps)
        if robust:
            self.emphasis = np.repeat((1 + (sizes / OUTLYING) ** 2) ** -0.25 / TOLERANCE, self.target.shares.shape[1])
        _, spreads, directions = np.linalg.svd((gaps - gaps.mean(axis=0)) * self.emphasis, full_matrices=False)
        kept = 1 / np.sqrt(1 + CHANCE * spreads**2 / len(gaps))
        self.chance = np.sqrt(1 - kept)[:, None] * directions

    def _slopes(self, vector: np.ndarray, trials: int) -> np.ndarray:
        """Estimate the slopes [residual, coordinate] from pairs of trials on opposite sides of `vector`."""
        keys = self._keys(max(trials * self.effort / 2, 2 * len(vector)))
        offsets = self.rng.standard_normal((len(keys), len(vector))) @ self.scatter
        ahead, behind = np.split(self._gaps(vector + np.vstack([offsets, -offsets]), np.tile(keys, 2)), 2)
        slopes = self._weighted(np.linalg.solve(offsets.T @ offsets, offsets.T @ (ahead - behind) / 2)).T
        stiffness, directions = np.linalg.eigh(slopes.T @ slopes)
        self.scatter = (directions * np.sqrt(PROBE / (stiffness + PROBE / WIDEST_PROBE**2))).T
        return slopes

    def _improve(self, start: np.ndarray, plan: Round) -> np.ndarray:
        keys = self._keys(plan.residuals * self.effort)

        def residuals(move: np.ndarray) -> np.ndarray:
            return np.append(self._weighted(self._gaps((start + move)[None], keys).mean(axis=0)), start + move)

        def slopes(move: np.ndarray) -> np.ndarray:
            return np.vstack([self._slopes(start + move, plan.slopes), np.eye(len(start))])

        return start + least_squares(residuals, 0 * start, slopes, x_scale=2.0, max_nfev=plan.evaluations).x

    def run(self, start: np.ndarray) -> np.ndarray:
        """Search from `start` through all `ROUNDS`, and return the best vector."""
        vector = start
        for number, plan in enumerate(ROUNDS):
            self._reweigh(vector, plan.residuals, robust=number > 0)
            vector = self._improve(vector, plan)
        return vector

    def covariance(self, vector: np.ndarray) -> np.ndarray:
        """Estimate the covariance about the truth, from the chance in one recording and the pull of the prior.

        Products of slopes take their two factors from separate trials, or the slopes' own noise would pass for
        information.
        """
        plan = ROUNDS[-1]
        first, second = self._slopes(vector, plan.slopes), self._slopes(vector, plan.slopes)
        trials = self._weighted(
            self._gaps(vector[None], self._keys(max(plan.slopes * self.effort / 2, 4 * len(vector))))
        )
        trials -= trials.mean(axis=0)
        identity = np.eye(len(vector))
        inverse = np.linalg.inv(_positive(first.T @ second) + identity)
        chance = _positive((trials @ first).T @ (trials @ second) / len(trials))
        return inverse @ (chance + identity) @ inverse


def _positive(matrix: np.ndarray) -> np.ndarray:
    """Return the nearest symmetric matrix with no negative eigenvalue."""
    values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
    return (vectors * np.maximum(values, 0)) @ vectors.T
