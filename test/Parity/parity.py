#!/usr/bin/env python3
"""Checks that a generated kernel gets the same verdict, under the same rules, in every form.

The forms are MLIR, the binary that `compile` makes of it, that binary after `spirv-opt -O`, and
WGSL. Each is compared with the MLIR, unless the simulator finds that it means something else.
What stock lowering to NVVM and to ROCDL makes of it is compared too, with both checked for a chip.
"""
from __future__ import annotations

import collections
import math
import pathlib
import subprocess
import sys
from typing import Iterator

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "Simulator"))
import checking  # noqa: E402
import tree  # noqa: E402
import trials  # noqa: E402
from dispatches import DEVICES  # noqa: E402
from tree import Kernel, Language  # noqa: E402

FORMS = {"binary": Language.SPIRV, "optimized": Language.SPIRV, "WGSL": Language.WGSL}
# For each, a chip and the pass. The kernels are written for an `index` of 32 bits.
LOWERINGS = {"NVVM": ("sm_80", "convert-gpu-to-nvvm{index-bitwidth=32}"),
             "ROCDL": ("gfx942", "convert-gpu-to-rocdl{index-bitwidth=32 chipset=gfx942}")}
OTHER_MEANING, DIFFERS = "means something else", "differs"
COLUMNS = ["both pass", "both fail", "both undecided", OTHER_MEANING, DIFFERS]

Files = dict[Kernel, pathlib.Path]


def compile_all(sources: Files, folder: pathlib.Path) -> Files:
    for lanes, (device, *_) in DEVICES.items():
        texts = [path.read_text() for kernel, path in sources.items() if kernel.lanes == lanes]
        if texts:
            together = folder / f"{device}.mlir"
            together.write_text("".join(texts))
            checking.validate("compile", together, f"--device={device}", "--report-only",
                              "--scalar-arguments=push-constants", "-o", folder / device)
    return {kernel: folder / DEVICES[kernel.lanes].name / f"{kernel.name}.spv"
            for kernel in sources}


def optimize(binary: pathlib.Path) -> pathlib.Path:
    optimized = binary.with_suffix(".optimized.spv")
    subprocess.run(["spirv-opt", "-O", binary, "-o", optimized], check=True)
    return optimized


def write_forms(kernels: list[Kernel], folder: pathlib.Path) -> dict[str, Files]:
    sources = {kernel: checking.write(kernel, Language.MLIR, folder)[0] for kernel in kernels}
    binaries = compile_all(sources, folder)
    return {"MLIR": sources, "binary": binaries,
            "optimized": {kernel: optimize(path) for kernel, path in binaries.items()},
            "WGSL": {k: checking.write(k, Language.WGSL, folder)[0] for k in kernels}}


def summarize(result: checking.Result) -> str:
    """The verdict, and the rules that decide it: those of the errors, or else of the warnings."""
    findings = checking.findings_of(result)
    errors = [finding for finding in findings if finding["severity"] == "error"]
    rules = {finding["rule"] for finding in errors or findings}
    if "index-overflow" in rules:
        # An index that grows past 2^32 first passes 2^31, which is negative only as an `index`.
        rules.discard("out-of-bounds")
    if "out-of-bounds" in rules:
        # Where an array is flat, an index that passes its row does harm in the next.
        rules -= {"data-race", "uninitialized-read"}
    return " ".join([result["verdict"], *sorted(rules)])


def all_faults(kernel: Kernel, language: Language) -> set[str]:
    """The rules that the simulator finds broken, even as the consequence of another fault."""
    faults = trials.usual_faults(kernel, language) | trials.size_faults(kernel, language)
    return {fault.rule for fault in faults}


def has_constant_zero(kernel: Kernel, with_steps: bool) -> bool:
    """Whether a step or a divisor is made of the workgroup's width alone.

    An optimizer works such a zero out, and removes the `i += 0` or the division.
    """
    operands = [s.step for s in tree.walk(kernel.body) if with_steps and isinstance(s, tree.For)]
    operands += [s.value.right for s in tree.walk(kernel.body)
                 if isinstance(s, tree.Store) and isinstance(s.value, tree.Arithmetic)]
    return any(isinstance(operand, tree.Arithmetic) and operand.operation != "mul"
               and set(tree.leaves(operand)) == {tree.Name("width")} for operand in operands)


def compare(kernel: Kernel, form: str, reference: checking.Result, result: checking.Result) -> str:
    """The column of the table in which this form of the kernel counts."""
    if summarize(result) == summarize(reference):
        return f"both {result['verdict']}"
    broken = all_faults(kernel, Language.MLIR)
    # WGSL defines a division by zero, also behind a test that the simulator's data never passes.
    if all_faults(kernel, FORMS[form]) != broken or (
            form in ("optimized", "WGSL") and "zero-step" in summarize(reference)
            and has_constant_zero(kernel, with_steps=form == "optimized")):
        return OTHER_MEANING
    return DIFFERS


def lower(sources: Files, form: str) -> Files:
    """The kernels that stock MLIR can lower. It lacks some subgroup ops for each vendor."""
    mark = "// -----\n"
    passes = f"convert-scf-to-cf,{LOWERINGS[form][1]},reconcile-unrealized-casts"
    text = subprocess.run(["mlir-opt", "--split-input-file",
                           f"--pass-pipeline=builtin.module(gpu.module({passes}))"],
                          input=mark.join(path.read_text() for path in sources.values()),
                          capture_output=True, text=True).stdout
    lowered = {}
    for (kernel, path), part in zip(sources.items(), text.split(mark), strict=True):
        if part.strip():
            lowered[kernel] = path.with_suffix(f".{form}.mlir")
            lowered[kernel].write_text(part)
    return lowered


def restate(kernel: Kernel) -> list[str]:
    """What the lowered kernel must be told, as it has lost its names and its buffers' sizes."""
    flags, position = [], 0
    for array in tree.arrays_of(kernel.body):
        if array.space == tree.Space.BUFFER:
            if array.is_sized:
                flags.append(f"--assume=bytes(arg{position + 1}) == {4 * math.prod(array.shape)}")
            position += 3 + 2 * (len(array.shape) if array.is_sized else 1)
    return flags + [flag.replace("--assume=n=", f"--assume=arg{position}=")
                    for flag in checking.flags_of(kernel)[1:]]


def is_changed_by_lowering(kernel: Kernel, reference: checking.Result) -> bool:
    """Whether lowering may take the fault away.

    It makes each atomic release and acquire, gives a shuffle a value for any lane, and lets an
    `index` wrap as any integer does.
    """
    kinds = {type(statement) for statement in tree.walk(kernel.body)}
    rules = set(summarize(reference).split())
    # Even as a warning, a shuffle of the wrong width decides which lanes use a bad value.
    rules |= {finding["rule"] for finding in checking.findings_of(reference)} & {"subgroup-size"}
    return bool("data-race" in rules and kinds & {tree.AtomicAdd, tree.Poll}
                or rules & {"subgroup-size", "inactive-lane"} and tree.Shuffle in kinds
                or "index-overflow" in rules)


def compare_lowered(sources: Files, form: str) -> Iterator[str]:
    """The column in which each kernel counts. Only an error's rule must stay the same."""
    device = f"--device={LOWERINGS[form][0]}"
    for kernel, path in lower(sources, form).items():
        (reference,) = checking.validate("check", sources[kernel], device,
                                         *checking.flags_of(kernel)[1:])
        (result,) = checking.validate("check", path, device, *restate(kernel))
        before, after = summarize(reference), summarize(result)
        if before == after or reference["verdict"] == result["verdict"] != "fail":
            yield f"both {result['verdict']}"
        elif is_changed_by_lowering(kernel, reference):
            yield OTHER_MEANING
        else:
            print(f"{kernel.name} {device} {restate(kernel)}: {DIFFERS}: MLIR is '{before}', "
                  f"and {form} is '{after}'")
            yield DIFFERS


def main() -> int:
    options = checking.make_parser(__doc__).parse_args()
    table = {form: collections.Counter[str]() for form in [*FORMS, *LOWERINGS]}
    for kernels, folder in checking.batches(options):
        files = write_forms(kernels, folder)
        results = {form: checking.check_or_exit(paths) for form, paths in files.items()}
        for kernel, reference in results["MLIR"].items():
            for form in FORMS:
                result = results[form][kernel]
                column = compare(kernel, form, reference, result)
                table[form][column] += 1
                if column == DIFFERS or (column == OTHER_MEANING and options.verbose):
                    print(f"{kernel.name} {' '.join(checking.flags_of(kernel))}: {column}: MLIR "
                          f"is '{summarize(reference)}', and {form} is '{summarize(result)}'")
        for form in LOWERINGS:
            table[form].update(compare_lowered(files["MLIR"], form))
    checking.print_table(COLUMNS, table)
    return int(any(counts[DIFFERS] for counts in table.values()))


if __name__ == "__main__":
    sys.exit(main())
