"""Both models as scalar loops in numba with fastmath, one tank after another.

Headings are unit vectors, which spares every arctangent, and normal numbers come from NumPy's ziggurat.
"""

from math import copysign, cos, exp, pi, sin, sqrt

import numba
import numpy as np

from finsilico.core.tracks import FREEZING_TIME, SAMPLE_STEP
from finsilico.models.published import SLOWEST_MANOEUVRE, SOONEST_COLLISION

fast = numba.njit(fastmath=True, error_model="numpy")


@fast
def rotated(x, y, angle):
    c, s = cos(angle), sin(angle)
    return x * c - y * s, y * c + x * s


@fast
def jump(rng, size, chance):
    return size * rng.standard_normal() if rng.random() < chance else 0.0


@fast
def swim_3d(p, tank, size, dt, steps_per_frame, rng, out):
    length, width, depth = size
    x, y, z = length * rng.random(), width * rng.random(), depth * rng.random()
    hx, hy = rotated(1.0, 0.0, 2 * pi * rng.random())
    climb = 2 * rng.random() - 1
    level, v, yaw, pitch = sqrt(1 - climb * climb), p.mean_speed[tank], 0.0, 0.0
    rho_yaw, rho_pitch = p.speed_yaw_correlation[tank], p.speed_pitch_correlation[tank]
    rho_own, gain, propensity = sqrt(1 - rho_yaw**2 - rho_pitch**2), p.collision_gain[tank], p.wall_propensity[tank]
    for frame in range(len(out)):
        out[frame, 0], out[frame, 1], out[frame, 2] = x, y, z
        for _ in range(steps_per_frame):
            # Inverse times to collision.
            near_x = v * level * abs(hx) / (length - x if hx > 0 else x)
            near_y = v * level * abs(hy) / (width - y if hy > 0 else y)
            near_z = v * abs(climb) / (depth - z if climb > 0 else z)
            away, facing = (hx * hy, abs(hx)) if near_x > near_y else (-hx * hy, abs(hy))
            near, near_z = min(max(near_x, near_y), 1 / SOONEST_COLLISION), min(near_z, 1 / SOONEST_COLLISION)
            yaw_target = copysign(gain, away) * (near - propensity * facing)
            pitch_target = copysign(gain, -climb) * (near_z - propensity * abs(climb))

            yaw_noise, pitch_noise = rng.standard_normal(), rng.standard_normal()
            noise = rho_yaw * yaw_noise + rho_pitch * pitch_noise + rho_own * rng.standard_normal()
            target = p.mean_speed[tank] * p.speed_scaling[tank] / max(abs(yaw) + abs(pitch), SLOWEST_MANOEUVRE)
            v += p.speed_adjustment[tank] * (target - v) * dt + p.speed_volatility[tank] * sqrt(v * dt) * noise
            v = max(v, 0.01)
            yaw = yaw_target + p.turn_persistence[tank] * (yaw - yaw_target) + p.turn_sd[tank] * yaw_noise
            yaw += jump(rng, p.jump_size[tank], p.jump_rate[tank] * dt)
            pitch = pitch_target + p.pitch_persistence[tank] * (pitch - pitch_target) + p.pitch_sd[tank] * pitch_noise
            pitch += jump(rng, p.pitch_jump_size[tank], p.pitch_jump_rate[tank] * dt)

            hx, hy = rotated(hx, hy, yaw * dt)
            level, climb = rotated(level, climb, pitch * dt)
            if level < 0:
                hx, hy, level, pitch = -hx, -hy, -level, -pitch
            stride = v * dt
            hx = hx if 0 < x + stride * level * hx < length else -hx
            hy = hy if 0 < y + stride * level * hy < width else -hy
            climb = climb if 0 < z + stride * climb < depth else -climb
            x, y, z = x + stride * level * hx, y + stride * level * hy, z + stride * climb


@fast
def swim_2d(p, first, treated, radius, body_length, dt, steps_per_frame, rng, out):
    count = len(out)
    x, y, hx, hy, v, turn, target, swimming = np.zeros((8, count))
    for i in range(count):
        x[i], y[i] = rotated(radius * sqrt(rng.random()), 0.0, 2 * pi * rng.random())
        hx[i], hy[i] = rotated(1.0, 0.0, 2 * pi * rng.random())
        freeze, resume = p.freeze_probability[first + i], p.resume_probability[first + i]
        v[i], swimming[i] = p.speed_growth[first + i] * body_length, rng.random() < resume / (freeze + resume)
    for frame in range(out.shape[1]):
        for i in range(count):
            out[i, frame, 0], out[i, frame, 1] = x[i], y[i]
            if frame and frame % round(FREEZING_TIME / SAMPLE_STEP) == 0:
                chance = 1 - p.freeze_probability[first + i] if swimming[i] else p.resume_probability[first + i]
                swimming[i] = rng.random() < chance
        for _ in range(steps_per_frame):
            for i in range(count):
                k, social = first + i, 0.0
                for j in range(count):
                    attraction = p.attraction_to_treated[k] if treated[j] else p.attraction[k]
                    alignment = p.alignment_to_treated[k] if treated[j] else p.alignment[k]
                    offset, twist = hx[i] * (y[j] - y[i]) - hy[i] * (x[j] - x[i]), hx[i] * hy[j] - hy[i] * hx[j]
                    social += swimming[j] * (attraction * offset + alignment * v[i] * twist)
                gap, away = radius - sqrt(x[i] ** 2 + y[i] ** 2), hy[i] * x[i] - hx[i] * y[i]
                wall = copysign(p.wall_strength[k], away) * exp(-p.wall_decay[k] * gap)
                target[i] = social + wall / p.relaxation_rate[k]
            for i in range(count):
                k = first + i
                growth = p.speed_growth[k] - abs(turn[i]) * v[i] / (p.turn_spread[k] * body_length)
                v[i] = max(v[i] * (1 + growth * dt + p.speed_noise[k] * sqrt(dt) * rng.standard_normal()), 0.01)
                turn[i] = target[i] + p.turn_persistence[k] * (turn[i] - target[i])
                turn[i] += p.turn_sd[k] * rng.standard_normal() + jump(rng, p.jump_size[k], p.jump_rate[k] * dt)
                if swimming[i]:
                    dx, dy = rotated(hx[i], hy[i], turn[i] * dt)
                    to_x, to_y = x[i] + v[i] * dt * dx, y[i] + v[i] * dt * dy
                    if to_x**2 + to_y**2 > radius**2:
                        bounce = 2 * max(dx * to_x + dy * to_y, 0.0) / (to_x**2 + to_y**2)
                        dx, dy = dx - bounce * to_x, dy - bounce * to_y
                        to_x, to_y = x[i] + v[i] * dt * dx, y[i] + v[i] * dt * dy
                    hx[i], hy[i] = dx, dy
                    if to_x**2 + to_y**2 <= radius**2:
                        x[i], y[i] = to_x, to_y


@fast
def tanks_3d(p, size, dt, steps_per_frame, rng, out):
    for tank in range(len(out)):
        swim_3d(p, tank, size, dt, steps_per_frame, rng, out[tank, 0])


@fast
def tanks_2d(p, treated, radius, body_length, dt, steps_per_frame, rng, out):
    for tank in range(len(out)):
        swim_2d(p, tank * len(treated), treated, radius, body_length, dt, steps_per_frame, rng, out[tank])


def simulate(workload, fish, frames, seed):
    scene, p = workload.scene, workload.constants(fish.ravel(), np.float64)
    out = np.empty((*fish.shape, frames, scene.dimensions), np.float32)
    run = workload.step, workload.steps_per_frame, np.random.Generator(np.random.SFC64(seed)), out
    if scene.dimensions == 3:
        tanks_3d(p, scene.arena.size, *run)
    else:
        tanks_2d(p, scene.is_treated, scene.arena.diameter / 2, scene.body_length, *run)
    return out
