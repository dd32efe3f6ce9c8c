"""Writes a large or damaged shader to standard output: generate.py KIND ARGUMENT..."""

import struct
import subprocess
import sys
from pathlib import Path
from typing import Callable

PRELUDE = """OpCapability Shader
OpMemoryModel Logical GLSL450
{entries}
OpExecutionMode %f0 LocalSize 64 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%nullary = OpTypeFunction %void
%Input = OpTypePointer Input %uint
%index = OpVariable %Input Input
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
"""
BARRIER = "OpControlBarrier %two %two %zero\n"
TEST_ID = "%id = OpLoad %uint %index\n%low = OpULessThan %bool %id %two\n"


def assemble(body: str, entry_count: int = 1) -> bytes:
    entries = "\n".join(f'OpEntryPoint GLCompute %f0 "e{i}" %index' for i in range(entry_count))
    text = PRELUDE.format(entries=entries) + body
    return subprocess.run(["spirv-as", "--target-env", "vulkan1.1", "-", "-o", "-"],
                          input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def function(number: int, body: str) -> str:
    return (f"%f{number} = OpFunction %void None %nullary\n%entry{number} = OpLabel\n"
            f"{body}OpReturn\nOpFunctionEnd\n")


def guarded(body: str, depth: int = 1) -> str:
    """Puts `body` under `depth` selections that only two invocations enter."""
    opening = "".join(f"OpSelectionMerge %end{i} None\nOpBranchConditional %low %then{i} %end{i}\n"
                      f"%then{i} = OpLabel\n" for i in range(depth))
    closing = "".join(f"OpBranch %end{i}\n%end{i} = OpLabel\n" for i in reversed(range(depth)))
    return TEST_ID + opening + body + closing


def calls(depth: int, width: int, leaf: str, entry_count: int = 1) -> bytes:
    """Each of `depth` functions calls the next one `width` times."""
    callers = (function(i, "".join(f"%call{i}_{j} = OpFunctionCall %void %f{i + 1}\n"
                                   for j in range(width))) for i in range(depth))
    return assemble("".join(callers) + function(depth, leaf), entry_count)


def nested_types(depth: int) -> bytes:
    types = "".join(f"%t{i + 1} = OpTypeStruct %t{i} %t{i}\n" for i in range(depth))
    return assemble(f"%t0 = OpTypeStruct %uint\n{types}%Shared = OpTypePointer Workgroup %t{depth}"
                    "\n%all = OpVariable %Shared Workgroup\n"
                    + function(0, f"%value = OpLoad %t{depth} %all\n"))


def patch(path: str, word: str, value: str) -> bytes:
    data = bytearray(Path(path).read_bytes())
    struct.pack_into("<I", data, 4 * int(word), int(value, 0))
    return bytes(data)


def swap(path: str) -> bytes:
    words = struct.iter_unpack("<I", Path(path).read_bytes())
    return b"".join(struct.pack(">I", *word) for word in words)


def wgsl(declarations: str, size: str = "1", body: str = "") -> bytes:
    return f"{declarations}\n@compute @workgroup_size({size}) fn main() {{{body}}}\n".encode()


def chain(count: int, link: str) -> str:
    """`count` declarations, in which {0} is the number of one and {1} that of the next."""
    return "".join(link.format(i, i + 1) + "\n" for i in range(count))


BY_COUNT: dict[str, Callable[[int], bytes]] = {
    "call-chain": lambda n: calls(n, 1, guarded(BARRIER)),
    "diamonds": lambda n: calls(n, 2, BARRIER),
    "guarded-diamonds": lambda n: calls(n, 2, guarded(BARRIER)),
    "entry-points": lambda n: calls(n, 1, "", entry_count=n),
    "selections": lambda n: assemble(function(0, guarded(BARRIER, n))),
    "types": nested_types,
    "parentheses": lambda n: wgsl(f"const A = {'(' * n}1{')' * n};", "A"),
    "negations": lambda n: wgsl(f"const A = {'- ' * n}1;", "A"),
    "templates": lambda n: wgsl(f"alias A = {'array<' * n}u32{', 1>' * n};"),
    "blocks": lambda n: wgsl("", body="{" * (n - 1) + "}" * (n - 1)),
    "sum": lambda n: wgsl("", "1" + " + 1" * (n - 1)),
    "constants": lambda n: wgsl(chain(n, "const c{0} = c{1} + c{1} - c{1};") + f"const c{n} = 7;",
                                "c0"),
    "functions": lambda n: wgsl(chain(n, "fn f{0}() {{ f{1}(); f{1}(); }}")
                                + f"var<workgroup> deep: u32; fn f{n}() {{ deep = 1; }}",
                                body="f0();"),
    "body-sum": lambda n: wgsl("", body="var a = 1; a = a" + " + a" * n + "; var last = 1;"),
    "else-ifs": lambda n: wgsl("", body="if true {} else " * n + "{ return; } var last = 1;"),
    "nested-types": lambda n: wgsl(chain(n, "alias t{0} = array<t{1}, 1>;") + f"alias t{n} = u32;",
                                   body="var last: t0;"),
    "doubled-constants": lambda n: wgsl(chain(n, "const c{0} = array(c{1}, c{1});")
                                        + f"const c{n} = 7;", body="let a = c0; var last = 1;"),
    "copies": lambda n: wgsl("var<workgroup> a: array<u32, 256>;", body="_ = a;" * n),
    "operands": lambda n: wgsl("var<workgroup> a: array<u32, 256>;",
                               body=f"_ = array({'a, ' * n});"),
    "overrides": lambda n: wgsl(chain(n, "override o{0} = 1;")),
    "wgsl-bytes": lambda n: wgsl("").ljust(n),
    "spirv-bytes": lambda n: assemble(function(0, "")).ljust(n, b"\0"),
}


def main(kind: str, *arguments: str) -> bytes:
    if kind == "swap":
        return swap(*arguments)
    if kind == "patch":
        return patch(*arguments)
    return BY_COUNT[kind](int(arguments[0]))


if __name__ == "__main__":
    sys.stdout.buffer.write(main(*sys.argv[1:]))
