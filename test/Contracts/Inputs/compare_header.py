"""compare_header.py COMPILER [COUNT]: holds generated C against Formula's evaluator and Python.

Each kernel has one random formula as its statement, and no condition.
"""
import json
import operator
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable

Values = dict[str, int]
Formula = tuple[str, Callable[[Values], int]]
RANGES = {"a": (0, 2**32 - 1), "b": (-2**31, 2**31 - 1),
          "c": (0, 2**64 - 1), "d": (-2**63, 2**63 - 1)}
SHADER = """struct P { a: u32, b: i32, c: u64, d: i64 }
@group(0) @binding(0) var<uniform> p: P;
@compute @workgroup_size(1) fn main() { _ = p.a; }
"""


def shift(a: int, b: int) -> int:
    if not 0 <= b <= 1024:
        raise ArithmeticError
    return a << b


NUMBERS: dict[str, Any] = {
    "({} + {})": operator.add, "({} - {})": operator.sub, "({} * {})": operator.mul,
    "({} / {})": operator.floordiv, "({} % {})": operator.mod, "({} << {})": shift,
    "min({}, {})": min, "max({}, {})": max, "ceil_div({}, {})": lambda a, b: -(-a // b)}
COMPARISONS: dict[str, Any] = {
    "({} < {})": operator.lt, "({} <= {})": operator.le, "({} > {})": operator.gt,
    "({} >= {})": operator.ge, "({} == {})": operator.eq, "({} != {})": operator.ne}


def combine(table: dict[str, Any], left: Formula, right: Formula) -> Formula:
    form, function = random.choice(list(table.items()))

    def evaluate(values: Values) -> int:
        result = int(function(left[1](values), right[1](values)))
        if abs(result) >= 2**1024:
            raise ArithmeticError
        return result
    return form.format(left[0], right[0]), evaluate


def make_number(depth: int) -> Formula:
    if depth == 0:
        name = random.choice(list(RANGES))
        number = random.choice([0, 1, -1, 3, 64, 1000, 2**62, -2**63])
        if random.random() < 0.7:
            return name, lambda values: values[name]
        return f"({number})", lambda _: number
    if random.random() < 0.1:
        return make_claim(depth - 1)
    return combine(NUMBERS, make_number(depth - 1), make_number(random.randrange(depth)))


def make_claim(depth: int) -> Formula:
    if depth < 2 or random.random() < 0.6:
        return combine(COMPARISONS, make_number(depth), make_number(random.randint(0, depth)))
    (left, first), (right, second) = make_claim(depth - 1), make_claim(depth - 1)
    choices: list[Formula] = [
        (f"({left} && {right})", lambda values: first(values) and second(values)),
        (f"({left} || {right})", lambda values: first(values) or second(values)),
        (f"(!{left})", lambda values: not first(values))]
    return random.choice(choices)


def pick(low: int, high: int) -> int:
    number = random.choice([low, high, low + 1, high - 1, random.randint(-3, 3),
                            random.randint(-70, 1100),
                            2**random.randrange(64) - random.randrange(2),
                            random.randint(low, high)])
    return min(max(int(number), low), high)


def holds(claim: Formula, values: Values) -> bool:
    try:
        return bool(claim[1](values))
    except ArithmeticError:
        return False


def evaluate_with_formula(claim: Formula, points: list[Values]) -> list[bool]:
    def substitute(point: Values) -> str:
        # A literal has only 64 signed bits.
        texts = {name: "(({} << 32) + {})".format(*divmod(point[name], 2**32)) for name in point}
        return re.sub(r"\b[a-d]\b", lambda name: texts[name[0]], claim[0])
    values = subprocess.check_output(["evaluate-formulas"],
                                     input="\n".join(map(substitute, points)), text=True)
    return [value == "1" for value in values.split()]


random.seed(1)
points = [{name: pick(*ends) for name, ends in RANGES.items()} for _ in range(300)]
claims: list[Formula] = []
while len(claims) != int((sys.argv + ["30"])[2]):
    claim = make_claim(3)
    if 0 < sum(holds(claim, point) for point in points) < len(points):
        claims.append(claim)
for index in range(len(claims)):
    Path(f"f{index}.wgsl").write_text(SHADER)
Path("random.yaml").write_text(json.dumps({
    "version": 1, "devices": ["lavapipe"],
    "inputs": [{"files": f"f{index}.wgsl", "assume": [claim[0]]}
               for index, claim in enumerate(claims)]}))
subprocess.run(["gpu-validate", "header", "--project=random.yaml", "-o", "random.h"], check=True)

rows = ",\n".join("{" + ", ".join(f"{number % 2**64}u" for number in point.values()) + "}"
                  for point in points)
calls = "\n".join(f"TRY(f{index})" for index in range(len(claims)))
Path("random.c").write_text(f"""#include "random.h"
#include <stdio.h>
static const uint64_t points[][4] = {{{rows}}};
#define TRY(f) for (i = 0; i != {len(points)}; ++i) {{ \\
  struct f##_main_dispatch d = {{.groups = {{1, 1, 1}}, .buffers.p.bytes = 24, \\
  .values = {{points[i][0], points[i][1], points[i][2], points[i][3]}}}}; \\
  putchar(f##_main_check(&d) ? '0' : '1'); }} puts("");
int main(void) {{ int i; {calls} return 0; }}
""")
subprocess.run([sys.argv[1], "-xc", "-std=c99", "-pedantic", "-Wall", "-Werror", "-ftrapv",
                "random.c", "-o", "random"], check=True)
lines = subprocess.check_output(["./random"], text=True).split()
assert len(lines) == len(claims)
for claim, line in zip(claims, lines):
    evaluated = evaluate_with_formula(claim, points)
    for point, digit, value in zip(points, line, evaluated, strict=True):
        assert holds(claim, point) == value == (digit == "1"), (claim[0], point, digit, value)
