"""What MLIR's scalar ops compute, written from their documentation and not from the lowering.

An integer is held signed, an i1 as 0 or -1, and a float as a Python float of its type's precision.
"""
from __future__ import annotations

import dataclasses
import math
import operator
import struct
from typing import Any, Callable

BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 32,
        "f16": 16, "f32": 32, "f64": 64}
FLOATS = ("f16", "f32", "f64")
INTEGERS = ("i1", "i8", "i16", "i32", "i64", "index")
CODES = {"f16": "e", "f32": "f", "f64": "d", "i16": "h", "i32": "i", "i64": "q"}
LEAST_NORMAL = {"f16": 2.0 ** -14, "f32": 2.0 ** -126, "f64": 2.0 ** -1022}


class Undefined(Exception):
    """The result is poison, or one that Vulkan leaves to the device."""


def unsigned(value: int, type_name: str) -> int:
    return value % (1 << BITS[type_name])


def fit(value: Any, type_name: str) -> Any:
    """Wraps an integer or rounds a float."""
    if type_name not in FLOATS:
        half = 1 << BITS[type_name] - 1
        return (int(value) + half) % (2 * half) - half
    if 0 < abs(value) < LEAST_NORMAL[type_name]:
        raise Undefined("a subnormal may be flushed")
    code = CODES[type_name]
    try:
        return struct.unpack(code, struct.pack(f"<{code}", float(value)))[0]
    except OverflowError:
        raise Undefined("an overflow depends on the rounding mode") from None


def require(condition: bool) -> bool:
    if not condition:
        raise Undefined
    return True


@dataclasses.dataclass(frozen=True)
class Op:
    """An op whose operands all have one type."""

    # As it is written before the operands.
    text: str
    types: tuple[str, ...]
    arity: int
    function: Callable[..., Any]
    # Whether the function takes its operands unsigned, and then the width.
    is_unsigned: bool = False
    takes_width: bool = False
    gives_bool: bool = False
    # Whether Vulkan fixes the result to the last bit.
    is_exact: bool = True

    @property
    def name(self) -> str:
        return self.text.split()[0]

    def result_type(self, type_name: str) -> str:
        return "i1" if self.gives_bool else type_name

    def spell(self, operands: list[str], type_name: str) -> str:
        if self.name == "index.cmp":
            return f"{self.text}({', '.join(operands)})"
        if self.name == "math.clampf":
            return f"{self.text} {operands[0]} to [{operands[1]}, {operands[2]}] : {type_name}"
        suffix = "" if self.name.startswith("index.") else f" : {type_name}"
        return f"{self.text} {', '.join(operands)}{suffix}"

    def evaluate(self, type_name: str, *operands: Any) -> Any:
        values = [unsigned(v, type_name) if self.is_unsigned else v for v in operands]
        try:
            result = self.function(*values, *([BITS[type_name]] if self.takes_width else []))
        except (ArithmeticError, ValueError):
            raise Undefined from None
        return fit(result, self.result_type(type_name))


# Op.evaluate, or a function that stands in for it.
Evaluate = Callable[..., Any]


def divide(a: int, b: int) -> int:
    """Rounds towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def signed_division(function: Callable[[int, int], int]) -> Callable[[int, int, int], int]:
    return lambda a, b, bits: require((a, b) != (-1 << bits - 1, -1)) and function(a, b)


def shift(function: Callable[[int, int], int]) -> Callable[[int, int, int], int]:
    return lambda a, b, bits: require(b % (1 << bits) < bits) and function(a, b % (1 << bits))


def power(base: int, exponent: int, bits: int) -> int:
    if exponent >= 0:
        return pow(base, exponent, 1 << bits)
    require(base != 0)
    return pow(base, -exponent, 1 << bits) if abs(base) == 1 else 0


def extremum(choose: Callable[..., float], keeps_nan: bool) -> Callable[[float, float], float]:
    def function(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan if keeps_nan else b if math.isnan(a) else a
        return choose(a, b, key=lambda x: (x, math.copysign(1, x)))
    return function


def to_integral(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


def float_comparison(relation: Callable[[float, float], bool],
                     unordered: bool) -> Callable[[float, float], bool]:
    return lambda a, b: unordered if math.isnan(a) or math.isnan(b) else relation(a, b)


def integer_ops() -> list[Op]:
    def both(name: str, function: Callable[..., Any], **traits: bool) -> list[Op]:
        return [Op(f"arith.{name}i", INTEGERS, 2, function, **traits),
                Op(f"index.{name}", ("index",), 2, function, **traits)]

    ops = [*both("add", operator.add), *both("sub", operator.sub), *both("mul", operator.mul),
           *both("and", operator.and_), *both("or", operator.or_), *both("xor", operator.xor),
           *both("maxs", max), *both("mins", min),
           *both("maxu", max, is_unsigned=True), *both("minu", min, is_unsigned=True),
           *both("divu", operator.floordiv, is_unsigned=True),
           *both("remu", operator.mod, is_unsigned=True),
           *both("ceildivu", lambda a, b: -(-a // b), is_unsigned=True),
           *both("divs", signed_division(divide), takes_width=True),
           *both("rems", signed_division(lambda a, b: a - b * divide(a, b)), takes_width=True),
           *both("floordivs", signed_division(operator.floordiv), takes_width=True),
           *both("ceildivs", signed_division(lambda a, b: -(-a // b)), takes_width=True),
           *both("shl", shift(operator.lshift), takes_width=True),
           *both("shrs", shift(operator.rshift), takes_width=True),
           *both("shru", shift(operator.rshift), takes_width=True, is_unsigned=True),
           Op("math.absi", INTEGERS, 1, abs),
           Op("math.ipowi", INTEGERS[1:], 2, power, takes_width=True),
           Op("math.ctpop", INTEGERS, 1, lambda a: bin(a).count("1"), True),
           Op("math.ctlz", INTEGERS, 1, lambda a, bits: bits - a.bit_length(), True, True),
           Op("math.cttz", INTEGERS, 1,
              lambda a, bits: (a & -a).bit_length() - 1 if a else bits, True, True)]
    for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split():
        relation = getattr(operator, predicate[-2:])
        for text, types in ((f"arith.cmpi {predicate},", INTEGERS),
                            (f"index.cmp {predicate}", ("index",))):
            ops.append(Op(text, types, 2, relation, predicate[0] == "u", gives_bool=True))
    return ops


def float_ops() -> list[Op]:
    maximum, minimum = extremum(max, True), extremum(min, True)
    exact: dict[str, tuple[int, Callable[..., float]]] = {
        "arith.addf": (2, operator.add), "arith.subf": (2, operator.sub),
        "arith.mulf": (2, operator.mul), "arith.negf": (1, operator.neg),
        "arith.maximumf": (2, maximum), "arith.minimumf": (2, minimum),
        "arith.maxnumf": (2, extremum(max, False)), "arith.minnumf": (2, extremum(min, False)),
        "math.absf": (1, abs), "math.copysign": (2, math.copysign),
        "math.floor": (1, to_integral(math.floor)), "math.ceil": (1, to_integral(math.ceil)),
        "math.trunc": (1, to_integral(math.trunc)), "math.roundeven": (1, to_integral(round)),
        "math.round": (1, to_integral(lambda x: int(abs(x)) + (abs(x) % 1 >= 0.5))),
        "math.clampf": (3, lambda x, low, high: require(low <= high) and
                        maximum(minimum(x, high), low))}
    ops = [Op(name, FLOATS, arity, function) for name, (arity, function) in exact.items()]

    def approximate(name: str, arity: int, function: Callable[..., float],
                    types: tuple[str, ...] = FLOATS[:2]) -> None:
        ops.append(Op(name, types, arity, function, is_exact=False))

    approximate("arith.divf", 2, operator.truediv, FLOATS)
    # Vulkan's remainder is x - y * trunc(x / y), which jumps at whole quotients.
    approximate("arith.remf", 2, lambda a, b: require(0.01 < abs(a / b) % 1 < 0.99 and
                                                      abs(a / b) < 20) and math.fmod(a, b), FLOATS)
    approximate("math.fma", 3, lambda a, b, c: float(a * b + c), FLOATS)
    approximate("math.sqrt", 1, math.sqrt, FLOATS)
    approximate("math.rsqrt", 1, lambda x: math.pow(x, -0.5) if require(x > 0) else 0, FLOATS)
    approximate("math.atan2", 2, math.atan2)
    approximate("math.powf", 2, math.pow)
    for name in ("acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log "
                 "log10 log1p log2 sin sinh tan tanh").split():
        approximate(f"math.{name}", 1, getattr(math, name))

    tests: dict[str, Callable[[float], bool]] = {
        "isnan": math.isnan, "isinf": math.isinf, "isfinite": math.isfinite,
        "isnormal": lambda x: math.isfinite(x) and x != 0}
    ops += [Op(f"math.{name}", FLOATS, 1, test, gives_bool=True) for name, test in tests.items()]
    predicates = {order + name: float_comparison(getattr(operator, name), order == "u")
                  for order in "ou" for name in "eq ne lt le gt ge".split()}
    for name, ordered, unordered in (("ord", True, False), ("uno", False, True),
                                     ("true", True, True), ("false", False, False)):
        predicates[name] = float_comparison((lambda a, b: True) if ordered else
                                            (lambda a, b: False), unordered)
    return ops + [Op(f"arith.cmpf {name},", FLOATS, 2, relation, gives_bool=True)
                  for name, relation in predicates.items()]


OPS = integer_ops() + float_ops()


def find_op(name: str) -> Op:
    return next(op for op in OPS if op.text.rstrip(",") == name)


def list_casts(source: str, result: str) -> list[str]:
    """The ops that convert between two different types."""
    widens = BITS[source] < BITS[result]
    if source in FLOATS and result in FLOATS:
        return ["arith.extf" if widens else "arith.truncf"]
    if "index" in (source, result):
        return [] if source in FLOATS or result in FLOATS else [
            "arith.index_cast", "arith.index_castui", "index.casts", "index.castu"]
    bitcast = ["arith.bitcast"] if BITS[source] == BITS[result] else []
    if source in FLOATS:
        return ["arith.fptosi", "arith.fptoui"] + bitcast
    if result in FLOATS:
        return ["arith.sitofp", "arith.uitofp"] + bitcast
    return ["arith.extsi", "arith.extui"] if widens else ["arith.trunci"]


def cast(name: str, value: Any, source: str, result: str) -> Any:
    if name == "arith.bitcast":
        value = struct.unpack(CODES[result], struct.pack(CODES[source], value))[0]
        require(not math.isnan(value))
    elif name.startswith("arith.fpto"):
        low = 0 if name.endswith("ui") else -1 << BITS[result] - 1
        require(math.isfinite(value) and low <= value and int(value) < low + (1 << BITS[result]))
    elif name.endswith(("ui", "castu", "uitofp")):
        value = unsigned(value, source)
    converted = fit(value, result)
    # Vulkan leaves the rounding of a conversion to the device.
    require(result not in FLOATS or converted == value or math.isnan(value))
    return converted
