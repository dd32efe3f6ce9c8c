#!/usr/bin/env python3
"""Checks that a generated kernel gets the same verdict, under the same rules, in every form.

The forms are MLIR, the binary that `compile` makes of it, that binary after `spirv-opt -O`, and
WGSL. Each is compared with the MLIR, unless the simulator finds that it means something else.
"""
from __future__ import annotations

import collections
import pathlib
import subprocess
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "Simulator"))
import checking  # noqa: E402
import trials  # noqa: E402
from tree import Kernel, Language  # noqa: E402

FORMS = {"binary": Language.SPIRV, "optimized": Language.SPIRV, "WGSL": Language.WGSL}
OTHER_MEANING, DIFFERS = "means something else", "differs"
COLUMNS = ["both pass", "both fail", "both undecided", OTHER_MEANING, DIFFERS]

Files = dict[Kernel, pathlib.Path]


def compile_all(sources: Files, folder: pathlib.Path) -> Files:
    for lanes, device in checking.DEVICES.items():
        texts = [path.read_text() for kernel, path in sources.items() if kernel.lanes == lanes]
        if texts:
            together = folder / f"{device}.mlir"
            together.write_text("".join(texts))
            checking.validate("compile", together, f"--device={device}", "--report-only",
                              "--scalar-arguments=push-constants", "-o", folder / device)
    return {kernel: folder / checking.DEVICES[kernel.lanes] / f"{kernel.name}.spv"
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
    return " ".join([result["verdict"], *sorted({f["rule"] for f in errors or findings})])


def compare(kernel: Kernel, form: str, reference: checking.Result, result: checking.Result) -> str:
    """The column of the table in which this form of the kernel counts."""
    if summarize(result) == summarize(reference):
        return f"both {result['verdict']}"
    if trials.broken_rules(kernel, FORMS[form]) != trials.broken_rules(kernel, Language.MLIR):
        return OTHER_MEANING
    return DIFFERS


def main() -> int:
    options = checking.parse_options(__doc__)
    table = {form: collections.Counter[str]() for form in FORMS}
    for specimens, folder in checking.batches(options):
        files = write_forms([specimen.kernel for specimen in specimens], folder)
        results = {form: checking.check(paths) for form, paths in files.items()}
        for kernel, reference in results["MLIR"].items():
            for form in FORMS:
                result = results[form][kernel]
                column = compare(kernel, form, reference, result)
                table[form][column] += 1
                if column == DIFFERS or (column == OTHER_MEANING and options.verbose):
                    print(f"{kernel.name} {' '.join(checking.flags_of(kernel))}: {column}: MLIR "
                          f"is '{summarize(reference)}', and {form} is '{summarize(result)}'")
    checking.print_table(COLUMNS, table)
    return int(any(counts[DIFFERS] for counts in table.values()))


if __name__ == "__main__":
    sys.exit(main())
