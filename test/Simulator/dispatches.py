"""Finds dispatches that keep a report's formulas, as awkward as the formulas let them be."""
from __future__ import annotations

import random
from typing import Iterable, NamedTuple, Sequence

import tree
from arithmetic import HALF, MASK, WORD, signed
from formulas import Formula, FormulaError, Values
from simulator import Point, Trial
from tree import Kernel, Language, Space


class Device(NamedTuple):
    name: str
    most_groups_x: int
    most_bytes: int


# By their one subgroup size.
DEVICES = {8: Device("lavapipe", 65535, 2**27), 32: Device("nvidia-rtx5090", HALF - 1, MASK)}
MOST_GROUPS = 65535
GROUPS = ("groups.x", "groups.y", "groups.z")

ORDINARY = [1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 32, 33, 64, 100, 256, 1000, 1024]
# Each host value takes these in turn, as far as the formulas allow.
EDGES = [0, MASK, HALF, 1, HALF - 1, MASK - 3]
AWKWARD = [*EDGES, *EDGES, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 255, 256, 65535, 65536,
           2**28, 2**29, 2**30, 2**30 + 1, 3 * 2**30, WORD // 3 + 1, HALF + 1, HALF - 4, HALF - 8,
           MASK - 1, MASK - 7, MASK - 15, MASK - 31]
SEARCH_STEPS = 1000


class Range(NamedTuple):
    low: int
    high: int
    # Every value is a multiple of this.
    unit: int = 1

    def nearest(self, number: int) -> int:
        return max(self.low, min(self.high, number)) // self.unit * self.unit

    def from_bits(self, bits: int) -> int:
        return self.nearest(signed(bits) if self.low < 0 else bits)


UNSIGNED, SIGNED = Range(0, MASK), Range(-HALF, HALF - 1)


class Dispatches:
    """The dispatches of one kernel that keep some formulas, its device's limits and its flags."""

    def __init__(self, kernel: Kernel, language: Language, formulas: Iterable[str],
                 dice: random.Random) -> None:
        self.kernel, self.dice, device = kernel, dice, DEVICES[kernel.lanes]
        arrays = tree.arrays_of(kernel.body)
        self.buffers = [array for array in arrays if array.space == Space.BUFFER]
        # A report reads an integer of MLIR, which has no sign of its own, as signed.
        self.word = SIGNED if language == Language.MLIR else UNSIGNED
        self.ranges = {name: SIGNED if name == "m" else self.word for name in kernel.host_values}
        if kernel.assumed is not None:
            self.ranges["n"] = Range(kernel.assumed, kernel.assumed)
        for axis, most, stated in zip(GROUPS, (device.most_groups_x, MOST_GROUPS, MOST_GROUPS),
                                      (kernel.groups, kernel.layers, 1)):
            self.ranges[axis] = Range(stated, stated) if kernel.states_groups else Range(1, most)
        self.sizes = [f"bytes({buffer.name})" for buffer in self.buffers]
        for size, buffer in zip(self.sizes, self.buffers):
            self.ranges[size] = (Range(4 * buffer.shape[0], 4 * buffer.shape[0], 4)
                                 if buffer.is_sized else Range(4, device.most_bytes // 4 * 4, 4))

        # The other names of each buffer.
        self.aliases = {buffer.name: buffer.name for buffer in self.buffers}
        for at, buffer in enumerate(self.buffers):
            binding = at if language == Language.MLIR else arrays.index(buffer) + 1
            for alias in (f"arg{at}", f"0:{binding}", f"Block{binding}"):
                self.aliases[alias] = buffer.name
        self.formulas: list[Formula] = []
        for formula in dict.fromkeys(formulas):
            self.require(formula)

    def require(self, formula: str) -> None:
        self.formulas.append(Formula(formula, self.read))

    def read(self, term: str) -> tuple[str, int]:
        """The key of a term in `ranges`, and what its value is divided by."""
        term = term.removeprefix("host.")
        if term in self.ranges:
            return term, 1
        if term.endswith(".dim0") and term[:-5] in self.aliases:
            return f"bytes({self.aliases[term[:-5]]})", 4
        function, _, argument = term.rstrip(")").partition("(")
        if function in ("apart", "same", "robust"):
            # The simulator gives each buffer memory of its own, and drops no access.
            self.ranges[term] = Range(int(function == "apart"), int(function == "apart"))
            return term, 1
        if argument not in self.aliases or function not in ("bytes", "highest", "lowest",
                                                            "distinct"):
            raise FormulaError(f"the kernel has no term '{term}'")
        name = self.aliases[argument]
        if function != "bytes" and f"highest({name})" not in self.ranges:
            self.ranges.update({f"highest({name})": self.word, f"lowest({name})": self.word,
                                f"distinct({name})": Range(0, 1)})
            self.require(f"highest({name}) - lowest({name}) >= "
                         f"distinct({name}) * (bytes({name}) / 4 - 1)")
        return f"{function}({name})", 1

    def fix(self, term: str, value: int) -> bool:
        """Gives a term one value. False if it cannot have that value."""
        key, divisor = self.read(term)
        low, high, _ = self.ranges[key]
        self.ranges[key] = Range(value * divisor, value * divisor)
        return low <= value * divisor <= high

    def broken(self, values: Values) -> list[Formula]:
        return [formula for formula in self.formulas if not formula.holds(values)]

    def keeps(self, trial: Trial) -> bool:
        values = {key: limits.low for key, limits in self.ranges.items()}
        values.update(zip(GROUPS, trial.groups))
        values.update((name, signed(bits) if self.ranges[name].low < 0 else bits)
                      for name, bits in trial.host.items())
        for buffer in self.buffers:
            name, length = buffer.name, trial.lengths[buffer.name]
            values[f"bytes({name})"] = 4 * length
            if f"highest({name})" in values:
                numbers = [self.word.from_bits(bits) for bits in trial.contents[name][:length]]
                values.update({f"highest({name})": max(numbers), f"lowest({name})": min(numbers),
                               f"distinct({name})": len(set(numbers)) == length})
        return not self.broken(values)

    def find(self, is_ordinary: bool) -> Values | None:
        """Some dispatch that keeps the formulas. An ordinary one has small, positive values."""
        dice = self.dice
        values = {key: limits.high if key in self.sizes
                  else limits.nearest(1 if key in GROUPS else 0 if "(" in key else 3)
                  for key, limits in self.ranges.items()}
        broken = self.broken(values)
        for _ in range(SEARCH_STEPS):
            if not broken:
                break
            formula = dice.choice(broken)
            if not formula.terms:
                break
            key = dice.choice(formula.terms)
            limits = self.ranges[key]
            near = dice.choice([*formula.constants, *(values[term] for term in formula.terms)])
            number = dice.choice([dice.choice(ORDINARY), near + dice.randint(-1, 1),
                                  dice.randint(1, 40)])
            if not is_ordinary:
                number = dice.choice([number, -number, limits.from_bits(dice.choice(AWKWARD))])
            elif key in self.kernel.host_values:
                number = max(1, min(number, 65536))
            changed = {**values, key: limits.nearest(number * dice.choice([1, limits.unit]))}
            still_broken = self.broken(changed)
            if len(still_broken) <= len(broken) or dice.random() < 0.1:
                values, broken = changed, still_broken
        return None if broken else values

    def move(self, values: Values, key: str, target: int) -> None:
        """Takes one term to `target`, or else to the edge of what the formulas allow on the way."""
        limits = self.ranges[key]
        good, bad = values[key], limits.nearest(target)
        formulas = [formula.holds for formula in self.formulas if key in formula.terms]

        def allows(number: int) -> bool:
            values[key] = number
            for holds in formulas:
                if not holds(values):
                    return False
            return True

        if good == bad or allows(bad):
            return
        # An edge mostly lies near zero, so each step halves the digits before it halves the gap.
        while abs(good - bad) > limits.unit:
            near, far = sorted((good, bad), key=abs)
            middle = (good + bad) // 2
            if abs(far) > 16 * abs(near) + 256:
                middle = (4 * abs(near) + 64) * (1 if far > 0 else -1)
            middle -= middle % limits.unit
            good, bad = (middle, bad) if allows(middle) else (good, middle)
        values[key] = good

    def vary(self, start: Values, turn: int, keeps_sizes: bool = False) -> Values:
        """An awkward dispatch. The first turns give each host value each of EDGES."""
        dice, values = self.dice, dict(start)
        targets = {"groups.x": dice.choice([1, 2, 2, 3, 5, 1000, MASK, MASK]),
                   "groups.y": dice.choice([1, 1, 2, MASK]), "groups.z": dice.choice([1, 1, 1, 2])}
        for at, name in enumerate(self.kernel.host_values):
            bits = (EDGES[turn] if turn < len(EDGES) and (at == 0 or dice.random() < 0.5)
                    else EDGES[turn - len(EDGES)] if at and turn < 2 * len(EDGES)
                    else dice.choice(AWKWARD if dice.random() < 0.5 else ORDINARY))
            targets[name] = self.ranges[name].from_bits(bits)
        keys = list(targets)
        dice.shuffle(keys)
        for key in keys:
            self.move(values, key, targets[key])
        for key, limits in self.ranges.items():
            if key.startswith(("highest", "lowest")):
                self.move(values, key, limits.high if key.startswith("highest") else limits.low)
        for key in () if keeps_sizes else self.sizes:
            self.move(values, key, dice.choice([0, 0, 0, 4 * dice.choice(ORDINARY), MASK]))
        return values

    def workgroups(self, values: Values) -> tuple[Point, ...]:
        """One workgroup or two, of those that are most likely to pass an edge or to meet."""
        dice, (x, y, z) = self.dice, (values[axis] for axis in GROUPS)
        edge = (values[dice.choice(self.kernel.host_values)] & MASK) // self.kernel.size
        first = min(x - 1, dice.choice([0, 0, 0, x, x, edge, 1 << dice.randrange(x.bit_length())]))
        gap = dice.choice([1, 1, 1, 2, x - 1, 1 << dice.randrange(x.bit_length())])
        others = [(other, 0, 0) for other in (first - gap, first + gap) if 0 <= other < x]
        others += [(first, dice.choice([1, y - 1]), 0)] * (y > 1) + [(first, 0, z - 1)] * (z > 1)
        return tuple(dict.fromkeys([(first, 0, 0), dice.choice(others or [(0, 0, 0)])]))

    def contents(self, values: Values, name: str) -> Sequence[int]:
        dice = self.dice
        if f"highest({name})" in values:
            low, high = values[f"lowest({name})"], values[f"highest({name})"]
            if values[f"distinct({name})"]:
                return dice.choice([range(low, high + 1), range(high, low - 1, -1)])
            return dice.choices([low, high, high, dice.randint(low, high)], k=5)
        kind = dice.randrange(5)
        if kind == 0:
            return [dice.choice(AWKWARD)]
        return dice.choices([range(3), range(40), AWKWARD, range(WORD)][kind - 1], k=13)

    def trial(self, values: Values, workgroups: tuple[Point, ...], turns: int) -> Trial:
        x, y, z = (values[axis] for axis in GROUPS)
        return Trial((x, y, z), workgroups,
                     {name: values[name] & MASK for name in self.kernel.host_values},
                     {b.name: values[size] // 4 for b, size in zip(self.buffers, self.sizes)},
                     {b.name: self.contents(values, b.name) for b in self.buffers},
                     self.dice.randrange(8), turns)

    def describe(self, trial: Trial) -> str:
        parts = [f"{name} = {signed(bits) if self.ranges[name].low < 0 else bits}"
                 for name, bits in trial.host.items()]
        parts.append(f"groups = {trial.groups}")
        loaded = {s.array for s in tree.walk(self.kernel.body)
                  if isinstance(s, (tree.Load, tree.AtomicAdd))}
        for buffer in self.buffers:
            if not buffer.is_sized:
                parts.append(f"bytes({buffer.name}) = {4 * trial.lengths[buffer.name]}")
            if buffer in loaded:
                numbers = trial.contents[buffer.name][:trial.lengths[buffer.name]]
                parts.append(f"{buffer.name} repeats {numbers[:16]}")
        return ", ".join([*parts, f"running {' '.join(map(str, trial.workgroups))}"])
