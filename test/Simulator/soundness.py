#!/usr/bin/env python3
"""Judges what `check` says of generated kernels, in MLIR and in WGSL, against the simulator.

The run fails if the simulator refutes a proof, or if the witness of an error does not replay.
"""
from __future__ import annotations

import collections
import re
import sys
from typing import Any, Iterator

import checking
import simulator
import trials
from conditions import keeps
from simulator import Actor, Fault, Trial
from tree import Access, Kernel, Language, Listing, Space

FOUND, NOTICED, MISSED = "error", "warning", "no finding"
PROOFS, REFUTED = "proofs", "refuted"
REPLAYED, NOT_REPLAYED = "witnesses replayed", "not replayed"
COLUMNS = [FOUND, NOTICED, MISSED, PROOFS, REFUTED, REPLAYED, NOT_REPLAYED]

TRIPLE = r"\((\d+), (\d+), (\d+)\)"
INVOCATION = re.compile(rf"invocation {TRIPLE}(?: of workgroup {TRIPLE})?")


def proof_against(fault: Fault) -> str | None:
    """The proof that says that there is no such fault."""
    statement = fault.statements[0]
    in_buffer = isinstance(statement, Access) and statement.array.space == Space.BUFFER
    return {"divergent-barrier": "barriers", "uninitialized-read": "initialization",
            "data-race": "buffer_races" if in_buffer else "workgroup_races",
            "out-of-bounds": "buffer_bounds" if in_buffer else "local_bounds"}.get(fault.rule)


class Judge:
    """Judges one result."""

    def __init__(self, kernel: Kernel, language: Language, listing: Listing) -> None:
        self.kernel, self.language, self.listing = kernel, language, listing

    def faults(self, trial: Trial) -> set[Fault]:
        return simulator.simulate(self.kernel, self.language, trial)

    def refutations(self, result: checking.Result) -> dict[str, str]:
        """For each proof that a trial refutes, how it does."""
        kernel, refuted = self.kernel, {}
        for trial in (trials.usual_trials(kernel) + trials.size_trials(kernel)
                      + trials.launch_trials(kernel)):
            for fault in self.faults(trial):
                proof = proof_against(fault)
                if not fault.is_firm or proof is None or proof in refuted:
                    continue
                state = result["proofs"][proof]
                conditions = [c["message"] for c in result["conditions"] if c["proof"] == proof]
                if state in ("proved", "conditional") and all(
                        keeps(kernel, trial, c) for c in conditions):
                    line = self.listing.owners.index(fault.statements[0]) + 1
                    refuted[proof] = (f"'{proof}' is {state} {conditions}, but {trial} has "
                                      f"{fault.rule} at line {line}, element {fault.element}")
        return refuted

    def actors(self, message: str) -> Iterator[Actor]:
        workgroup = (0, 0, 0)
        for named in INVOCATION.finditer(message):
            if named[4]:
                workgroup = int(named[4]), int(named[5]), int(named[6])
            yield workgroup, int(named[1]) + int(named[2]) * self.kernel.width

    def replays(self, finding: dict[str, Any]) -> bool:
        """Whether the simulator finds that fault at that line, in those invocations."""
        message = finding["message"]
        if not INVOCATION.search(message):
            # A lane that the device lacks has its witness in a note.
            message += "".join(note["message"] for note in finding.get("notes", []))
        actors = list(self.actors(message))
        workgroups = tuple(sorted({workgroup for workgroup, _ in actors})) or ((0, 0, 0),)
        launch = trials.usual_trials(self.kernel)[0].workgroups
        if self.kernel.states_groups and not set(workgroups) <= set(launch):
            return False
        statement = self.listing.owners[finding["location"]["line"] - 1]
        # A read of a variable that has become a value has no line, so the error stands at its use.
        is_at_use = "uses a value from" in message
        element = re.search(r"element \[([-\d, ]+)\]", message)
        indices = element and tuple(int(i) % simulator.WORD for i in element[1].split(","))

        def is_meant(fault: Fault) -> bool:
            orders = [actors, actors[::-1]]
            return (fault.rule == finding["rule"] and (is_at_use or statement in fault.statements)
                    and indices in (None, fault.element)
                    and any(all(a in side for a, side in zip(order, fault.sides))
                            for order in orders))

        # What the message leaves open must not matter.
        host = re.search(r"\bn = (-?\d+)", message)
        values = (int(host[1]) % simulator.WORD,) * 2 if host else trials.usual_values(self.kernel)
        if self.kernel.assumed not in (None, values[0]):
            return False
        return all(any(map(is_meant, self.faults(Trial(workgroups, n, data))))
                   for data, n in enumerate(values))

    def judge(self, result: checking.Result, planted: str | None,
              counts: collections.Counter[str]) -> Iterator[tuple[bool, str]]:
        """Counts the result, and yields what is amiss with it and whether that is a failure."""
        findings = checking.findings_of(result)
        severities = {f["severity"] for f in findings if planted in (None, f["rule"])}
        counts[FOUND if "error" in severities else NOTICED if severities else MISSED] += 1
        if planted and ("warning" if planted == "spin-wait" else "error") not in severities:
            yield False, f"no finding of full weight for the planted {planted}; {result['proofs']}"

        refuted = self.refutations(result)
        counts[PROOFS] += sum(s in ("proved", "conditional") for s in result["proofs"].values())
        counts[REFUTED] += len(refuted)
        yield from ((True, refutation) for refutation in refuted.values())

        for finding in findings:
            is_error, replays = finding["severity"] == "error", self.replays(finding)
            counts[REPLAYED if replays else NOT_REPLAYED] += is_error
            if not replays:
                yield is_error, (f"this does not replay: {finding['location']['line']}: "
                                 f"{finding['severity']}: {finding['message']} [{finding['rule']}]")


def main() -> int:
    options = checking.parse_options(__doc__)
    table: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    has_failed = False
    for kernels, folder in checking.batches(options):
        for language in checking.WRITERS:
            written = {kernel: checking.write(kernel, language, folder) for kernel in kernels}
            results = checking.check({kernel: path for kernel, (path, _) in written.items()})
            for kernel in kernels:
                planted = min(trials.broken_rules(kernel, language), default=None)
                path, listing = written[kernel]
                counts = table[f"{language.name}, {planted or 'no fault'}"]
                for is_failure, text in Judge(kernel, language, listing).judge(results[kernel],
                                                                               planted, counts):
                    has_failed |= is_failure
                    if is_failure or options.verbose:
                        print(f"{'FAIL' if is_failure else 'note'} {path.name} "
                              f"{' '.join(checking.flags_of(kernel))}: {text}")
    total = sum(table.values(), collections.Counter[str]())
    checking.print_table(COLUMNS, {**dict(sorted(table.items())), "all": total})
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
