"""Sample entropy (Richman and Moorman 2000), with the settings of Gao et al. 2016, section S1.1."""

import numpy as np

from finsilico.core.compiled import compiled

TEMPLATE = 2  # m
TOLERANCE = 0.2  # r, in standard deviations of the series


def sample_entropy(series: np.ndarray) -> float:
    """Compute -log(A / B) of eq 2, from every pair of templates that holds no missing bin.

    A flat series is perfectly regular and gives 0. Where no pair matches, the formula is infinite or undefined; the
    result is then the largest value that this many templates can give, log(pairs). Without a pair it is NaN.
    """
    if len(series) <= TEMPLATE:
        return np.nan
    templates = np.lib.stride_tricks.sliding_window_view(np.asarray(series, float), TEMPLATE + 1)
    templates = templates[~np.isnan(templates).any(axis=1)]
    pairs = len(templates) * (len(templates) - 1) / 2
    if pairs == 0:
        return np.nan
    if np.nanmin(series) == np.nanmax(series):
        return 0.0
    first, second, third = (np.array(column) for column in templates.T)
    longer, shorter = _count_matches(first, second, third, TOLERANCE * float(np.nanstd(series)))
    return float(np.log(shorter / longer) if longer else np.log(pairs))


@compiled
def _count_matches(first: np.ndarray, second: np.ndarray, third: np.ndarray, radius: float) -> tuple[int, int]:
    """Count A and B of eq 1: the pairs closer than `radius` in all three values, and in the first two."""
    longer = shorter = 0
    for i in range(len(first)):
        for j in range(i):  # free of branches, so that it is vectorised
            close = (abs(first[i] - first[j]) < radius) & (abs(second[i] - second[j]) < radius)
            shorter += close
            longer += close & (abs(third[i] - third[j]) < radius)
    return longer, shorter
