import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from finsilico.core.arenas import Box, Circle, boundary_distance
from finsilico.core.tracks import Scene
from finsilico.models import parameters
from finsilico.models.coefficients import mean_bout
from finsilico.models.parameters import PARAMETERS, school
from finsilico.models.seeds import tank_keys
from finsilico.models.simulate import Trial, simulate, simulate_states
from tests.models.fish import DEEP, FLAT, FREE_3D, PLANAR, REFINED, SPATIAL

OCEAN = Scene(arena=Box(size=(4000, 4000, 4000)))
PAPER_TANK = Scene(arena=DEEP[0])
GROUP = Scene(arena=FLAT[0], fish=("1", "2", "3"), treated=("1",))
REFINED_NAMES = [*REFINED, *parameters.ADDED, *parameters.EXTENSIONS, *parameters.FREEZING]


def positions(scene, values, duration=120, tanks=64, **options):
    return simulate(Trial(scene, duration, **options), school(1, **values), tank_keys(tanks, 1)).positions


def speed(positions):
    return np.linalg.norm(np.diff(positions, axis=2), axis=-1).mean() * 5


@pytest.mark.parametrize(
    ("names", "arenas", "view"),
    [
        (parameters.PLANAR, FLAT, "top"),
        (parameters.SPATIAL, DEEP, "top"),
        (REFINED_NAMES, FLAT + DEEP, "top"),
        (REFINED_NAMES, FLAT, "side"),
    ],
    ids=["planar", "3d", "refined", "refined from the side"],
)
@given(seed=st.integers(0, 10**6), data=st.data())
def test_no_fish_leaves_its_tank_or_becomes_nan_within_the_bounds(names, arenas, view, seed, data):
    rng, scene = (
        np.random.default_rng(seed),
        GROUP.model_copy(update={"arena": data.draw(st.sampled_from(arenas)), "view": view}),
    )
    shares = {name: np.clip(rng.uniform(-0.2, 1.1, (32, 3)), 0, 1) ** 3 for name in names}  # often at a bound
    values = {
        name: PARAMETERS[name].low + share * (PARAMETERS[name].high - PARAMETERS[name].low)
        for name, share in shares.items()
    }
    start = data.draw(st.sampled_from(["scattered", "corner"]))
    tracks = simulate(Trial(scene, 20, start=start), school((32, 3), **values), tank_keys(32, seed))
    assert np.isfinite(tracks.positions).all()
    assert boundary_distance(scene.arena, tracks.positions).min() >= 0


@pytest.mark.parametrize(("scene", "values"), [(GROUP, PLANAR), (PAPER_TANK, SPATIAL), (GROUP, REFINED)])
def test_a_tank_does_not_depend_on_its_batch_or_on_threads(scene, values):
    fish, keys = school((70, len(scene.fish)), **values), tank_keys(70, 1)
    fish["turn_noise"] *= np.linspace(1, 2, 70)[:, None]
    fish["freeze_probability"][0], fish["home_pull"][1] = 0.1, 1.0  # terms that the later tanks lack
    together = simulate(Trial(scene, 30), fish, keys, threads=2).positions
    for tanks in ([5], [69, 40, 0]):
        np.testing.assert_array_equal(simulate(Trial(scene, 30), fish[tanks], keys[tanks]).positions, together[tanks])


def test_the_frame_rate_only_samples_the_same_path():
    values = REFINED | {"tracking_noise": 0}
    np.testing.assert_allclose(
        positions(GROUP, values, 20, 2, fps=60)[:, :, ::12], positions(GROUP, values, 20, 2), atol=1e-4
    )


@pytest.fixture(scope="module")
def free():
    return simulate_states(Trial(OCEAN, 120, fps=25), school(1, **FREE_3D), tank_keys(256, 1))[:, 0, 500:]


@pytest.mark.parametrize(
    ("field", "names"),
    [
        ("turn_rate", ["relaxation_rate", "turn_noise", "jump_size", "jump_rate"]),
        ("pitch_rate", ["pitch_relaxation_rate", "pitch_noise", "pitch_jump_size", "pitch_jump_rate"]),
    ],
)
def test_free_turning_has_its_closed_form_moments(free, field, names):
    rate, noise, size, frequency = (FREE_3D[name] for name in names)
    kept, chance = np.exp(-rate * 0.04), frequency * 0.04
    variance = noise**2 / (2 * rate) + chance * size**2 / (1 - kept**2)
    fourth_cumulant = 3 * chance * (1 - chance) * size**4 / (1 - kept**4)
    values = free[field]
    assert values.var() == pytest.approx(variance, rel=0.02)
    assert np.mean(values**4) - 3 * values.var() ** 2 == pytest.approx(fourth_cumulant, rel=0.12)


def test_the_turn_rate_relaxes_at_its_rate(free):
    values = free["turn_rate"]
    assert np.mean(values[:, 5:] * values[:, :-5]) / values.var() == pytest.approx(np.exp(-3.3 * 0.2), abs=0.01)


def test_normalised_scaling_makes_the_mean_speed_the_mean(free):
    assert free["speed"].mean() == pytest.approx(FREE_3D["mean_speed"], rel=0.015)


def test_square_root_speed_has_its_closed_form_variance():
    still = dict.fromkeys(["turn_noise", "pitch_noise", "jump_rate", "pitch_jump_rate"], 0)  # the scaling is then one
    fish = school(1, **FREE_3D | still | {"speed_scaling": 0.1})
    speeds = simulate_states(Trial(OCEAN, 300, scaling="as-printed"), fish, tank_keys(256, 1))["speed"][..., 100:]
    assert speeds.var() == pytest.approx(4.5 * 0.6**2 / (2 * 0.3), rel=0.04)


def test_fish_favour_neither_side_nor_top_nor_bottom():
    states = simulate_states(Trial(PAPER_TANK, 300), school(1, **SPATIAL), tank_keys(256, 1))
    for each_tank in (states["turn_rate"], states["x"] - 28, states["y"] - 15, states["z"] - 15):
        means = each_tank.mean(axis=(1, 2))
        assert abs(means.mean()) < 4 * means.std() / np.sqrt(len(means))
    assert 0.25 < (states["z"] > 20).mean() < 0.4
    assert 0.25 < (states["z"] < 10).mean() < 0.4


@pytest.mark.parametrize("scaling", ["normalised", "as-printed"])
def test_halving_the_step_moves_the_measures_by_under_five_percent(scaling):
    def measures(step):
        found = positions(PAPER_TANK, SPATIAL, 600, 512, step=step, scaling=scaling)
        thirds = [found[..., 2] > 20, found[..., 2] < 10, abs(found[..., 0] - 28) > 56 / 6]
        return [speed(found), *(third.mean() for third in thirds), *(np.diff(third).mean() for third in thirds)]

    np.testing.assert_allclose(measures(0.02), measures(0.04), rtol=0.05)


@pytest.mark.parametrize("arena", [Circle(diameter=30), Box(size=(30, 20))])
def test_containment_alone_leaves_no_pile_up_and_keeps_the_speed(arena):
    values = PLANAR | {"wall_strength": 0}
    found = positions(Scene(arena=arena), values, 300)
    uniform = 1 - (14 / 15) ** 2 if arena.shape == "circle" else 1 - 28 * 18 / 600
    assert (arena.wall_distance(found) < 1).mean() == pytest.approx(uniform, rel=0.1)
    states = simulate_states(Trial(Scene(arena=arena), 30, fps=40), school(1, **values), tank_keys(32, 1))
    strides = np.hypot(np.diff(states["x"]), np.diff(states["y"]))
    assert np.isclose(strides * 40, states["speed"][..., :-1], atol=0.01).mean() > 0.999


@pytest.mark.parametrize("persistence", [0.0, 0.5])
def test_freezing_has_its_stationary_share(persistence):
    fish = school(1, **PLANAR, freeze_probability=0.1, resume_probability=0.4, freezing_persistence=persistence)
    states = simulate_states(Trial(Scene(arena=FLAT[0]), 1200, fps=0.5), fish, tank_keys(128, 1))
    bout = 1 / 0.4 if persistence == 0 else mean_bout(np.array(0.4), np.array(persistence))
    frozen = states["swimming"] == 0
    assert frozen.mean() == pytest.approx(bout / (bout + 10), abs=0.015)
    assert not np.diff(states["x"])[frozen[..., :-1]].any()


def test_positive_gains_bring_fish_together_and_into_line():
    def group(**gains):
        trial = Trial(GROUP.model_copy(update={"treated": ()}), 120)
        states = simulate_states(trial, school(1, **PLANAR | gains), tank_keys(32, 1))
        apart = np.hypot(np.diff(states["x"], axis=1), np.diff(states["y"], axis=1))
        return apart.mean(), np.hypot(states["hx"].mean(axis=1), states["hy"].mean(axis=1)).mean()

    apart, polarization = group(attraction=0, alignment=0)
    assert group(attraction=0.1, alignment=0)[0] < apart / 2
    assert group(attraction=0, alignment=0.3)[1] > polarization + 0.2


def test_a_fish_with_no_gains_to_treated_neighbours_ignores_them():
    pair = Scene(arena=FLAT[0], fish=("1", "2"), treated=("2",))
    np.testing.assert_array_equal(positions(pair, PLANAR, 20)[:, :1], positions(Scene(arena=FLAT[0]), PLANAR, 20))


def test_from_the_side_fish_start_low_and_rise_as_they_habituate():
    values = REFINED | {"preferred_height": 0.8, "early_height": -1.0, "habituation_time": 60}
    heights = positions(Scene(arena=FLAT[3], view="side"), values, 360)[..., 1] / 15
    assert heights[..., :100].mean() < 0.25
    assert heights[..., -300:].mean() > 0.65


@pytest.mark.parametrize("pull", [3, -3])
def test_a_stimulus_acts_from_its_onset(pull):
    scene, values = (
        Scene(arena=Box(size=(40, 20))),
        REFINED | {"stimulus_x": 40, "stimulus_y": 10, "stimulus_onset": 60},
    )
    with_it, without = positions(scene, values | {"stimulus_pull": pull}), positions(scene, values)
    np.testing.assert_array_equal(with_it[:, :, :300], without[:, :, :300])
    assert np.sign(pull) * (with_it[:, :, 400:, 0].mean() - 20) > 8


def test_a_home_base_holds_a_fish_until_it_fades():
    found = positions(Scene(arena=FLAT[0]), REFINED | {"home_pull": 5, "home_fading": 0.03}, 300)
    away = np.linalg.norm(found - found[:, :, :1], axis=-1)
    assert away[..., :150].mean() < away[..., -300:].mean() / 3


def test_drag_caps_the_speed_and_spares_slow_swimming():
    free, capped = (
        simulate_states(Trial(GROUP, 60), school(1, **REFINED, drag=drag), tank_keys(32, 1))["speed"]
        for drag in (0, 0.25)
    )
    assert capped.max() < REFINED["cruise_speed"] / 0.25 < free.max()
    assert np.quantile(capped, 0.1) == pytest.approx(np.quantile(free, 0.1), rel=0.05)


@pytest.mark.parametrize(("name", "axis"), [("side_pull_x", 0), ("side_pull_y", 1)])
def test_a_side_preference_shifts_fish_along_its_axis_alone(name, axis):
    scene = Scene(arena=Circle(diameter=40))
    one, other = (positions(scene, REFINED | {name: pull}).mean(axis=(0, 1, 2)) for pull in (1, -1))
    assert one[axis] > 3
    np.testing.assert_allclose([one[axis] + other[axis], one[1 - axis], other[1 - axis]], 0, atol=1.5)


def test_fish_without_a_speed_model_or_with_a_missing_value_are_refused():
    trial = Trial(GROUP, 1)
    with pytest.raises(ValueError, match="cruise_speed"):
        simulate(trial, school(3), tank_keys(1, 1))
    with pytest.raises(ValueError, match="not a number"):
        simulate(trial, school(3, **PLANAR | {"jump_size": np.nan}), tank_keys(1, 1))
