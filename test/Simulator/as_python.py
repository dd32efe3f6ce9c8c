"""Turns a kernel into a Python generator, which runs one invocation for the simulator.

The generator takes a `simulator.Invocation` as `me` and the values of `tree.GIVEN`. It yields a
`simulator.Wait` at each barrier and subgroup op, and where a loop is cut off.
"""
from __future__ import annotations

import functools
from typing import Any, Callable, Generator

import arithmetic
import tree
from tree import Block, Kernel, Language, Statement

Steps = Generator[Any, int, None]


class Translator:
    def __init__(self, language: Language, is_tracking: bool, is_in_step: bool = False) -> None:
        self.is_in_step = is_in_step
        # A tracking run sends every operation through `me`, which follows undefined and wrapped
        # numbers. Any other run computes in place, and is several times as fast.
        self.language, self.is_tracking = language, is_tracking
        self.lines: list[str] = []
        self.statements: dict[str, Statement] = {}
        # The Python name of the present statement, and the prefix of the present function's names.
        self.here, self.scope = "", "v_"

    def value(self, node: tree.Expression | tree.Condition) -> str:
        if isinstance(node, tree.Name):
            return self.scope + node.name
        if isinstance(node, tree.Constant):
            return str(node.value)
        if isinstance(node, tree.Given):
            return "given_" + node.name
        if isinstance(node, tree.Length):
            if node.array.space == tree.Space.IMAGE:
                return f"me.run.trial.extents['{node.array.name}'][{node.axis}]"
            array = node.array.descriptors[node.axis] if node.array.descriptors else node.array
            return f"me.run.trial.lengths['{array.name}']"
        if isinstance(node, tree.Select):
            test, one, other = map(self.value, (node.condition, node.if_true, node.if_false))
            return (f"me.select({test}, {one}, {other})" if self.is_tracking
                    else f"({one} if {test} else {other})")
        assert isinstance(node, (tree.Arithmetic, tree.Comparison, tree.Junction))
        operation = node.predicate if isinstance(node, tree.Comparison) else node.operation
        left, right = self.value(node.left), self.value(node.right)
        constant = node.right.value if isinstance(node.right, tree.Constant) else None
        if not self.is_tracking and arithmetic.is_plain(operation, constant, self.language):
            return arithmetic.FORMS[operation].format(left, right)
        method = "track" if self.is_tracking else "compute"
        return f"me.{method}({self.here}, '{operation}', {left}, {right})"

    def steer(self, node: tree.Expression | tree.Condition) -> str:
        value = self.value(node)
        return f"me.steer({self.here}, {value})" if self.is_tracking else value

    def block(self, block: Block, indent: str, moment: str) -> None:
        for statement in block:
            self.statement(statement, indent, moment)
        if not block:
            self.lines.append(indent + "pass")

    def statement(self, s: Statement, indent: str, outer: str) -> None:
        number = len(self.statements)
        here = self.here = f"s{number}"
        self.statements[here] = s
        moment, target = f"{outer}{number}, ", self.scope + getattr(s, "name", "")

        def add(line: str) -> None:
            self.lines.append(indent + line)

        if isinstance(s, (tree.Let, tree.Variable, tree.Assign)):
            add(f"{target} = {self.value(s.value)}")
        elif isinstance(s, tree.Access):
            if self.is_in_step:
                add(f"yield ({moment}), {here}, 0, 0")
            place = f"{here}, ({', '.join(map(self.value, s.indices))},)"
            if isinstance(s, tree.Load):
                add(f"{target} = me.load({place})")
            elif isinstance(s, tree.Store):
                add(f"me.store({place}, {self.value(s.value)})")
            elif isinstance(s, tree.AtomicAdd):
                add(f"{target} = me.add({place}, {self.value(s.value)})")
            else:
                add(f"me.poll({place})")
        elif isinstance(s, tree.Barrier):
            add(f"yield ({moment}), {here}, 0, 0")
        elif isinstance(s, (tree.Shuffle, tree.Collective)):
            amount = self.steer(s.amount) if isinstance(s, tree.Shuffle) else 0
            add(f"{target} = yield ({moment}), {here}, {self.value(s.value)}, {amount}")
        elif isinstance(s, tree.If):
            add(f"if {self.steer(s.condition)}:")
            self.block(s.body, indent + " ", outer)
            if s.otherwise:
                add("else:")
                self.block(s.otherwise, indent + " ", outer)
        elif isinstance(s, (tree.ReturnIf, tree.JumpIf)):
            add(f"if {self.steer(s.condition)}: {getattr(s, 'word', 'return')}")
        elif isinstance(s, tree.Call):
            callers, own = self.scope, f"v{number}_"
            for parameter, argument in zip(s.parameters, s.arguments):
                add(f"{own}{parameter} = {self.value(argument)}")
            self.scope = own
            self.block(s.body, indent, outer)
            add(f"{target} = {self.value(s.result)}")
            self.scope = callers
        elif isinstance(s, (tree.For, tree.Loop, tree.While)):
            self.loop(s, indent, f"{moment}turn{number}, ", f"turn{number}")

    def loop(self, s: tree.For | tree.Loop | tree.While, indent: str, moment: str,
             turn: str) -> None:
        cut, target = f"yield ({moment}), None, 0, 0", self.scope + getattr(s, "name", "")
        if isinstance(s, tree.For):
            bounds = ", ".join(map(self.steer, (s.start, s.stop, s.step)))
            head = [f"for {turn}, {target} in enumerate(me.count({self.here}, {bounds})):",
                    f" if {target} is None: {cut}"]
        else:
            head = [f"for {turn} in range(turns + 1):"]
            if isinstance(s, tree.Loop):
                head.append(f" {target} = {self.value(s.following)} if {turn} "
                            f"else {self.value(s.start)}")
            is_due = turn if isinstance(s, tree.While) and s.is_tested_last else "True"
            head.append(f" if {is_due} and not {self.steer(s.condition)}: break")
        self.lines += [indent + line for line in [*head, " turns -= 1", f" if turns < 0: {cut}"]]
        self.block(s.body, indent + " ", moment)


@functools.lru_cache(maxsize=8)
def translate(kernel: Kernel, language: Language, is_tracking: bool,
              is_in_step: bool) -> Callable[..., Steps]:
    translator = Translator(language, is_tracking, is_in_step)
    translator.block(kernel.body, " ", "")
    parameters = ", ".join("given_" + name for name in tree.GIVEN)
    names: dict[str, Any] = {**arithmetic.HELPERS, **translator.statements}
    exec("\n".join([f"def run(me, turns, {parameters}):", " yield from ()", *translator.lines]),
         names)
    function: Callable[..., Steps] = names["run"]
    return function
