import numpy as np
import pytest
import pywt

from finsilico.fitting.wavelet import WAVELET, filtered, smoothed, weights


@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_at_a_power_of_two_the_filter_is_the_stationary_wavelet_transform_without_its_detail(level):
    signal = np.random.default_rng(1).normal(size=1024)
    coarse, *details = pywt.swt(signal, WAVELET, level, trim_approx=True)
    expected = pywt.iswt([coarse, *(0 * detail for detail in details)], WAVELET)
    np.testing.assert_allclose(smoothed(signal[:, None], weights(2**level))[150:-150, 0], expected[150:-150], atol=1e-9)


@pytest.mark.parametrize("fps", [15, 25, 29.97, 60, 240])
@pytest.mark.parametrize(("period", "gain"), [(2.0, 1.0), (0.4, 0.5), (0.16, 0.0)])
def test_what_passes_depends_on_seconds_and_not_on_frames(fps, period, gain):
    wobble = np.sin(2 * np.pi * np.arange(round(40 * fps)) / fps / period)
    inner = filtered(wobble[:, None], fps, 0.2, 0.025)[400:1200]
    assert inner.std() * np.sqrt(2) == pytest.approx(gain, abs=0.015)


def test_a_straight_line_is_kept_to_its_very_ends_however_short():
    line = np.arange(6)[:, None] * [1.0, -2.0]
    np.testing.assert_allclose(filtered(line, 40, 0.2, 0.025), line, atol=1e-9)


def test_a_gap_between_two_samples_still_breaks_the_path():
    line = np.arange(240.0)[:, None]
    line[123] = np.nan
    assert np.flatnonzero(np.isnan(filtered(line, 240, 0.2, 0.025))).tolist() == [20]
