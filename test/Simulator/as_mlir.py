"""Prints a kernel in the gpu dialect."""
from __future__ import annotations

from typing import Iterable

import tree
from tree import Array, Block, Kernel, Listing, Space, Statement

OPERATIONS = {"add": "addi", "sub": "subi", "mul": "muli", "divu": "divui", "divs": "divsi",
              "remu": "remui", "rems": "remsi", "and": "andi", "or": "ori", "xor": "xori",
              "shl": "shli", "shru": "shrui", "shrs": "shrsi", "minu": "minui", "maxu": "maxui",
              "mins": "minsi"}
GIVEN = {"x": "gpu.thread_id x", "y": "gpu.thread_id y", "width": "gpu.block_dim x",
         "group": "gpu.block_id x", "lane": "gpu.lane_id", "subgroup": "gpu.subgroup_id : index"}


def type_of(array: Array) -> str:
    space = ", #gpu.address_space<workgroup>" if array.space == Space.WORKGROUP else ""
    shape = "x".join(map(str, array.shape)) if array.is_sized else "?"
    return f"memref<{shape}xi32{space}>"


def declare(array: Array) -> str:
    return f'%{array.name}: {type_of(array)} {{gpu_validation.name = "{array.name}"}}'


def numbers(count: int) -> str:
    return ", ".join(["i32"] * count)


class FunctionPrinter:
    def __init__(self, kernel: Kernel, listing: Listing) -> None:
        self.kernel, self.listing = kernel, listing
        self.depth, self.count = 2, 0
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

    def value(self, node: tree.Expression | tree.Condition) -> str:
        match node:
            case tree.Constant(number):
                return self.define(f"arith.constant {number} : i32")
            case tree.Name(name) if name in self.cells:
                return self.define(f"memref.load {self.cells[name]}[] : memref<i32>")
            case tree.Name(name):
                return self.values[name]
            case tree.Given("n"):
                return "%n"
            case tree.Given(name):
                return self.define(f"arith.index_castui {self.define(GIVEN[name])} : index to i32")
            case tree.Arithmetic(operation, left, right):
                operands = self.each([left, right])
                return self.define(f"arith.{OPERATIONS[operation]} {operands} : i32")
            case tree.Comparison(predicate, left, right):
                return self.define(f"arith.cmpi {predicate}, {self.each([left, right])} : i32")
            case tree.Junction(operation, one, other):
                return self.define(f"arith.{operation}i {self.each([one, other])} : i1")
            case tree.Select(condition, left, right):
                return self.define(f"arith.select {self.each([condition, left, right])} : i32")
        raise TypeError(node)

    def each(self, nodes: Iterable[tree.Expression | tree.Condition]) -> str:
        return ", ".join([self.value(node) for node in nodes])

    def element(self, access: tree.Access) -> str:
        indices = [self.define(f"arith.index_castui {self.value(index)} : i32 to index")
                   for index in access.indices]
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
        self.line(f"scf.yield {results} : {numbers(len(carried))}" if carried else "scf.yield")
        self.depth -= 1
        self.values = outside

    def control(self, statement: tree.If | tree.For | tree.While) -> None:
        carried = self.carried(statement)
        results = [self.fresh() for _ in carried]
        head = f"{', '.join(results)} = " if carried else ""
        types = f"({numbers(len(carried))})"
        if isinstance(statement, tree.If):
            self.line(f"{head}scf.if {self.value(statement.condition)} -> {types} {{")
            self.region(statement.body, carried)
            if carried or statement.otherwise:
                self.line("} else {")
                self.region(statement.otherwise, carried)
        elif isinstance(statement, tree.For):
            start, stop, step = map(self.value, (statement.start, statement.stop, statement.step))
            state = f" iter_args({self.enter(carried)}) -> {types}" if carried else ""
            self.line(f"{head}scf.for unsigned {self.rename([statement.name])[0]} = {start} "
                      f"to {stop} step {step}{state} : i32 {{")
            self.region(statement.body, carried)
        else:
            self.line(f"{head}scf.while ({self.enter(carried)}) : {types} -> {types} {{")
            self.depth += 1
            state = ", ".join(self.values[name] for name in carried)
            self.line(f"scf.condition({self.value(statement.condition)})"
                      + (f" {state} : {numbers(len(carried))}" if carried else ""))
            self.depth -= 1
            self.line("} do {")
            self.line(f"^body({', '.join(f'{value}: i32' for value in self.rename(carried))}):")
            self.region(statement.body, carried)
        self.line("}")
        self.values.update(zip(carried, results))

    def poll(self, poll: tree.Poll) -> None:
        element, zero = self.element(poll), self.value(tree.Constant(0))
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
                if isinstance(s, tree.Variable) and s.is_in_memory:
                    self.cells[s.name] = self.define("memref.alloca() : memref<i32>")
                if s.name in self.cells:
                    self.line(f"memref.store {value}, {self.cells[s.name]}[] : memref<i32>")
            case tree.Load():
                self.values[s.name] = self.define(
                    f"memref.load {self.element(s)} : {type_of(s.array)}")
            case tree.Store():
                self.line(f"memref.store {self.value(s.value)}, {self.element(s)} : "
                          f"{type_of(s.array)}")
            case tree.AtomicAdd():
                self.values[s.name] = self.define(
                    f"memref.atomic_rmw addi {self.value(s.value)}, {self.element(s)} : "
                    f"(i32, {type_of(s.array)}) -> i32")
            case tree.Poll():
                self.poll(s)
            case tree.Barrier():
                self.line("gpu.barrier")
            case tree.Shuffle():
                operands = self.each([s.value, s.amount, tree.Constant(self.kernel.lanes)])
                self.line(f"{self.rename([s.name])[0]}, {self.fresh()} = "
                          f"gpu.shuffle {s.mode} {operands} : i32")
            case tree.If() | tree.For() | tree.While():
                self.control(s)
            case tree.Call():
                arrays = tree.arrays_of(s.body)
                operands = ", ".join([self.each(s.arguments), *(f"%{a.name}" for a in arrays)])
                types = ", ".join([numbers(len(s.arguments)), *map(type_of, arrays)])
                self.values[s.name] = self.define(
                    f"func.call @find_{s.name}({operands}) : ({types}) -> i32")

    def helper(self, call: tree.Call) -> None:
        parameters = [f"{value}: i32" for value in self.rename(call.parameters)]
        parameters += [f"%{array.name}: {type_of(array)}" for array in tree.arrays_of(call.body)]
        self.listing.add(1, f"func.func @find_{call.name}({', '.join(parameters)}) -> i32 {{")
        self.block(call.body)
        self.line(f"return {self.value(call.result)} : i32")
        self.listing.add(1, "}")

    def entry_point(self) -> None:
        kernel = self.kernel
        used = tree.arrays_of(kernel.body)
        buffers, tiles = ([declare(array) for array in used if array.space == space]
                          for space in (Space.BUFFER, Space.WORKGROUP))
        arguments = ", ".join([*buffers, '%n: i32 {gpu_validation.name = "n"}'])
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
