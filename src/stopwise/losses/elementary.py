"""The exponential, the logarithm and the divergence, written so that loops over rows vectorise.

Numba calls the C library's functions one number at a time, which takes ten times as long. These
are polynomials after the usual reduction of the range, and are accurate to a few units of rounding.
"""

from math import factorial, log
from typing import Any

import numpy as np
from numba import float64, int64
from numba.extending import intrinsic

from stopwise._compiled import elementwise

WIDEST = 300.0
"""Exponents are cut to this size, so that products of two results stay normal numbers."""

_LOG_2, _ROOT_2 = log(2.0), 2.0**0.5
_BIAS, _MANTISSA = 1023, 52
_EXP_SERIES = tuple(1 / factorial(k) for k in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / k for k in range(21, 0, -2))
_DIVERGENCE_SERIES = tuple((-1) ** k / (k * (k - 1)) for k in range(8, 1, -1))
_TINY = 1e-170
_CLOSE = 0.01
"""At a smaller relative distance, a divergence's logarithm would cancel."""


def _bits(context: Any, number: Any) -> Any:
    """Read the bits of a float as an integer, or those of an integer as a float."""
    other = int64 if number == float64 else float64

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(other))

    return other(number), emit


_recast: Any = intrinsic(_bits)


@elementwise
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@elementwise
def exp(x: float) -> float:
    """Return the exponential of x, cut to ``WIDEST``."""
    x = WIDEST if x > WIDEST else -WIDEST if x < -WIDEST else x
    power = np.rint(x * (1 / _LOG_2))
    return _polynomial(_EXP_SERIES, x - power * _LOG_2) * _recast((int(power) + _BIAS) << _MANTISSA)


@elementwise
def log_near(x: float, excess: float) -> float:
    """Return the logarithm of a positive x. Near 1 it uses ``excess``, which is x - 1."""
    power = (_recast(x * _ROOT_2) >> _MANTISSA) - _BIAS
    reduced = x * _recast((_BIAS - power) << _MANTISSA)
    ratio = (excess if power == 0 else reduced - 1.0) / (reduced + 1.0)
    return power * _LOG_2 + ratio * _polynomial(_ATANH_SERIES, ratio * ratio)


@elementwise
def divergence(mean: float, miss: float, exponent: float) -> float:
    """Return ``a log(a / mean) - a + mean`` for ``a = mean + miss``, which is never negative.

    ``mean`` is proportional to ``exp(exponent)``, and what that cut off is made up for. A
    negative a counts as zero.
    """
    share, other = miss / mean, mean + miss
    other = other if other > _TINY else _TINY
    far = other * log_near(other / mean, share) - miss
    near = miss * share * _polynomial(_DIVERGENCE_SERIES, share)
    below = other * (-WIDEST - exponent if exponent < -WIDEST else 0.0)
    return (near if abs(share) < _CLOSE else far) + below
