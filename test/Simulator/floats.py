"""What each operation on floats computes. A float is held as its 32 bits.

Every result is rounded to the nearest float, which is one of the results that each language allows.
"""
from __future__ import annotations

import math
import operator
import struct
from typing import Callable

from tree import Language

SIGN = 2**31


def to_float(bits: int) -> float:
    return float(struct.unpack("f", struct.pack("I", bits))[0])


def to_bits(number: float) -> int:
    try:
        return int(struct.unpack("I", struct.pack("<f", number))[0])
    except OverflowError:
        return to_bits(math.copysign(math.inf, number))


def divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def if_finite(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda number: function(number) if math.isfinite(number) else number


# From two floats to a float. The last two, which only MLIR has, keep a NaN.
BINARY: dict[str, Callable[[float, float], float]] = {
    "fadd": operator.add, "fsub": operator.sub, "fmul": operator.mul, "fdiv": divide,
    "fmin": lambda a, b: b if math.isnan(a) else min(a, b),
    "fmax": lambda a, b: b if math.isnan(a) else max(a, b),
    "fminimum": lambda a, b: b if math.isnan(b) else min(a, b),
    "fmaximum": lambda a, b: b if math.isnan(b) else max(a, b)}
# From one float to a float. Only shaders have the last.
UNARY: dict[str, Callable[[float], float]] = {
    "fneg": operator.neg, "fabs": abs, "floor": if_finite(math.floor), "ceil": if_finite(math.ceil),
    "trunc": if_finite(math.trunc), "round": if_finite(round), "fract": lambda a: a % 1}
ORDERS: dict[str, Callable[[float, float], bool]] = {
    "flt": operator.lt, "fle": operator.le, "fgt": operator.gt, "fge": operator.ge}
# The conversions, each with whether its integer has a sign.
TO_FLOAT = {"utof": False, "stof": True}
TO_INTEGER = {"ftou": False, "ftos": True}

GIVING_FLOATS = frozenset([*BINARY, *UNARY, *TO_FLOAT])
OPERATIONS = frozenset([*GIVING_FLOATS, *ORDERS, *TO_INTEGER])


def convert(number: float, has_sign: bool, language: Language) -> int | str:
    """A shader's NaN gives zero, as in Direct3D, and WGSL takes the nearest float that fits."""
    low, high = (-SIGN, SIGN) if has_sign else (0, 2 * SIGN)
    if math.isnan(number) and language in (Language.WGSL, Language.GLSL):
        return 0
    if language == Language.WGSL:
        number = max(low, min(number, high - high / 2**24))
    if low - 1 < number < high:
        return math.trunc(number) % (2 * SIGN)
    return "a float that does not fit in an integer"


def compute(operation: str, left: int, right: int, language: Language) -> int | str:
    """As `arithmetic.compute`. An operation on one number ignores `right`."""
    if operation in TO_FLOAT:
        return to_bits(float((left ^ SIGN) - SIGN if TO_FLOAT[operation] else left))
    if operation in TO_INTEGER:
        return convert(to_float(left), TO_INTEGER[operation], language)
    if operation in UNARY:
        return to_bits(UNARY[operation](to_float(left)))
    if operation in ORDERS:
        return ORDERS[operation](to_float(left), to_float(right))
    return to_bits(BINARY[operation](to_float(left), to_float(right)))
