#!/usr/bin/env python3
"""Judges what `check` says of pipelines of copies and waits against a simulator of their own.

No decided property may have a fault in any order that is run, and each error must show in one.
"""
from __future__ import annotations

import collections
import sys
from typing import Any, Iterator

import checking
import pipeline_designs
import pipeline_steps
from formulas import Formula
from judge import DECIDED
from pipeline_simulator import Fault, search
from tree import Kernel, Listing

COLUMNS = ["kernels", "decided", "with an error", "with only a warning", "unproved",
           "refuted", "not replayed"]
# A witness with a greater `n` is not run.
MOST_TRIPS = 1024


def keeps(result: checking.Result, kernel: Kernel, n: int) -> bool:
    """Whether the conditions hold for one workgroup whose buffers are apart."""
    values = {"n": n, **{f"bytes({array.name})": 4 * array.shape[0] for array in kernel.arrays}}
    formulas = [Formula(condition["formula"]) for condition in result["conditions"]]
    return all(formula.holds({term: values.get(term, not term.startswith("same"))
                              for term in formula.terms}) for formula in formulas)


def is_proved(result: checking.Result) -> bool:
    """Buffers do not count, since what lies behind a tensor map is not known."""
    return all(state in DECIDED for proof, state in result["proofs"].items()
               if not proof.startswith("buffer"))


def refute(kernel: Kernel, listing: Listing, result: checking.Result) -> Iterator[str]:
    decided = {proof for proof, state in result["proofs"].items() if state in DECIDED}
    for n in pipeline_designs.list_trips(kernel):
        if keeps(result, kernel, n) and (fault := search(kernel, n, lambda f: f.proof in decided)):
            lines = " and ".join(str(last_line(listing, s)) for s in fault.statements)
            yield (f"{fault.proof} is {result['proofs'][fault.proof]}, but with n = {n} there is "
                   f"{fault.rule} at line {lines}")
            return


def last_line(listing: Listing, statement: object) -> int:
    return max(at for at, owner in enumerate(listing.owners, 1) if owner is statement)


def is_meant(fault: Fault, finding: dict[str, Any], listing: Listing) -> bool:
    """A barrier that only some reach hangs, and so may any wait after it."""
    if fault.rule == "deadlock":
        return finding["rule"] in ("deadlock", "divergent-barrier")
    parties = (finding.get("witness") or {}).get("parties", []) * (fault.rule == "data-race")
    places = [finding["location"], *(party["location"] for party in parties if party["location"])]
    return fault.rule == finding["rule"] and all(
        listing.owner_of(place["line"]) in fault.statements for place in places)


def replay(kernel: Kernel, listing: Listing, result: checking.Result) -> Iterator[str]:
    for finding in result["findings"]:
        n = (finding.get("witness") or {}).get("values", {}).get("n", pipeline_designs.TRIPS[-1])
        if finding["severity"] == "error" and not (0 <= n <= MOST_TRIPS and search(
                kernel, n, lambda fault: is_meant(fault, finding, listing))):
            yield f"line {finding['location']['line']} does not replay: {finding['message']}"


def classify(result: checking.Result) -> str:
    severities = {finding["severity"] for finding in result["findings"]}
    return ("with an error" if "error" in severities else "decided" if is_proved(result)
            else "with only a warning" if "warning" in severities else "unproved")


def main() -> int:
    options = checking.make_parser(__doc__).parse_args()
    table: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    has_failed = False
    with checking.folder_for(options.keep) as folder:
        for number in range(options.first, options.first + options.count):
            kernel, change = pipeline_designs.generate(options.seed, number)
            path, listing = folder / f"{kernel.name}.mlir", pipeline_steps.write(kernel)
            path.write_text(listing.text())
            result, = checking.validate("check", path)
            complaints = {"refuted": list(refute(kernel, listing, result)),
                          "not replayed": list(replay(kernel, listing, result))}
            kind = (("with a fault" if number % 2 else "without")
                    + (", n from the host" if len(pipeline_designs.list_trips(kernel)) > 1 else ""))
            table[kind].update(["kernels", classify(result), *filter(complaints.get, complaints)])
            lines = sum(complaints.values(), list[str]())
            has_failed |= bool(lines)
            if options.verbose and classify(result) in COLUMNS[3:]:
                lines += dict.fromkeys(each["message"] for each in checking.findings_of(result)
                                       + result["gaps"])
            for line in lines:
                print(f"{kernel.name} ({', '.join([*kernel.topics, change or 'as designed'])}): "
                      + line, flush=True)
    checking.print_table(COLUMNS, dict(sorted(table.items())))
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
