"""Reads the conditions of a proof as a host would, and tells whether a trial keeps them."""
from __future__ import annotations

import ast
import operator
import re
from typing import Callable

from simulator import WORD, Trial, signed
from tree import Kernel

OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.floordiv, ast.Mod: operator.mod}
FUNCTIONS: dict[str, Callable[[list[int]], int]] = {
    "min": min, "max": max, "unsigned": lambda a: a[0] % WORD,
    "signed": lambda a: signed(a[0] % WORD)}
RELATIONS = {"at most": operator.le, "at least": operator.ge}


def evaluate(node: ast.expr, names: dict[str, int]) -> int:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.Name(name):
            return names[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -evaluate(operand, names)
        case ast.BinOp(left, sign, right):
            return OPERATORS[type(sign)](evaluate(left, names), evaluate(right, names))
        case ast.Call(ast.Name(name), arguments):
            return FUNCTIONS[name]([evaluate(argument, names) for argument in arguments])
    raise ValueError(f"a condition has an unknown kind of term: {ast.unparse(node)}")


def reword(condition: str) -> str:
    """The condition as "LEFT is at most RIGHT" or "at least", each side in Python's syntax."""
    for pattern, replacement in [
            (r"the dispatch has (at \w+) (.*) workgroups? along (\w)", r"groups_\3 is \1 \2"),
            (r"the group count along (\w)", r"groups_\1"),
            (r"'(\w+)' holds (at least .*) bytes", r"bytes_\1 is \2"),
            (r"the size of '(\w+)'", r"bytes_\1"),
            (r"dimension 0 of '?(\w+)'?", r"length_\1"),
            (r"is not negative", "is at least 0"),
            (r"\bhost\.|'", ""), (" x ", " * ")]:
        condition = re.sub(pattern, replacement, condition)
    return condition


def keeps(kernel: Kernel, trial: Trial, condition: str) -> bool:
    if condition.startswith("no other buffer overlaps"):
        return True
    names = {"n": trial.n}
    for axis, counters in zip("xyz", zip(*trial.workgroups)):
        names[f"groups_{axis}"] = max(counters) + 1
    if condition.startswith("the dispatch has one workgroup along"):
        return all(names[f"groups_{axis}"] == 1 for axis in re.findall(r"\b[xyz]\b", condition))
    for array in kernel.arrays:
        names[f"length_{array.name}"] = array.shape[0]
        names[f"bytes_{array.name}"] = 4 * array.shape[0]
    parts = re.fullmatch(r"(.*) is (at most|at least) (.*)", reword(condition))
    if not parts:
        raise ValueError(f"the wording of this condition is new: {condition}")
    try:
        left, right = (evaluate(ast.parse(side, mode="eval").body, names)
                       for side in (parts[1], parts[3]))
    except ZeroDivisionError:
        return False
    return bool(RELATIONS[parts[2]](left, right))
