"""Random numbers that depend on a tank's key, the fish, the step and the purpose alone.

Rare draws come straight from a counter-based generator. The draws of every step come from a cheaper generator, of which
each fish has its own, seeded by the first.
"""

import math
from typing import NamedTuple

from finsilico.models.arithmetic import bits_of, from_bits, log, sin_cos, sqrt, to_float
from finsilico.models.lanes import Lanes, inlined

START, SWIM, FREEZE, TRACK = range(4)  # the purposes
STREAM = ("stream_a", "stream_b", "stream_c", "stream_count")  # the fields of a fish that hold its generator's bits


class Draw(NamedTuple):
    """Four standard normal numbers, and two uniform on (0, 1) in steps of 1/65536. All are independent."""

    normal: tuple[Lanes, Lanes, Lanes, Lanes]
    uniform: tuple[Lanes, Lanes]


@inlined
def _rotate(word: Lanes, turn: int) -> Lanes:
    return (word << turn) | (word >> (32 - turn))


@inlined
def _mix(a: Lanes, b: Lanes, turn: int) -> tuple[Lanes, Lanes]:
    a += b
    return a, _rotate(b, turn) ^ a


@inlined
def _two_rounds(a: Lanes, b: Lanes, c: Lanes, d: Lanes, turns: tuple[int, int, int, int]) -> tuple[Lanes, ...]:
    a, b = _mix(a, b, turns[0])
    c, d = _mix(c, d, turns[1])
    a, d = _mix(a, d, turns[2])
    c, b = _mix(c, b, turns[3])
    return a, b, c, d


@inlined
def threefry(key: tuple[Lanes, Lanes], fish: int, step: int, purpose: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return 128 random bits from Threefry-4x32 with 13 rounds (Salmon et al. 2011). The key's last two words are 0."""
    k0, k1 = key
    k4 = k0 ^ k1 ^ 0x1BD11BDA
    zero = k0 ^ k0
    a, b, c, d = _two_rounds(k0 + step, k1 + fish, zero + purpose, zero, (10, 26, 11, 21))
    a, b, c, d = _two_rounds(a, b, c, d, (13, 27, 23, 5))
    a, b, c, d = _two_rounds(a + k1, b, c, d + k4 + 1, (6, 20, 17, 11))
    a, b, c, d = _two_rounds(a, b, c, d, (25, 10, 18, 20))
    a, b, c, d = _two_rounds(a, b, c + k4, d + k0 + 2, (10, 26, 11, 21))
    a, b, c, d = _two_rounds(a, b, c, d, (13, 27, 23, 5))
    a, b = _mix(a, b + k4, 6)
    c, d = _mix(c + k0, d + k1 + 3, 20)
    return a, b, c, d


@inlined
def _keep(fish: Lanes, a: Lanes, b: Lanes, c: Lanes, count: Lanes) -> None:
    fish.stream_a, fish.stream_b, fish.stream_c = from_bits(a), from_bits(b), from_bits(c)
    fish.stream_count = from_bits(count)


@inlined
def seed_stream(fish: Lanes, key: tuple[Lanes, Lanes], index: int) -> None:
    """Seed a fish's own generator from its tank's key."""
    a, b, c, count = threefry(key, index, 0, SWIM)
    _keep(fish, a, b, c, count)


@inlined
def next_word(fish: Lanes) -> Lanes:
    """Draw 32 bits from the fish's own SFC32, the 32-bit form of NumPy's SFC64. Its period is at least 2^32."""
    a, b, c, count = bits_of(fish.stream_a), bits_of(fish.stream_b), bits_of(fish.stream_c), bits_of(fish.stream_count)
    word = a + b + count
    _keep(fish, b ^ (b >> 9), c + (c << 3), _rotate(c, 21) + word, count + 1)
    return word


@inlined
def fine_uniform(word: Lanes) -> Lanes:
    """Turn a word's upper 23 bits into a uniform number on (0, 1)."""
    return (to_float(word >> 9) + 0.5) * (1 / 2**23)


@inlined
def _coarse_uniform(word: Lanes) -> Lanes:
    return (to_float(word & 0xFFFF) + 0.5) * (1 / 2**16)


@inlined
def _normal_pair(radius_word: Lanes, angle_word: Lanes) -> tuple[Lanes, Lanes]:
    """Apply Box and Muller's transform. The tails end at 5.8 standard deviations."""
    radius = sqrt(-2 * log(fine_uniform(radius_word)))
    sin, cos = sin_cos((_coarse_uniform(angle_word >> 16) - 0.5) * (2 * math.pi))
    return radius * cos, radius * sin


@inlined
def _from_words(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Draw:
    return Draw(_normal_pair(a, b) + _normal_pair(c, d), (_coarse_uniform(b), _coarse_uniform(d)))


@inlined
def draw(key: tuple[Lanes, Lanes], fish: int, step: int, purpose: int) -> Draw:
    """Return the numbers that belong to this tank, fish, step and purpose."""
    return _from_words(*threefry(key, fish, step, purpose))


@inlined
def next_uniform(fish: Lanes) -> Lanes:
    """Draw a uniform number on (0, 1) from the fish's own generator."""
    return fine_uniform(next_word(fish))


@inlined
def next_draw(fish: Lanes, whole: bool) -> Draw:
    """Draw from the fish's own generator. Unless `whole`, the second half repeats the first and must not be used."""
    a, b = next_word(fish), next_word(fish)
    c, d = (next_word(fish), next_word(fish)) if whole else (a, b)
    return _from_words(a, b, c, d)
