from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from finsilico.config.fitting import CalibrationSettings
from finsilico.fitting.published.planar import logistic_speed, planar_turning
from finsilico.fitting.published.spatial import joint_likelihood
from finsilico.fitting.published.steps import usable_steps
from finsilico.models.parameters import school
from finsilico.models.scaling import unit_mean_scaling
from tests.fitting.truth import GROUP, PLANAR, SPATIAL, TANK, true_states

WITH_WALLS = CalibrationSettings(wall_margin=0, least_swimming=2)


@pytest.fixture(scope="module")
def likelihoods():
    planar = usable_steps(true_states(GROUP, PLANAR, 20)[0], WITH_WALLS)[1]
    joint = joint_likelihood(usable_steps(true_states(TANK, SPATIAL, 20)[0], WITH_WALLS)[0])
    return {
        "turning": planar_turning(planar, WITH_WALLS),
        "logistic": logistic_speed(planar),
        "square root": joint.speed,
        "joint": joint,
        "joint, unscaled": replace(joint, speed=replace(joint.speed, factor=None)),
    }


@pytest.mark.parametrize(
    ("name", "count"), [("turning", 8), ("logistic", 2), ("square root", 11), ("joint", 13), ("joint, unscaled", 13)]
)
def test_gradients_agree_with_finite_differences(likelihoods, name, count):
    likelihood, generator = likelihoods[name], np.random.default_rng(1)
    values = {key: value * generator.uniform(0.7, 1.3) for key, value in (PLANAR | SPATIAL).items()}
    scores = likelihood(values)[1]
    assert len(scores) == count
    for key, score in scores.items():
        up, down = (likelihood(values | {key: values[key] + move})[0].sum() for move in (1e-6, -1e-6))
        assert score.sum() == pytest.approx((up - down) / 2e-6, rel=1e-3, abs=1e-4), key


def test_the_turn_rate_has_the_density_of_eq_17(likelihoods):
    turning, step = likelihoods["turning"], 0.025
    kept = np.exp(-3 * step)
    target = turning.push / 3 + sum(PLANAR[gain] * pull for gain, pull in turning.pulls.items())
    z, b = turning.after - turning.now * kept - target * (1 - kept), 9 * (1 - kept**2) / 6
    expected = (1 - 0.5 * step) * stats.norm.pdf(z, 0, b**0.5) + 0.5 * step * stats.norm.pdf(z, 0, (b + 9) ** 0.5)
    np.testing.assert_allclose(turning(PLANAR)[0], np.log(expected))


def test_planar_speed_has_the_density_of_eq_11(likelihoods):
    speed, step = likelihoods["logistic"], 0.025
    mean = step * (2 - abs(speed.turn_rate) * speed.speed / (3 * speed.spread))
    np.testing.assert_allclose(speed(PLANAR)[0], stats.norm.logpdf(speed.change, mean, 0.5 * step**0.5))


def test_the_joint_density_is_a_mixture_of_four_multivariate_normals(likelihoods):
    joint, p, step = likelihoods["joint"], SPATIAL, 0.04
    yaw, pitch, speed = joint.yaw, joint.pitch, joint.speed
    rates, noises, sizes, frequencies = (np.array([p[a], p[b]]) for a, b in zip(yaw.names, pitch.names, strict=True))
    kept, scaling = np.exp(-rates * step), unit_mean_scaling(school(1, **p))[0]
    correlation = np.eye(3)
    correlation[2, :2] = correlation[:2, 2] = p["speed_yaw_correlation"], p["speed_pitch_correlation"]
    found = joint(p)[0]
    for k in range(0, len(found), 7):
        target = p["mean_speed"] * scaling / max(abs(yaw.now[k]) + abs(pitch.now[k]), 0.1)
        turning = kept * [yaw.now[k], pitch.now[k]] + (1 - kept) * [yaw.aim[k], pitch.aim[k]]
        mean = [*turning, speed.now[k] + p["speed_adjustment"] * step * (target - speed.now[k])]
        variances = [*(noises**2 * (1 - kept**2) / (2 * rates)), p["speed_volatility"] ** 2 * speed.now[k] * step]
        wiener = correlation * np.sqrt(np.outer(variances, variances))
        density = sum(
            stats.bernoulli.pmf(jumps, frequencies * step).prod()
            * stats.multivariate_normal.pdf(
                [yaw.after[k], pitch.after[k], speed.after[k]], mean, wiener + np.diag([*(sizes**2 * jumps), 0])
            )
            for jumps in np.ndindex(2, 2)
        )
        assert found[k] == pytest.approx(np.log(density))
