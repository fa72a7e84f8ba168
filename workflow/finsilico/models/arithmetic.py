"""The elementary functions of the model's terms.

Called from Python they are NumPy's, in float64, which is how the likelihoods use the terms. In compiled code they work
on lanes in float32, and exp, log, sin and cos are polynomials good to about 1e-5.
"""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from finsilico.models.lanes import FLOATS, MASK, WORDS, Lanes, any_lane, define, inlined, intrinsic, llvm

LN2 = math.log(2)
_INLINE: dict[str, Any] = {"jit_options": {"forceinline": True, "_nrt": False}, "strict": False}


def where(condition: Lanes, yes: Lanes, no: Lanes) -> Lanes:
    """Choose `yes` where the condition holds, and `no` elsewhere."""
    return np.where(condition, yes, no)


def anywhere(condition: Lanes) -> bool:
    """Say whether the condition holds in any tank. Use it only to skip work that would leave every tank as it is."""
    return bool(np.any(condition))


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """Return the lesser value."""
    return np.minimum(a, b)


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """Return the greater value."""
    return np.maximum(a, b)


def sqrt(x: Lanes) -> Lanes:
    """Return the square root."""
    return np.sqrt(x)


def floor(x: Lanes) -> Lanes:
    """Round down."""
    return np.floor(x)


def sign(x: Lanes) -> Lanes:
    """Return +1 or -1, never zero."""
    return np.copysign(1.0, x)


def exp(x: Lanes) -> Lanes:
    """Return the exponential."""
    return np.exp(x)


def log(x: Lanes) -> Lanes:
    """Return the natural logarithm."""
    return np.log(x)


def sin_cos(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Return the sine and cosine of an angle within [-pi, pi]."""
    return np.sin(angle), np.cos(angle)


@inlined
def clip(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """Keep `x` between `low` and `high`."""
    return minimum(maximum(x, low), high)


define(where, (MASK, FLOATS, FLOATS), FLOATS, lambda builder, *values: builder.select(*values))
define(anywhere, (MASK,), types.boolean, any_lane)
define(minimum, (FLOATS, FLOATS), FLOATS, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
define(maximum, (FLOATS, FLOATS), FLOATS, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
define(sqrt, (FLOATS,), FLOATS, llvm("sqrt"))
define(floor, (FLOATS,), FLOATS, llvm("floor"))
define(sign, (FLOATS,), FLOATS, lambda builder, x: llvm("copysign")(builder, FLOATS.vector(1.0), x))


def _conversion(source: Any, target: Any, instruction: str) -> Any:
    def convert(typing: Any, x: Any) -> Any:
        return target(source), lambda context, builder, _, values: getattr(builder, instruction)(*values, target.vector)

    return intrinsic(convert)


to_float = _conversion(WORDS, FLOATS, "sitofp")
to_word = _conversion(FLOATS, WORDS, "fptosi")
bits_of = _conversion(FLOATS, WORDS, "bitcast")
from_bits = _conversion(WORDS, FLOATS, "bitcast")


def _exp(x: Lanes) -> Lanes:
    x = clip(x, -40.0, 40.0)  # products of two results stay clear of the slow, subnormal floats
    doublings = floor(x * (1 / LN2) + 0.5)
    r = x - doublings * LN2
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120)))))
    return from_bits(bits_of(series) + (to_word(doublings) << 23))


def _log(x: Lanes) -> Lanes:
    # Split x into 2^doublings * m, with m between sqrt(1/2) and sqrt(2); 0x3F3504F3 is the bits of sqrt(1/2).
    bits = bits_of(x) + (0x3F800000 - 0x3F3504F3)
    doublings = to_float(bits >> 23) - 127
    m = from_bits((bits & 0x007FFFFF) + 0x3F3504F3)
    s = (m - 1) / (m + 1)
    q = s * s
    return doublings * LN2 + s * (2 + q * (2 / 3 + q * (2 / 5 + q * (2 / 7))))


def _sin_cos(angle: Lanes) -> tuple[Lanes, Lanes]:
    # The polynomials with the least greatest error on [-pi, pi], among those that are exact at zero.
    q = angle * angle
    sin = angle * (1 + q * (-1.66645271e-1 + q * (8.31548028e-3 + q * (-1.93441496e-4 + q * 2.18102049e-6))))
    cos = 1 + q * (-0.499995968 + q * (4.16608183e-2 + q * (-1.38612652e-3 + q * (2.42284874e-5 - q * 2.20683679e-7))))
    return sin, cos


overload(exp, **_INLINE)(lambda x: _exp)
overload(log, **_INLINE)(lambda x: _log)
overload(sin_cos, **_INLINE)(lambda angle: _sin_cos)
