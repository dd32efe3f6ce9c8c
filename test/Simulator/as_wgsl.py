"""Prints a kernel in WGSL."""
from __future__ import annotations

import tree
from tree import Block, Kernel, Listing, Space, Statement

FORMS = {"add": "({} + {})", "sub": "({} - {})", "mul": "({} * {})", "divu": "({} / {})",
         "remu": "({} % {})", "and": "({} & {})", "or": "({} | {})", "xor": "({} ^ {})",
         "shl": "({} << {})", "shru": "({} >> {})", "minu": "min({}, {})", "maxu": "max({}, {})",
         "divs": "u32(i32({}) / i32({}))", "rems": "u32(i32({}) % i32({}))",
         "shrs": "u32(i32({}) >> {})", "mins": "u32(min(i32({}), i32({})))",
         "eq": "({} == {})", "ne": "({} != {})", "ult": "({} < {})", "ule": "({} <= {})",
         "ugt": "({} > {})", "uge": "({} >= {})", "slt": "(i32({}) < i32({}))"}
SHUFFLES = {"idx": "subgroupShuffle", "xor": "subgroupShuffleXor", "up": "subgroupShuffleUp",
            "down": "subgroupShuffleDown"}
BARRIERS = {Space.BUFFER: "storageBarrier();", Space.WORKGROUP: "workgroupBarrier();"}
# The builtin that gives each value, with its type and the component.
BUILTINS = {"x": ("local_invocation_id", "vec3u", ".x"),
            "y": ("local_invocation_id", "vec3u", ".y"),
            "group": ("workgroup_id", "vec3u", ".x"),
            "lane": ("subgroup_invocation_id", "u32", ""),
            "subgroup": ("subgroup_id", "u32", "")}


class ShaderPrinter:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.listing = kernel, Listing()
        self.atomics = tree.atomic_arrays_of(kernel.body)

    def value(self, node: tree.Expression | tree.Condition) -> str:
        match node:
            case tree.Constant(number):
                return f"{number}u"
            case tree.Name(name):
                return name
            case tree.Given("n"):
                return "host.n"
            case tree.Given("width"):
                return f"{self.kernel.width}u"
            case tree.Given(name):
                return BUILTINS[name][0] + BUILTINS[name][2]
            case tree.Arithmetic(form, left, right) | tree.Comparison(form, left, right):
                return FORMS[form].format(self.value(left), self.value(right))
            case tree.Junction(operation, one, other):
                sign = "&&" if operation == "and" else "||"
                return f"({self.value(one)} {sign} {self.value(other)})"
            case tree.Select(condition, left, right):
                return f"select({self.value(right)}, {self.value(left)}, {self.value(condition)})"
        raise TypeError(node)

    def element(self, access: tree.Access) -> str:
        return access.array.name + "".join(f"[{self.value(index)}]" for index in access.indices)

    def first_line(self, s: Statement) -> str:
        match s:
            case tree.Let():
                return f"let {s.name} = {self.value(s.value)};"
            case tree.Variable():
                return f"var {s.name} = {self.value(s.value)};"
            case tree.Assign():
                return f"{s.name} = {self.value(s.value)};"
            case tree.Load() if s.array in self.atomics:
                return f"let {s.name} = atomicLoad(&{self.element(s)});"
            case tree.Load():
                return f"let {s.name} = {self.element(s)};"
            case tree.Store() if s.array in self.atomics:
                return f"atomicStore(&{self.element(s)}, {self.value(s.value)});"
            case tree.Store():
                return f"{self.element(s)} = {self.value(s.value)};"
            case tree.AtomicAdd():
                return f"let {s.name} = atomicAdd(&{self.element(s)}, {self.value(s.value)});"
            case tree.Poll():
                return f"while atomicLoad(&{self.element(s)}) == 0u {{}}"
            case tree.Barrier():
                return " ".join(BARRIERS[space] for space in s.orders)
            case tree.Shuffle():
                return (f"let {s.name} = {SHUFFLES[s.mode]}({self.value(s.value)}, "
                        f"{self.value(s.amount)});")
            case tree.ReturnIf():
                return f"if {self.value(s.condition)} {{ return; }}"
            case tree.Call():
                return f"let {s.name} = find_{s.name}({', '.join(map(self.value, s.arguments))});"
            case tree.If():
                return f"if {self.value(s.condition)} {{"
            case tree.While():
                return f"while {self.value(s.condition)} {{"
            case tree.For():
                return (f"for (var {s.name} = {self.value(s.start)}; {s.name} < "
                        f"{self.value(s.stop)}; {s.name} += {self.value(s.step)}) {{")
        raise TypeError(s)

    def block(self, block: Block, depth: int) -> None:
        for statement in block:
            self.listing.add(depth, self.first_line(statement), statement)
            if isinstance(statement, (tree.If, tree.While, tree.For)):
                self.block(statement.body, depth + 1)
                if isinstance(statement, tree.If) and statement.otherwise:
                    self.listing.add(depth, "} else {", statement)
                    self.block(statement.otherwise, depth + 1)
                self.listing.add(depth, "}", statement)

    def declarations(self) -> None:
        add = self.listing.add
        add(0, "struct Host { n: u32 }")
        add(0, "@group(0) @binding(0) var<uniform> host: Host;")
        for binding, array in enumerate(tree.arrays_of(self.kernel.body), 1):
            element = "atomic<u32>" if array in self.atomics else "u32"
            for extent in reversed(array.shape):
                element = f"array<{element}, {extent}>" if array.is_sized else f"array<{element}>"
            start = (f"@group(0) @binding({binding}) var<storage, read_write>"
                     if array.space == Space.BUFFER else f"var<{array.space.value}>")
            add(0, f"{start} {array.name}: {element};")

    def shader(self) -> Listing:
        kernel, add = self.kernel, self.listing.add
        given = {leaf.name for leaf in tree.leaves(kernel.body) if isinstance(leaf, tree.Given)}
        statements = list(tree.walk(kernel.body))
        if given & {"lane", "subgroup"} or any(isinstance(s, tree.Shuffle) for s in statements):
            add(0, "enable subgroups;")
        self.declarations()
        for call in statements:
            if isinstance(call, tree.Call):
                parameters = ", ".join(f"{name}: u32" for name in call.parameters)
                add(0, f"fn find_{call.name}({parameters}) -> u32 {{")
                self.block(call.body, 1)
                add(1, f"return {self.value(call.result)};")
                add(0, "}")
        builtins = sorted({BUILTINS[name][:2] for name in given if name in BUILTINS})
        parameters = ", ".join(f"@builtin({name}) {name}: {kind}" for name, kind in builtins)
        add(0, f"@compute @workgroup_size({kernel.width}, {kernel.height})")
        add(0, f"fn {kernel.name}({parameters}) {{")
        self.block(kernel.body, 1)
        add(0, "}")
        return self.listing


def write(kernel: Kernel) -> Listing:
    return ShaderPrinter(kernel).shader()
