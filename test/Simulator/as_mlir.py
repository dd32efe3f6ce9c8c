"""Prints a kernel in the gpu dialect."""
from __future__ import annotations

import math
from typing import Iterable

import floats
import tree
from arithmetic import signed
from tree import Array, Block, Kernel, Listing, Space, Statement

OPERATIONS = {"add": "addi", "sub": "subi", "mul": "muli", "divu": "divui", "divs": "divsi",
              "remu": "remui", "rems": "remsi", "and": "andi", "or": "ori", "xor": "xori",
              "shl": "shli", "shru": "shrui", "shrs": "shrsi", "minu": "minui", "maxu": "maxui",
              "mins": "minsi", "maxs": "maxsi"}
EXTENSIONS = {"lowu": "extui", "lows": "extsi"}
FLOAT_OPERATIONS = {
    **{f"f{name}": f"arith.{name}f" for name in "add sub mul div neg minimum maximum".split()},
    **{name: f"math.{name}" for name in ("floor", "ceil", "trunc")},
    "fmin": "arith.minnumf", "fmax": "arith.maxnumf", "fabs": "math.absf",
    "round": "math.roundeven", "utof": "arith.uitofp", "stof": "arith.sitofp",
    "ftou": "arith.fptoui", "ftos": "arith.fptosi"}
REDUCTIONS = {"add": "add", "minu": "minui", "maxu": "maxui", "and": "and", "or": "or"}
GIVEN = {"x": "gpu.thread_id x", "y": "gpu.thread_id y", "width": "gpu.block_dim x",
         "group": "gpu.block_id x", "lane": "gpu.lane_id", "subgroup": "gpu.subgroup_id : index",
         "global": "gpu.global_id x", "group_y": "gpu.block_id y", "groups": "gpu.grid_dim x",
         "groups_y": "gpu.grid_dim y", "lanes": "gpu.subgroup_size : index"}


def type_of(array: Array) -> str:
    space = ", #gpu.address_space<workgroup>" if array.space == Space.WORKGROUP else ""
    shape = "x".join(map(str, array.shape)) if array.is_sized else "?"
    return f"memref<{shape}xi32{space}>"


def declare(array: Array) -> str:
    return f'%{array.name}: {type_of(array)} {{gpu_validation.name = "{array.name}"}}'


class FunctionPrinter:
    def __init__(self, kernel: Kernel, listing: Listing) -> None:
        self.kernel, self.listing = kernel, listing
        self.depth, self.count = 2, 0
        self.type = "index" if kernel.is_signed else "i32"
        self.owner: Statement | None = None
        # The value that each name has now, and the memory of those that live there.
        self.values: dict[str, str] = {}
        self.cells: dict[str, str] = {}

    def line(self, text: str) -> None:
        self.listing.add(self.depth, text, self.owner)

    def fresh(self) -> str:
        self.count += 1
        return f"%{self.count}"

    def define(self, text: str) -> str:
        result = self.fresh()
        self.line(f"{result} = {text}")
        return result

    def numbers(self, count: int) -> str:
        return ", ".join([self.type] * count)

    def cast(self, value: str, source: str, target: str) -> str:
        return value if source == target else self.define(
            f"arith.index_castui {value} : {source} to {target}")

    def word(self, node: tree.Expression) -> str:
        """The value as an `i32`, which memory and subgroup ops take."""
        return self.cast(self.value(node), self.type, "i32")

    def bind(self, name: str, text: str) -> None:
        """Names the `i32` that an op gives."""
        self.values[name] = self.cast(self.define(text), "i32", self.type)

    def value(self, node: tree.Expression | tree.Condition) -> str:
        match node:
            case tree.Constant(number):
                return self.define(f"arith.constant {signed(number)} : {self.type}")
            case tree.Name(name) if name in self.cells:
                return self.define(f"memref.load {self.cells[name]}[] : memref<{self.type}>")
            case tree.Name(name):
                return self.values[name]
            case tree.Given("m"):
                return "%m" if self.type == "i32" else self.define(
                    "arith.index_cast %m : i32 to index")
            case tree.Given(name) if name in tree.HOST_VALUES:
                return self.cast(f"%{name}", "i32", self.type)
            case tree.Given(name):
                return self.cast(self.define(GIVEN[name]), "index", self.type)
            case tree.Length(array):
                axis = self.define("arith.constant 0 : index")
                return self.cast(self.define(f"memref.dim %{array.name}, {axis} : "
                                             f"{type_of(array)}"), "index", self.type)
            case tree.Arithmetic(operation, left, tree.Constant(bits)) if operation in EXTENSIONS:
                low = self.define(f"arith.trunci {self.word(left)} : i32 to i{bits}")
                return self.cast(self.define(f"arith.{EXTENSIONS[operation]} {low} : "
                                             f"i{bits} to i32"), "i32", self.type)
            case tree.Arithmetic(operation, _, _) if operation in floats.GIVING_FLOATS:
                return self.cast(self.define(f"arith.bitcast {self.real(node)} : f32 to i32"),
                                 "i32", self.type)
            case tree.Arithmetic(operation, left, _) if operation in floats.TO_INTEGER:
                return self.cast(self.define(f"{FLOAT_OPERATIONS[operation]} {self.real(left)} : "
                                             "f32 to i32"), "i32", self.type)
            case tree.Comparison(predicate, left, right) if predicate in floats.ORDERS:
                return self.define(f"arith.cmpf o{predicate[1:]}, {self.real(left)}, "
                                   f"{self.real(right)} : f32")
            case tree.Arithmetic("mulhi", left, right):
                operands, high = f"{self.word(left)}, {self.word(right)}", self.fresh()
                self.line(f"{self.fresh()}, {high} = arith.mului_extended {operands} : i32")
                return self.cast(high, "i32", self.type)
            case tree.Arithmetic(operation, left, right):
                operands = self.each([left, right])
                return self.define(f"arith.{OPERATIONS[operation]} {operands} : {self.type}")
            case tree.Comparison(predicate, left, right):
                operands = self.each([left, right])
                return self.define(f"arith.cmpi {predicate}, {operands} : {self.type}")
            case tree.Junction(operation, one, other):
                return self.define(f"arith.{operation}i {self.each([one, other])} : i1")
            case tree.Select(condition, left, right):
                operands = self.each([condition, left, right])
                return self.define(f"arith.select {operands} : {self.type}")
        raise TypeError(node)

    def real(self, node: tree.Expression) -> str:
        """The value as an `f32`."""
        match node:
            case tree.Constant(bits) if math.isfinite(floats.to_float(bits)):
                return self.define(f"arith.constant {floats.to_float(bits):.8e} : f32")
            case tree.Select(condition, left, right):
                return self.define(f"arith.select {self.value(condition)}, {self.real(left)}, "
                                   f"{self.real(right)} : f32")
            case tree.Arithmetic(operation, left, _) if operation in floats.TO_FLOAT:
                return self.define(f"{FLOAT_OPERATIONS[operation]} {self.word(left)} : i32 to f32")
            case tree.Arithmetic(operation, left, right) if operation in floats.GIVING_FLOATS:
                operands = map(self.real, [left] if operation in floats.UNARY else [left, right])
                return self.define(f"{FLOAT_OPERATIONS[operation]} {', '.join(operands)} : f32")
        return self.define(f"arith.bitcast {self.word(node)} : i32 to f32")

    def each(self, nodes: Iterable[tree.Expression | tree.Condition]) -> str:
        return ", ".join([self.value(node) for node in nodes])

    def element(self, access: tree.Access) -> str:
        indices = [self.cast(self.value(index), self.type, "index") for index in access.indices]
        return f"%{access.array.name}[{', '.join(indices)}]"

    def carried(self, statement: Statement) -> list[str]:
        """The variables outside `statement` whose values it changes."""
        return sorted({s.name for s in tree.walk([statement]) if isinstance(s, tree.Assign)
                       and s.name in self.values and s.name not in self.cells})

    def rename(self, names: list[str]) -> list[str]:
        self.values.update((name, self.fresh()) for name in names)
        return [self.values[name] for name in names]

    def region(self, block: Block, carried: list[str]) -> None:
        outside, owner = dict(self.values), self.owner
        self.depth += 1
        self.block(block)
        self.owner = owner
        results = ", ".join(self.values[name] for name in carried)
        self.line(f"scf.yield {results} : {self.numbers(len(carried))}" if carried else "scf.yield")
        self.depth -= 1
        self.values = outside

    def control(self, statement: tree.If | tree.For | tree.While) -> None:
        carried = self.carried(statement)
        results = [self.fresh() for _ in carried]
        head = f"{', '.join(results)} = " if carried else ""
        types = f"({self.numbers(len(carried))})"
        if isinstance(statement, tree.If):
            self.line(f"{head}scf.if {self.value(statement.condition)} -> {types} {{")
            self.region(statement.body, carried)
            if carried or statement.otherwise:
                self.line("} else {")
                self.region(statement.otherwise, carried)
        elif isinstance(statement, tree.For):
            start, stop, step = map(self.value, (statement.start, statement.stop, statement.step))
            state = f" iter_args({self.enter(carried)}) -> {types}" if carried else ""
            sign = "" if statement.is_signed else "unsigned "
            self.line(f"{head}scf.for {sign}{self.rename([statement.name])[0]} = {start} "
                      f"to {stop} step {step}{state} : {self.type} {{")
            self.region(statement.body, carried)
        else:
            self.line(f"{head}scf.while ({self.enter(carried)}) : {types} -> {types} {{")
            self.depth += 1
            self.block(statement.body if statement.is_tested_last else [])
            self.owner = statement
            state = ", ".join(self.values[name] for name in carried)
            self.line(f"scf.condition({self.value(statement.condition)})"
                      + (f" {state} : {self.numbers(len(carried))}" if carried else ""))
            self.depth -= 1
            self.line("} do {")
            arguments = ", ".join(f"{value}: {self.type}" for value in self.rename(carried))
            self.line(f"^body({arguments}):")
            self.region([] if statement.is_tested_last else statement.body, carried)
        self.line("}")
        self.values.update(zip(carried, results))

    def poll(self, poll: tree.Poll) -> None:
        element, zero = self.element(poll), self.word(tree.Constant(0))
        self.line("scf.while : () -> () {")
        seen = self.define(f"memref.atomic_rmw addi {zero}, {element} : "
                           f"(i32, {type_of(poll.array)}) -> i32")
        self.line(f"scf.condition({self.define(f'arith.cmpi eq, {seen}, {zero} : i32')})")
        self.line("} do {")
        self.region([], [])
        self.line("}")

    def enter(self, carried: list[str]) -> str:
        """Binds the arguments of a loop's region to the variables' present values."""
        firsts = [self.values[name] for name in carried]
        return ", ".join(f"{new} = {old}" for new, old in zip(self.rename(carried), firsts))

    def block(self, block: Block) -> None:
        for at, statement in enumerate(block):
            self.owner = statement
            if isinstance(statement, tree.ReturnIf):
                # Structured MLIR has no early return, so the rest goes into the other branch.
                self.line(f"scf.if {self.value(statement.condition)} {{")
                self.line("} else {")
                self.region(block[at + 1:], [])
                self.line("}")
                return
            self.statement(statement)

    def statement(self, s: Statement) -> None:
        match s:
            case tree.Variable() | tree.Assign() | tree.Let():
                value = self.values[s.name] = self.value(s.value)
                cell = f"memref<{self.type}>"
                if isinstance(s, tree.Variable) and s.is_in_memory:
                    self.cells[s.name] = self.define(f"memref.alloca() : {cell}")
                if s.name in self.cells:
                    self.line(f"memref.store {value}, {self.cells[s.name]}[] : {cell}")
            case tree.Load():
                self.bind(s.name, f"memref.load {self.element(s)} : {type_of(s.array)}")
            case tree.Store():
                self.line(f"memref.store {self.word(s.value)}, {self.element(s)} : "
                          f"{type_of(s.array)}")
            case tree.AtomicAdd():
                self.bind(s.name, f"memref.atomic_rmw addi {self.word(s.value)}, "
                                  f"{self.element(s)} : (i32, {type_of(s.array)}) -> i32")
            case tree.Poll():
                self.poll(s)
            case tree.Barrier():
                self.line("gpu.barrier")
            case tree.Shuffle():
                operands = ", ".join(
                    map(self.word, [s.value, s.amount, tree.Constant(self.kernel.lanes)]))
                result = self.fresh()
                self.line(f"{result}, {self.fresh()} = gpu.shuffle {s.mode} {operands} : i32")
                self.values[s.name] = self.cast(result, "i32", self.type)
            case tree.Collective(mode="first"):
                self.bind(s.name,
                          f"gpu.subgroup_broadcast {self.word(s.value)}, first_active_lane : i32")
            case tree.Collective():
                self.bind(s.name, f"gpu.subgroup_reduce {REDUCTIONS[s.mode]} {self.word(s.value)} "
                                  ": (i32) -> i32")
            case tree.If() | tree.For() | tree.While():
                self.control(s)
            case tree.Call():
                arrays = tree.arrays_of(s.body)
                operands = ", ".join([self.each(s.arguments), *(f"%{a.name}" for a in arrays)])
                types = ", ".join([self.numbers(len(s.arguments)), *map(type_of, arrays)])
                self.values[s.name] = self.define(
                    f"func.call @find_{s.name}({operands}) : ({types}) -> {self.type}")
            case _:
                raise TypeError(s)

    def helper(self, call: tree.Call) -> None:
        parameters = [f"{value}: {self.type}" for value in self.rename(call.parameters)]
        parameters += [f"%{array.name}: {type_of(array)}" for array in tree.arrays_of(call.body)]
        self.listing.add(
            1, f"func.func @find_{call.name}({', '.join(parameters)}) -> {self.type} {{")
        self.block(call.body)
        self.line(f"return {self.value(call.result)} : {self.type}")
        self.listing.add(1, "}")

    def entry_point(self) -> None:
        kernel = self.kernel
        used = tree.arrays_of(kernel.body)
        buffers, tiles = ([declare(array) for array in used if array.space == space]
                          for space in (Space.BUFFER, Space.WORKGROUP))
        arguments = ", ".join([*buffers, *(f'%{name}: i32 {{gpu_validation.name = "{name}"}}'
                                           for name in kernel.host_values)])
        self.listing.add(1, f"gpu.func @{kernel.name}({arguments})")
        if tiles:
            self.listing.add(3, f"workgroup({', '.join(tiles)})")
        self.listing.add(3, "kernel attributes {known_block_size = "
                            f"array<i32: {kernel.width}, {kernel.height}, 1>}} {{")
        for array in used:
            if array.space == Space.PRIVATE:
                self.line(f"%{array.name} = memref.alloca() : {type_of(array)}")
        self.block(kernel.body)
        self.listing.add(2, "gpu.return")
        self.listing.add(1, "}")


def write(kernel: Kernel) -> Listing:
    listing = Listing()
    listing.add(0, f"gpu.module @module_{kernel.name} {{")
    for statement in tree.walk(kernel.body):
        if isinstance(statement, tree.Call):
            FunctionPrinter(kernel, listing).helper(statement)
    FunctionPrinter(kernel, listing).entry_point()
    listing.add(0, "}")
    return listing
