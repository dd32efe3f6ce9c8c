#!/usr/bin/env python3
"""Judges what `check` says of patterned kernels, in MLIR and in WGSL, against the simulator.

The run fails if the simulator refutes a proof, or if the witness of an error does not replay.
"""
from __future__ import annotations

import collections
import sys

import checking
import judge
import trials
from tree import Kernel, Language, Listing

FOUND, NOTICED, MISSED = "error", "warning", "no finding"
COLUMNS = [FOUND, NOTICED, MISSED, judge.PROOFS, judge.REFUTED, judge.REPLAYED, judge.NOT_REPLAYED,
           judge.CUT_OFF]


def complaints(kernel: Kernel, language: Language, listing: Listing, result: checking.Result,
               table: dict[str, collections.Counter[str]], warnings: bool) -> list[judge.Complaint]:
    planted = min(trials.broken_rules(kernel, language), default=None)
    counts = table[f"{language.name}, {planted or 'no fault'}"]
    severities = {f["severity"] for f in checking.findings_of(result)
                  if planted in (None, f["rule"]) or {planted, f["rule"]} == judge.LANE_RULES}
    counts[FOUND if "error" in severities else NOTICED if severities else MISSED] += 1
    inputs = trials.usual_trials(kernel) + trials.size_trials(kernel) + trials.launch_trials(kernel)
    found = judge.Judge(kernel, language, listing, result, counts).complaints(inputs, warnings)
    if planted and ("warning" if planted == "spin-wait" else "error") not in severities:
        found.append(judge.Complaint(f"the planted {planted} has no finding of full weight",
                                     str(result["proofs"]), False))
    return found


def main() -> int:
    options = checking.make_parser(__doc__).parse_args()
    table: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    has_failed = False
    for kernels, folder in checking.batches(options):
        for language in (Language.MLIR, Language.WGSL):
            written = {kernel: checking.write(kernel, language, folder) for kernel in kernels}
            results = checking.check_or_exit({k: path for k, (path, _) in written.items()})
            for kernel, (path, listing) in written.items():
                for kind, text, is_failure in complaints(kernel, language, listing, results[kernel],
                                                         table, options.verbose):
                    has_failed |= is_failure
                    if is_failure or options.verbose:
                        print(f"{'FAIL' if is_failure else 'note'} {path.name} "
                              f"{' '.join(checking.flags_of(kernel))}: {kind}: {text}")
    total = sum(table.values(), collections.Counter[str]())
    checking.print_table(COLUMNS, {**dict(sorted(table.items())), "all": total})
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
