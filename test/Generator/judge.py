#!/usr/bin/env python3
"""Compiles a file and judges each binary: judge.py SOURCE FOLDER [OPTION...]

A binary must pass every spirv-val at hand, declare nothing that it does not need, and agree on its
features with the manifest and with `check`.
"""
import pathlib
import sys

import harness


def main() -> int:
    source, folder, *options = sys.argv[1:]
    try:
        entries, faults = harness.compile_and_judge(pathlib.Path(source), pathlib.Path(folder),
                                                    options, minimal=True)
    except harness.Failure as failure:
        print(failure)
        return 1
    return harness.report(faults, len(entries))


if __name__ == "__main__":
    sys.exit(main())
