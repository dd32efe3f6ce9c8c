"""Finds dispatches that keep a report's formulas, as awkward as the formulas let them be."""
from __future__ import annotations

import itertools
import math
import random
import re
from typing import Iterable, NamedTuple, Sequence

import floats
import tree
from arithmetic import HALF, MASK, WORD, signed
from formulas import Formula, FormulaError, Values
from simulator import Point, Trial
from tree import Array, Kernel, Language, Space


class Device(NamedTuple):
    name: str
    most_groups_x: int
    most_bytes: int
    most_descriptors: int


# By their one subgroup size.
DEVICES = {8: Device("lavapipe", 65535, 2**27, 32),
           32: Device("nvidia-rtx5090", HALF - 1, MASK, 2**20)}
MOST_GROUPS = 65535
GROUPS = ("groups.x", "groups.y", "groups.z")
# The terms for the axes of an image, with an extent that both devices allow.
EXTENTS = {"width": 16384, "height": 16384, "depth": 2048}
# No limit of the device applies to the memory behind an address.
MOST_ADDRESSED_BYTES = 2**33
# A dispatch with no more workgroups is run in full if they draw numbers from one counter.
FEW_GROUPS = 5

ORDINARY = [1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 32, 33, 64, 100, 256, 1000, 1024]
# Each host value takes these in turn, as far as the formulas allow.
EDGES = [0, MASK, HALF, 1, HALF - 1, MASK - 3]
AWKWARD = [*EDGES, *EDGES, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 255, 256, 65535, 65536,
           2**28, 2**29, 2**30, 2**30 + 1, 3 * 2**30, WORD // 3 + 1, HALF + 1, HALF - 4, HALF - 8,
           MASK - 1, MASK - 7, MASK - 15, MASK - 31]
FLOATS = [floats.to_bits(number) for number in (
    0, 0.5, 1 - 2**-24, 1, 1.5, 3, 255.5, 2**31, 2**32, 3e38, math.inf, math.nan, -0.0, -1e-10,
    -0.5, -1, -7.5, -3e38, -math.inf)]
SEARCH_STEPS = 1000
APART = re.compile(r"apart\((.+?), (.+?)\)")
# The float `w` is held as a number of quarters. These are the integers that a formula makes of it.
ROUNDED = {"ceil": "ceil_div(w, 4)", "whole": "(w % 4 == 0)",
           "int": "(max(w, 0) / 4 + ceil_div(min(w, 0), 4))"}
ROUNDING = re.compile(r"`(ceil|whole|int)\((?:host\.)?w\)`")
# An element of an array of descriptors that a host value chooses.
CHOSEN = re.compile(r"(?P<table>many)\[(?P<index>[a-z][^]]*)]")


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


def extents_of(image: Array) -> list[str]:
    return [f"{axis}({image.name})" for axis in EXTENTS][:len(image.shape)]


def dividers(divisor: int) -> list[tuple[int, int]]:
    """Multipliers, each with its shift. The first pair is for a kernel that adds the dividend.

    The others are for one that does not, and divide rightly by only some divisors.
    """
    bits = (divisor - 1).bit_length()
    return [(-(-(WORD << shift) // divisor) & MASK, shift) for shift in range(bits, -1, -1)[:3]]


class Dispatches:
    """The dispatches of one kernel that keep some formulas, its device's limits and its flags."""

    def __init__(self, kernel: Kernel, language: Language, formulas: Iterable[str],
                 dice: random.Random) -> None:
        self.kernel, self.dice, device = kernel, dice, DEVICES[kernel.lanes]
        arrays = tree.arrays_of(kernel.body)
        self.buffers = [a for a in tree.memories_of(kernel.body) if a.space == Space.BUFFER]
        self.tables = [array for array in arrays if array.descriptors]
        self.images = [array for array in arrays if array.space == Space.IMAGE]
        # A report reads an integer of MLIR, which has no sign of its own, as signed.
        self.word = SIGNED if language == Language.MLIR else UNSIGNED
        self.ranges = {name: SIGNED if name == "m" else self.word for name in kernel.host_values}
        if "w" in self.ranges:
            self.ranges["w"] = Range(-2**24, 2**24)
        if kernel.assumed is not None:
            self.ranges["n"] = Range(kernel.assumed, kernel.assumed)
        for axis, most, stated in zip(GROUPS, (device.most_groups_x, MOST_GROUPS, MOST_GROUPS),
                                      (kernel.groups, kernel.layers, 1)):
            self.ranges[axis] = Range(stated, stated) if kernel.states_groups else Range(1, most)
        self.sizes = [f"bytes({buffer.name})" for buffer in self.buffers]
        for size, buffer in zip(self.sizes, self.buffers):
            most = MOST_ADDRESSED_BYTES if buffer.alignment else device.most_bytes // 4 * 4
            self.ranges[size] = (Range(4 * buffer.shape[0], 4 * buffer.shape[0], 4)
                                 if buffer.is_sized else Range(4, most, 4))
            if buffer.alignment:
                self.ranges[buffer.name] = Range(0, 2**48)
        for table in self.tables:
            # GLSL itself sizes an array of descriptors whose indices are all constants.
            count, is_open = len(table.descriptors), not table.is_sized and any(
                s.array is table and not isinstance(s.indices[0], tree.Constant)
                for s in tree.walk(kernel.body) if isinstance(s, tree.Access))
            self.sizes.append(f"length({table.name})")
            self.ranges[self.sizes[-1]] = Range(1 if is_open else count, count)
        for image in self.images:
            self.sizes += extents_of(image)
            self.ranges.update(zip(extents_of(image), (Range(1, e) for e in EXTENTS.values())))
            self.ranges[f"robust({image.name})"] = Range(int(language == Language.WGSL), 1)
        # The buffers that may be bound to one range, unless a formula forbids it. WebGPU always
        # does, since each is declared writable.
        self.pairs = [] if language == Language.WGSL else list(itertools.combinations(
            sorted(buffer.name for buffer in self.buffers if not buffer.counts_bytes), 2))
        self.ranges.update((f"same({one},{other})", Range(0, 1)) for one, other in self.pairs)

        # Each buffer and image, by each of its names.
        self.named: dict[str, Array] = {}
        for at, array in enumerate(array for array in arrays if array.space.is_bound):
            binding = at if language == Language.MLIR else arrays.index(array) + 1
            self.named.update(dict.fromkeys(
                [array.name, f"{array.name}.at", f"arg{at}", f"0:{binding}", f"Block{binding}"],
                array))
        self.named.update((buffer.name + member, buffer) for table in self.tables
                          for buffer in table.descriptors for member in ("", ".at"))
        # The terms that stand for one element of a buffer, each with that buffer and the index.
        self.elements: dict[str, tuple[str, int]] = {}
        self.formulas: list[Formula] = []
        for formula in dict.fromkeys(formulas):
            self.require(formula)
        for key, (name, _) in self.elements.items():
            if f"highest({name})" in self.ranges:
                # The contents that are made for `distinct` leave no room for a chosen element.
                self.require(f"lowest({name}) <= `{key}` && `{key}` <= highest({name}) && "
                             f"!distinct({name})")
        # What the formulas ask of the multiplier, which has to change whenever `n` does.
        self.divisions = [formula for formula in self.formulas if "multiplier" in formula.terms]

    def require(self, formula: str) -> None:
        # A claim about `many[n]` is about whichever buffer `n` chooses.
        if chosen := CHOSEN.search(formula):
            table = next(table for table in self.tables if table.name == chosen["table"])
            for at, buffer in enumerate(table.descriptors):
                self.require(f"{chosen['index']} != {at} || "
                             f"({formula.replace(chosen[0], buffer.name).replace('`', '')})")
            # If `n` chooses none, the other buffers must still be apart.
            element = chosen[0]
            rest = APART.sub(lambda claim: "0 == 0" if element in claim[0] else claim[0], formula)
            if element not in rest:
                self.require(rest)
            return
        formula = ROUNDING.sub(lambda term: ROUNDED[term[1]], formula)
        # Two bindings here are either the very same range or apart.
        self.formulas.append(Formula(APART.sub(self.spell_apart, formula), self.read))

    def spell_apart(self, claim: re.Match[str]) -> str:
        """The name of an array of descriptors stands for each of its buffers."""
        tables = {table.name: [each.name for each in table.descriptors] for table in self.tables}
        pairs = itertools.product(*(tables.get(name, [name]) for name in claim.groups()))
        claims = (f"!same({one}, {other})" if one != other else "0 != 0" for one, other in pairs)
        return f"({' && '.join(claims)})"

    def read(self, term: str) -> tuple[str, int]:
        """The key of a term in `ranges`, and what its value is divided by."""
        term = term.strip("`").removeprefix("host.")
        if term in self.ranges:
            return term, 1
        if term.endswith(".dim0") and term[:-5] in self.named:
            return f"bytes({self.named[term[:-5]].name})", 4
        if (element := re.fullmatch(r"(.+)\[(\d+)]", term)) and element[1] in self.named:
            array = self.named[element[1]]
            key = f"{array.name}[{element[2]}]"
            self.elements[key] = array.name, int(element[2])
            self.ranges.setdefault(key, SIGNED if array.has_sign else self.word)
            return key, 1
        function, _, arguments = term.rstrip(")").partition("(")
        names = sorted(self.named[name].name if name in self.named else name
                       for name in arguments.split(","))
        key, name = f"{function}({','.join(names)})", names[0]
        if function == "same":
            self.ranges.setdefault(key, Range(0, 0))
        elif key not in self.ranges:
            if f"bytes({name})" not in self.ranges or function not in ("highest", "lowest",
                                                                       "distinct"):
                raise FormulaError(f"the kernel has no term '{term}'")
            numbers = SIGNED if self.named[name].has_sign else self.word
            self.ranges.update({f"highest({name})": numbers, f"lowest({name})": numbers,
                                f"distinct({name})": Range(0, 1)})
            self.require(f"highest({name}) - lowest({name}) >= "
                         f"distinct({name}) * (bytes({name}) / 4 - 1)")
        return key, 1

    def fix(self, term: str, value: int) -> bool:
        """Gives a term one value. False if it cannot have that value."""
        if chosen := CHOSEN.search(term):
            return all([self.fix(term.replace(chosen[0], buffer.name).replace("`", ""), value)
                        for table in self.tables for buffer in table.descriptors])
        if ROUNDING.fullmatch(term):
            self.require(f"{term} == {value}")
            return True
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

    def assign(self, values: Values, key: str, number: int) -> None:
        """Sets one term. For a new `n`, the host computes its multiplier and its shift anew."""
        values[key] = number
        if key == "n" and self.divisions and number:
            for pair in dividers(number & MASK):
                for name, bits in zip(("multiplier", "shift"), pair):
                    values[name] = self.ranges[name].from_bits(bits)
                if all(formula.holds(values) for formula in self.divisions):
                    break

    def find(self, is_ordinary: bool) -> Values | None:
        """Some dispatch that keeps the formulas. An ordinary one has small, positive values."""
        dice = self.dice
        values = {key: limits.high if key in self.sizes
                  else limits.nearest(3 if key in tree.HOST_VALUES else 0)
                  for key, limits in self.ranges.items()}
        self.assign(values, "n", values["n"])
        broken = self.broken(values)
        for _ in range(SEARCH_STEPS):
            if not broken:
                break
            formula = dice.choice(broken)
            if not formula.terms:
                break
            key = dice.choice(formula.terms)
            limits = self.ranges[key]
            if key.startswith("same("):
                continue
            near = dice.choice([*formula.constants, *(values[term] for term in formula.terms)])
            number = dice.choice([dice.choice(ORDINARY), near + dice.randint(-1, 1),
                                  dice.randint(1, 40), dice.randint(0, abs(near))])
            if not is_ordinary:
                number = dice.choice([number, -number, limits.from_bits(dice.choice(AWKWARD))])
            elif key in self.kernel.host_values:
                number = max(1, min(number, 65536))
            changed = dict(values)
            self.assign(changed, key, limits.nearest(number * dice.choice([1, limits.unit])))
            still_broken = self.broken(changed)
            if len(still_broken) <= len(broken) or dice.random() < 0.1:
                values, broken = changed, still_broken
        return None if broken else values

    def needs_more_descriptors(self) -> bool:
        """Whether the formulas can be kept with more descriptors than the simulator has."""
        own, most = dict(self.ranges), DEVICES[self.kernel.lanes].most_descriptors
        self.ranges.update((key, Range(1, most)) for key, limits in own.items()
                           if key.startswith("length(") and limits.low == 1)
        found = self.find(is_ordinary=True)
        self.ranges = own
        return found is not None

    def move(self, values: Values, key: str, target: int) -> None:
        """Takes one term to `target`, or else to the edge of what the formulas allow on the way."""
        limits = self.ranges[key]
        good, bad = values[key], limits.nearest(target)
        keys = {key, "multiplier", "shift"} if key == "n" and self.divisions else {key}
        formulas = [formula.holds for formula in self.formulas if keys & {*formula.terms}]
        best = dict(values)

        def allows(number: int) -> bool:
            self.assign(values, key, number)
            for holds in formulas:
                if not holds(values):
                    return False
            best.update(values)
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
        values.update(best)

    def vary(self, start: Values, turn: int, keeps_memory: bool = False) -> Values:
        """An awkward dispatch. The first turns give each host value each of EDGES."""
        dice, values = self.dice, dict(start)
        targets = {"groups.x": dice.choice([1, 2, 2, 3, 5, 1000, MASK, MASK]),
                   "groups.y": dice.choice([1, 1, 2, MASK]), "groups.z": dice.choice([1, 1, 1, 2])}
        for at, name in enumerate(self.kernel.host_values):
            bits = (EDGES[turn] if turn < len(EDGES) and (at == 0 or dice.random() < 0.5)
                    else EDGES[turn - len(EDGES)] if at and turn < 2 * len(EDGES)
                    else dice.choice(AWKWARD if dice.random() < 0.5 else ORDINARY))
            targets[name] = self.ranges[name].from_bits(bits)
        if "shift" in targets and dice.random() < 0.6:
            targets["shift"] = dice.choice([dice.randrange(5), dice.randrange(34)])
        for key, limits in self.ranges.items():
            if key.startswith("highest("):
                targets[key] = dice.choice([limits.high, limits.high, dice.choice(ORDINARY)])
            elif key in self.elements:
                targets[key] = limits.from_bits(dice.choice(AWKWARD))
            elif key.startswith(("lowest(", "distinct(")):
                targets[key] = dice.choice([limits.low, limits.low, limits.low, 1])
        if not keeps_memory:
            # The search for a first dispatch may have left a size that holds the other terms back.
            for key in self.sizes:
                self.move(values, key, self.ranges[key].high)
            for image in self.images:
                self.move(values, f"robust({image.name})", dice.randrange(2))
        # A term that another has held back may get further in a second round.
        for key in dice.sample(list(targets), len(targets)) * 2:
            self.move(values, key, targets[key])
        if not keeps_memory:
            self.vary_memory(values)
        return values

    def vary_memory(self, values: Values) -> None:
        """Mostly makes memory as small as it may be, and moves it to where it may be."""
        dice = self.dice
        for key in self.sizes:
            self.move(values, key, dice.choice([0, 0, 0, 4 * dice.choice(ORDINARY), MASK]))
        for buffer in self.buffers:
            if buffer.alignment:
                self.move(values, buffer.name, WORD + dice.choice([0, 1, 2, 4, 4, 8, 12, 16]))
        if dice.random() < 0.5:
            for pair in dice.sample(self.pairs, len(self.pairs)):
                if self.share(values, *pair):
                    break

    def is_limited(self, name: str) -> bool:
        """Whether some term speaks of the numbers in a buffer."""
        return f"highest({name})" in self.ranges or name in dict(self.elements.values())

    def share(self, values: Values, one: str, other: str) -> bool:
        """Binds two buffers to one range if the formulas allow it, if need be with `m` as `n`."""
        if self.is_limited(one) and self.is_limited(other):
            return False
        sizes = [f"bytes({one})", f"bytes({other})"]
        size = max(values[key] for key in sizes)
        shared = {**values, f"same({one},{other})": 1,
                  **{key: self.ranges[key].nearest(size) for key in sizes}}
        if "m" in values and self.broken(shared):
            shared["m"] = self.ranges["m"].nearest(values["n"])
        if self.broken(shared):
            return False
        values.update(shared)
        return True

    def workgroups(self, values: Values) -> tuple[Point, ...]:
        """One workgroup or two, of those that are most likely to pass an edge or to meet."""
        dice, (x, y, z) = self.dice, (values[axis] for axis in GROUPS)
        if "tickets" in self.kernel.topics and x * y * z <= FEW_GROUPS:
            return tuple(itertools.product(range(x), range(y), range(z)))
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
            return dice.choices([low, high, high, high, min(low + 1, high), max(high - 1, low),
                                 dice.randint(low, high)], k=dice.choice([1, 5, 5, 13]))
        if "floats" in self.kernel.topics and dice.random() < 0.8:
            return dice.choices(FLOATS, k=13)
        kind = dice.randrange(5)
        if kind == 0:
            return [dice.choice(AWKWARD)]
        return dice.choices([range(3), range(40), AWKWARD, range(WORD)][kind - 1], k=13)

    def trial(self, values: Values, workgroups: tuple[Point, ...], turns: int) -> Trial:
        x, y, z = (values[axis] for axis in GROUPS)
        # A shared range holds the numbers of the buffer whose numbers have limits.
        shared = [(other, one) if self.is_limited(one) else (one, other)
                  for one, other in self.pairs if values[f"same({one},{other})"]]
        return Trial(
            (x, y, z), workgroups,
            {name: floats.to_bits(values[name] / 4) if name == "w" else values[name] & MASK
             for name in self.kernel.host_values},
            {**{b.name: values[f"bytes({b.name})"] // 4 for b in self.buffers},
             **{table.name: values[f"length({table.name})"] for table in self.tables}},
            {a.name: self.contents(values, a.name) for a in self.buffers + self.images},
            self.dice.randrange(8), turns,
            pinned={place: values[key] for key, place in self.elements.items()},
            extents={i.name: [values[key] for key in extents_of(i)] for i in self.images},
            robust=frozenset(i.name for i in self.images if values[f"robust({i.name})"]),
            addresses={b.name: values[b.name] for b in self.buffers if b.alignment},
            aliases=dict(shared))

    def describe(self, trial: Trial) -> str:
        parts = [f"w = {floats.to_float(bits)}" if name == "w" else
                 f"{name} = {signed(bits) if self.ranges[name].low < 0 else bits}"
                 for name, bits in trial.host.items()]
        parts.append(f"groups = {trial.groups}")
        parts += [f"length({table.name}) = {trial.lengths[table.name]}" for table in self.tables]
        loaded = tree.memories_of([s for s in tree.walk(self.kernel.body)
                                   if isinstance(s, (tree.Load, tree.AtomicAdd))])
        for buffer in self.buffers:
            if not buffer.is_sized:
                parts.append(f"bytes({buffer.name}) = {4 * trial.lengths[buffer.name]}")
            if buffer in loaded or buffer.name in trial.aliases.values():
                numbers = trial.contents[buffer.name][:trial.lengths[buffer.name]]
                parts.append(f"{buffer.name} repeats {numbers[:16]}")
        parts += [f"{name}[{at}] = {number}" for (name, at), number in trial.pinned.items()]
        parts += [f"{name} = {address}" for name, address in trial.addresses.items()]
        parts += [f"{name} is bound to {other}" for name, other in trial.aliases.items()]
        parts += [f"{name} has the extents {extents} and is {'not ' * (name not in trial.robust)}"
                  "robust" for name, extents in trial.extents.items()]
        parts.append(f"running {' '.join(map(str, trial.workgroups))}")
        return ", ".join(parts + ["last invocation first"] * trial.is_backwards)
