import numpy as np
import pytest

from finsilico.core.arenas import Box, Polygon, bounds, surface_area
from finsilico.models.walls import nearest_wall, tank_of, wall_ahead
from tests.models.fish import FLAT


def scattered(arena, count=2000):
    rng = np.random.default_rng(0)
    low, high = bounds(arena)
    angles = rng.uniform(0, 2 * np.pi, count)
    return rng.uniform(low - 1, high + 1, (count, 2)), np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("arena", FLAT)
def test_the_simulator_and_the_measures_see_the_same_wall(arena):
    points, _ = scattered(arena)
    np.testing.assert_allclose(nearest_wall(tank_of(arena), *points.T).distance, arena.wall_distance(points), atol=1e-4)


@pytest.mark.parametrize("arena", FLAT)
def test_the_wall_ahead_is_the_first_that_the_heading_meets(arena):
    points, headings = scattered(arena)
    inside = arena.wall_distance(points) > 0
    points, headings = points[inside], headings[inside]
    wall = wall_ahead(tank_of(arena), *points.T, *headings.T)
    along = arena.wall_distance(points + np.linspace(0, 1, 30)[:, None, None] * wall.distance[:, None] * headings)
    np.testing.assert_allclose(along[-1], 0, atol=0.01)
    assert along.min() > -0.01
    assert (wall.normal_x * headings[:, 0] + wall.normal_y * headings[:, 1] < 0).all()


def test_a_polygon_is_the_same_clockwise_or_closed():
    box, corners = Box(size=(30, 5)), ((0, 0), (0, 5), (30, 5), (30, 0), (0, 0))
    points = np.random.default_rng(0).uniform((0, 0), (30, 5), (100, 2))
    np.testing.assert_allclose(Polygon(corners=corners).wall_distance(points), box.wall_distance(points))


def test_the_surface_area_is_that_of_mwaffo_for_their_tank():
    assert surface_area(Box(size=(56, 30, 26))) == pytest.approx(7832)
