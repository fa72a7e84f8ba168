import numpy as np
import pytest

from finsilico.core.compiled import compiled
from finsilico.models.arithmetic import anywhere, exp, log, sin_cos
from finsilico.models.lanes import WIDTH, load, store


@compiled
def elementary(x, out):
    for row in range(len(x)):
        sin, cos = sin_cos(load(x, row))
        for column, value in enumerate((exp(load(x, row)), log(load(x, row)), sin, cos)):
            store(out, (column, row), value)


@pytest.mark.parametrize(
    ("column", "exact", "x", "tolerance"),
    [
        (0, np.exp, np.linspace(-30, 30, 3200), {"rtol": 1e-5}),
        (1, np.log, np.geomspace(1e-20, 1e20, 3200), {"atol": 1e-5}),
        (2, np.sin, np.linspace(-np.pi, np.pi, 3200), {"atol": 2e-5}),
        (3, np.cos, np.linspace(-np.pi, np.pi, 3200), {"atol": 2e-5}),
    ],
)
def test_polynomials_agree_with_numpy(column, exact, x, tolerance):
    x, out = x.astype(np.float32).reshape(-1, WIDTH), np.empty((4, 100, WIDTH), np.float32)
    elementary(x, out)
    np.testing.assert_allclose(out[column], exact(x.astype(float)), **tolerance)


@compiled
def any_positive(x):
    return anywhere(load(x, 0) > 0)


def test_a_condition_in_any_one_tank_is_noticed():
    assert all(any_positive(row[None]) for row in np.eye(WIDTH, dtype=np.float32))
    assert not any_positive(np.zeros((1, WIDTH), np.float32))
