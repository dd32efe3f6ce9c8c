"""What each operation of the tree computes on numbers of 32 bits, in each language."""
from __future__ import annotations

import operator
from typing import Callable

import floats
from tree import Language

WORD = 2**32
HALF = 2**31
MASK = WORD - 1


def signed(number: int) -> int:
    return number - WORD if number >= HALF else number


def quotient(left: int, right: int) -> int:
    """The signed quotient, rounded towards zero."""
    left, right = signed(left), signed(right)
    size = abs(left) // abs(right)
    return (size if (left < 0) == (right < 0) else -size) & MASK


def remainder(left: int, right: int) -> int:
    return (left - right * quotient(left, right)) & MASK


def extend(number: int, bits: int) -> int:
    """The low bits of a number, with their sign extended."""
    sign = 1 << bits - 1
    return ((number & 2 * sign - 1 ^ sign) - sign) & MASK


ORDERS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
# Each operation as Python source, for operands on which all languages agree. A number is held
# without a sign, and flipping its top bit turns the signed order into the unsigned one.
FORMS = {
    "add": f"({{}} + {{}} & {MASK})", "sub": f"({{}} - {{}} & {MASK})",
    "mul": f"({{}} * {{}} & {MASK})", "divu": "({} // {})", "remu": "({} % {})",
    "mulhi": "({} * {} >> 32)",
    "divs": "quotient({}, {})", "rems": "remainder({}, {})",
    "and": "({} & {})", "or": "({} | {})", "xor": "({} ^ {})",
    "shl": f"({{}} << {{}} & {MASK})", "shru": "({} >> {})",
    "shrs": f"(({{}} ^ {HALF}) - {HALF} >> {{}} & {MASK})",
    "minu": "min({}, {})", "maxu": "max({}, {})",
    "mins": f"(min({{}} ^ {HALF}, {{}} ^ {HALF}) ^ {HALF})",
    "maxs": f"(max({{}} ^ {HALF}, {{}} ^ {HALF}) ^ {HALF})",
    # A cast to 8 or 16 bits and back. The right operand is that constant.
    "lowu": "({} % (1 << {}))", "lows": "extend({}, {})",
    "eq": "({} == {})", "ne": "({} != {})",
    **{f"u{name}": f"({{}} {sign} {{}})" for name, sign in ORDERS.items()},
    **{f"s{name}": f"({{}} ^ {HALF} {sign} {{}} ^ {HALF})" for name, sign in ORDERS.items()}}
HELPERS = {"quotient": quotient, "remainder": remainder, "extend": extend}
OPERATIONS: dict[str, Callable[[int, int], int]] = {
    name: eval(f"lambda a, b: {form.format('a', 'b')}", dict(HELPERS))
    for name, form in FORMS.items()}
# The operations that may wrap, on numbers without bounds.
EXACT: dict[str, Callable[[int, int], int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul,
    "shl": lambda a, b: a << b % 32}

DIVISIONS = frozenset(["divu", "remu", "divs", "rems"])
SHIFTS = frozenset(["shl", "shru", "shrs"])
ZERO_DIVISOR = "a division by zero"
NEGATIVE_OPERAND = "a remainder with a negative operand"
# The rule that reports each of those.
RULES = {ZERO_DIVISOR: "zero-step", NEGATIVE_OPERAND: "negative-remainder"}


def is_plain(operation: str, right: int | None, language: Language) -> bool:
    """Whether FORMS holds for every left operand. `right` is None if it is no constant."""
    if operation in SHIFTS:
        return right is not None and right < 32
    if operation in DIVISIONS:
        return right not in (None, 0, MASK) and (operation, language) != ("rems", Language.GLSL)
    return operation not in floats.OPERATIONS


def compute(operation: str, left: int, right: int, language: Language) -> int | str:
    """The result, or else the reason why the language leaves it undefined."""
    if operation in floats.OPERATIONS:
        return floats.compute(operation, left, right, language)
    if operation in SHIFTS and right >= 32:
        if language != Language.WGSL:
            return "a shift by 32 or more"
        right %= 32
    elif operation in DIVISIONS:
        if right == 0 or (operation[-1] == "s" and left == HALF and right == MASK):
            if language == Language.WGSL:
                return left if operation.startswith("div") else 0
            return "a signed quotient that overflows" if right else ZERO_DIVISOR
        if operation == "rems" and (left | right) >= HALF and language == Language.GLSL:
            return NEGATIVE_OPERAND
    return OPERATIONS[operation](left, right)
