"""The Daubechies wavelet filter, with its scale in seconds."""

from functools import cache

import numpy as np
import pywt
from scipy.interpolate import CubicSpline

from finsilico.core.arenas import finite

WAVELET = "db4"
LEVEL = 8  # the scaling function is tabulated at 2^LEVEL points per unit


@cache
def _autocorrelation() -> tuple[np.ndarray, np.ndarray]:
    scaling, _, _ = pywt.Wavelet(WAVELET).wavefun(level=LEVEL)
    values = np.correlate(scaling, scaling, "full")
    return (np.arange(len(values)) - len(scaling) + 1) / 2**LEVEL, values


def weights(scale: float) -> np.ndarray:
    """Build the filter that drops all wavelet detail finer than `scale` frames.

    Doing so in the stationary wavelet transform is a convolution with the autocorrelation of the scaling function.
    Written that way, the scale need not be a power of two, so it can be the same time at any frame rate.
    """
    if scale <= 1:
        return np.ones(1)
    lags, values = _autocorrelation()
    reach = int(lags[-1] * scale)
    taps = np.interp(np.arange(-reach, reach + 1) / scale, lags, values)
    return taps / taps.sum()


def smoothed(path: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """Filter an unbroken path [frame, axis], continued past both ends so that its velocity there is kept."""
    padded = np.pad(path, ((len(taps) // 2,) * 2, (0, 0)), mode="reflect", reflect_type="odd")
    return np.column_stack([np.convolve(values, taps, "valid") for values in padded.T])


def filtered(path: np.ndarray, fps: float, smoothing: float, step: float) -> np.ndarray:
    """Filter a path [frame, axis], each run of seen frames alone, and read it off every `step` seconds."""
    at = np.round(np.arange(int((len(path) - 1) / (step * fps) + 1e-6) + 1) * step * fps, 6)
    result, taps = np.full((len(at), path.shape[1]), np.nan), weights(smoothing * fps)
    seen = finite(path)
    for start, stop in np.flatnonzero(np.diff(seen, prepend=False, append=False)).reshape(-1, 2):
        if stop - start < 3:
            continue
        first, last = np.searchsorted(at, start), np.searchsorted(at, stop - 1, side="right")
        spline = CubicSpline(np.arange(start, stop), smoothed(path[start:stop].astype(float), taps))
        result[first:last] = spline(at[first:last])
        if first:
            result[first - 1] = np.nan  # a gap shorter than a step still breaks the path
    return result
