#!/usr/bin/env python3
"""Runs clang-tidy on each source, and shows that each source and header includes what it uses.

A file is left out if it has passed on this machine before with the same contents, includes, flags,
checks and tools.
"""
from __future__ import annotations

import argparse
import concurrent.futures
import os
import pathlib
import subprocess
import sys
import tempfile

from changes import Passes, digest, select_affected
from preambles import Preamble, choose_preambles
from units import COMPILER, Unit, list_units

TIDY = "clang-tidy-22"
HERE = pathlib.Path(__file__).resolve().parent
PLUGIN_SOURCE = HERE / "OwnCodePlugin.cpp"
# The plugin chooses which bodies are skipped. Warnings are the build's to report.
PARSING = ["-Xclang", "-skip-function-bodies", "-w"]


def ask(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def describe_tools() -> str:
    """clang-tidy's version, without the line about the host, and a hash of each file here."""
    version = [line for line in ask(TIDY, "--version").splitlines() if "version" in line]
    return str(version + [digest(str(path)) for path in sorted(HERE.iterdir()) if path.is_file()])


def find_llvm_headers() -> pathlib.Path:
    return pathlib.Path(ask("llvm-config-22", "--includedir"))


def get_plugin_flags() -> list[str]:
    return ["-std=c++17", "-fno-exceptions", "-isystem", str(find_llvm_headers())]


def build_plugin(folder: pathlib.Path) -> pathlib.Path:
    plugin = folder / f"own-code-{ask('llvm-config-22', '--version')}-" \
                      f"{digest(str(PLUGIN_SOURCE))[:8]}.so"
    if not plugin.exists():
        unfinished = plugin.with_suffix(f".{os.getpid()}")
        subprocess.run([COMPILER, *get_plugin_flags(), "-shared", "-fPIC", PLUGIN_SOURCE,
                        "-o", unfinished], check=True)
        unfinished.rename(plugin)
    return plugin


def precompile(preamble: Preamble, path: pathlib.Path, plugin: pathlib.Path) -> list[str]:
    """The flags that use the preamble. If it cannot be built, its users do without."""
    path.write_text("".join(f"#include <{header}>\n" for header in preamble.headers))
    if subprocess.call([COMPILER, *preamble.flags, *PARSING, f"-fplugin={plugin}",
                        "-fpch-instantiate-templates", "-xc++-header", path, "-o", f"{path}.pch"]):
        return []
    return ["-include-pch", f"{path}.pch"]


def check(unit: Unit, extra_flags: list[str], plugin: pathlib.Path) -> bool:
    """Prints a file's findings, and says whether it passed."""
    flags = [*unit.flags, *PARSING, *extra_flags]
    # clang-tidy reads a header as part of the sources that include it. But a preamble comes before
    # all else, so only compiling the header alone shows that it needs nothing from later lines.
    command = ([COMPILER, *flags, f"-fplugin={plugin}", "-fsyntax-only", "-xc++", unit.path]
               if unit.is_header else
               [TIDY, "--quiet", f"--load={plugin}", unit.path, "--", *flags])
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace")
    if done.returncode:
        print(f"{done.stdout}tidy: {unit.path} fails\n", end="", flush=True)
    return not done.returncode


def parse_command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=pathlib.Path, help="the checkout")
    parser.add_argument("build", type=pathlib.Path, help="its build folder")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--all", action="store_true", help="leave out no file")
    choice.add_argument("--since", metavar="COMMIT",
                        help="also leave out the files that no change since COMMIT affects")
    parser.add_argument("--list", action="store_true", help="only name the files to check")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    if not (options.build / "compile_commands.json").exists():
        parser.error(f"{options.build} has no compile_commands.json; run utils/test first")
    return options


def main() -> int:
    options = parse_command_line()
    root, build = options.root.resolve(), options.build.resolve()
    every_unit = list_units(root, build, {str(PLUGIN_SOURCE): get_plugin_flags()})
    passes = Passes(root, build, describe_tools())
    units = [unit for unit in every_unit if not passes.holds(unit) or options.all]
    summary = f"{len(every_unit) - len(units)} have passed before"
    if options.since is not None:
        affected = select_affected(units, root, options.since)
        summary += f", and {len(units) - len(affected)} more are as in {options.since}"
        units = affected
    print(f"tidy: checking {len(units)} of {len(every_unit)} files; {summary}", flush=True)
    if options.list or not units:
        for unit in units:
            print(os.path.relpath(unit.path, root))
        return 0

    plugin = build_plugin(build)

    def check_group(group: Preamble) -> bool:
        with tempfile.TemporaryDirectory() as scratch:
            path = pathlib.Path(scratch, "preamble.h")
            flags = precompile(group, path, plugin) if group.headers else []
            passed = [unit for unit in group.users if check(unit, flags, plugin)]
        for unit in passed:
            passes.add(unit)
        return len(passed) == len(group.users)

    groups = choose_preambles(units, find_llvm_headers())
    groups.sort(key=lambda group: len(group.users), reverse=True)
    served = {unit.path for group in groups for unit in group.users}
    groups += [Preamble([], [], [unit]) for unit in units if unit.path not in served]
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        return 0 if all(list(pool.map(check_group, groups))) else 1


if __name__ == "__main__":
    sys.exit(main())
