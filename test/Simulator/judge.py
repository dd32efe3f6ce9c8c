"""Judges what `check` says of one kernel against the simulator."""
from __future__ import annotations

import collections
import dataclasses
import random
from typing import Any, Iterable, Iterator, NamedTuple, Sequence

import arithmetic
import checking
import simulator
from dispatches import DEVICES, GROUPS, Dispatches
from formulas import FormulaError, Values
from simulator import Actor, Fault, Run, Trial
from tree import Access, Assign, If, Kernel, Language, Let, Listing, Space, walk

DECIDED = ("proved", "conditional")
PROOFS, REFUTED = "proofs", "refuted"
# Data that counts up from zero repeats after so many numbers.
COUNTED = 4096
REPLAYED, NOT_REPLAYED, CUT_OFF = "errors replayed", "not replayed", "replay cut off"
# It replays, but a negative or huge value for a term that it leaves open can hide it.
FRAIL = "replays on ordinary values only"
TRIALS, NOT_ORDINARY, NOT_KEPT = "dispatches run", "no ordinary dispatch", "no dispatch"
SHARED = "with two bindings on one range"

# The rules that the simulator has. The two for a missing lane stand in for each other.
LANE_RULES = {"subgroup-size", "inactive-lane"}
RULES = {"divergent-barrier", "data-race", "out-of-bounds", "uninitialized-read", "zero-step",
         "index-overflow", "spin-wait", "negative-remainder", "misaligned-access", *LANE_RULES}
# The faults that stay faults if their access goes to another element, or out of bounds.
MOVABLE = {"data-race", "uninitialized-read"}
# An undefined result is an arbitrary number, unless a finding of one of these rules owns up to it.
ADMISSIONS = {arithmetic.ZERO_DIVISOR: {"zero-step"}, simulator.INACTIVE_LANE: LANE_RULES}

# How many awkward dispatches a kernel gets. It gets fewer, down to the second number, once their
# runs have together counted the third number of accesses and waits.
MOST_TRIALS, FEWEST_TRIALS, MOST_WORK = 14, 6, 2500
# How often a dispatch is sought for a witness.
SEARCHES = 8
# The iterations after which an invocation is cut off: in a trial, and in a replay.
TRIAL_TURNS, REPLAY_TURNS = 36, (40, 1100)

Finding = dict[str, Any]


class Complaint(NamedTuple):
    # A few words that are the same for all complaints of one kind.
    kind: str
    text: str
    is_failure: bool = True


def proof_against(fault: Fault) -> str | None:
    """The proof that says that there is no such fault."""
    statement = fault.statements[0]
    in_buffer = isinstance(statement, Access) and statement.array.space.is_bound
    return {"divergent-barrier": "barriers", "uninitialized-read": "initialization",
            "misaligned-access": "buffer_bounds",
            "data-race": "buffer_races" if in_buffer else "workgroup_races",
            "out-of-bounds": "buffer_bounds" if in_buffer else "local_bounds"}.get(fault.rule)


class Judge:
    def __init__(self, kernel: Kernel, language: Language, listing: Listing,
                 result: checking.Result, counts: collections.Counter[str]) -> None:
        self.kernel, self.language, self.listing = kernel, language, listing
        self.result, self.counts = result, counts
        self.findings = checking.findings_of(result)
        self.formulas = [condition.get("formula", "") for condition in result["conditions"]]
        self.decided = {proof for proof, state in result["proofs"].items() if state in DECIDED}

    def dispatches(self) -> Dispatches:
        dice = random.Random(self.kernel.name)
        return Dispatches(self.kernel, self.language, self.formulas, dice)

    def complaints(self, trials: Iterable[Trial] | None, warnings: bool) -> list[Complaint]:
        """Judges on the given trials, or else on awkward dispatches.

        With `warnings`, it also notes each warning that does not replay.
        """
        try:
            complaints = list(self.refutations(trials))
            for finding in self.findings:
                if finding["severity"] == "error" or (warnings and finding["rule"] in RULES):
                    complaints += self.replay(finding, trials is None)
            return complaints
        except FormulaError as error:
            return [Complaint("a formula cannot be evaluated", str(error))]

    # Proofs.

    def awkward_runs(self, dispatches: Dispatches, start: Values) -> Iterator[Run]:
        work = 0
        for turn in range(MOST_TRIALS):
            if turn >= FEWEST_TRIALS and work > MOST_WORK:
                return
            values = dispatches.vary(start, turn)
            trial = dispatches.trial(values, dispatches.workgroups(values), TRIAL_TURNS)
            trial = dataclasses.replace(trial, is_backwards=turn % 3 == 2)
            self.counts[SHARED] += bool(trial.aliases)
            run = simulator.run_quickly(self.kernel, self.language, trial)
            work += run.clock
            yield run

    def refutations(self, trials: Iterable[Trial] | None) -> Iterator[Complaint]:
        self.counts[PROOFS] += len(self.decided)
        dispatches = self.dispatches()
        start = dispatches.find(is_ordinary=True)
        if start is None:
            start = dispatches.find(is_ordinary=False)
            kind = NOT_KEPT if start is None else NOT_ORDINARY
            self.counts[kind] += 1
            yield Complaint(f"{kind} keeps the conditions", "; ".join(self.formulas), False)
        if start is None and not dispatches.needs_more_descriptors():
            # That no host can keep them is not the fault of a witness.
            self.formulas = []
        runs: Iterable[Run] = []
        if trials is not None:
            runs = (simulator.run_quickly(self.kernel, self.language, trial)
                    for trial in trials if dispatches.keeps(trial))
        elif start is not None:
            runs = self.awkward_runs(dispatches, start)
        for run in runs:
            self.counts[TRIALS] += 1
            if fault := self.first_refutation(run):
                self.counts[REFUTED] += 1
                yield self.describe(fault, run, dispatches)
                return

    def first_refutation(self, run: Run) -> Fault | None:
        """The first fault of a decided property, unless one that is not denied begins before it."""
        if not run.faults:
            return None
        rules = {finding["rule"] for finding in self.findings}
        limits = [time for kind, time in run.undefined_results.items()
                  if rules & ADMISSIONS.get(kind, set())]
        denied = []
        for fault, (begin, end) in run.faults.items():
            if (proof := proof_against(fault)) in self.decided:
                denied.append((end, fault))
            elif proof:
                limits.append(begin)
        if denied:
            end, fault = min(denied, key=lambda pair: pair[0])
            if all(end < limit for limit in limits) and self.matters(fault, run):
                return fault
        return None

    def matters(self, fault: Fault, run: Run) -> bool:
        """False for a use of unwritten memory whose contents make no difference, as in `v & 0`."""
        if fault.rule != "uninitialized-read":
            return True
        source = fault.statements[0]
        if run.is_cut_off and isinstance(source, Access) and source.array.space == Space.WORKGROUP:
            # The rest of a loop might have shown that the read is one side of a race.
            if "workgroup_races" not in self.decided:
                return False
        # A loop that never ends may keep such a branch's variables from ever being used.
        if run.is_cut_off and all(isinstance(each, (If, Assign, Let))
                                  for each in walk([fault.statements[-1]])):
            return False
        used = run.first_uses[fault]
        return any(other.first_uses.get(fault, used) != used
                   for other in self.with_other_garbage(run))

    def with_other_garbage(self, run: Run) -> Iterator[Run]:
        for seed in range(5):
            trial = dataclasses.replace(run.trial, garbage=seed)
            yield Run(self.kernel, self.language, trial, True)

    def describe(self, fault: Fault, run: Run, dispatches: Dispatches) -> Complaint:
        proof, time = proof_against(fault), run.faults[fault][1]
        causes = [kind for kind, since in run.undefined_results.items() if since < time]
        if causes and all(any(each[:2] == fault[:2] for each in other.faults)
                          for other in self.with_other_garbage(run)):
            causes = []
        lines = " and ".join(str(self.listing.line_of(s)) for s in fault.statements)
        first = min(fault.sides[0])
        actors = [first, *(min(side - {first} or side) for side in fault.sides[1:])]
        who = " and ".join(f"invocation {index} of {workgroup}" for workgroup, index in actors)
        element = f", element {list(fault.element)}" if fault.element else ""
        return Complaint(
            f"{proof} refuted" + (f" through {causes[0]}" if causes else ""),
            f"it is {self.result['proofs'][proof]}, but there is {fault.rule} at line {lines}"
            f"{element}, in {who}\n  with {dispatches.describe(run.trial)}")

    # Witnesses.

    def actors(self, party: dict[str, Any]) -> set[Actor]:
        """Who a party may be. One without an invocation is any of its workgroup."""
        workgroup, invocation = tuple(party["workgroup"]), party["invocation"]
        indices = ([invocation[0] + invocation[1] * self.kernel.width] if invocation
                   else range(self.kernel.size))
        return {((workgroup[0], workgroup[1], workgroup[2]), index) for index in indices}

    def is_meant(self, fault: Fault, finding: Finding) -> bool:
        """Whether a fault is of that rule, at that line, in those invocations, on that element."""
        rules = {fault.rule, finding["rule"]}
        if len(rules) > 1 and rules != LANE_RULES:
            return False
        witness = finding.get("witness") or {}
        parties = witness.get("parties", [])
        places = [finding["location"]]
        if fault.rule == "data-race":
            places += [party["location"] for party in parties[1:] if party.get("location")]
        if not all(self.listing.owner_of(place["line"]) in fault.statements for place in places):
            return False
        element = tuple(index & arithmetic.MASK for index in witness.get("element") or ())
        if isinstance(access := fault.statements[0], Access) and access.array.space == Space.IMAGE:
            # A report lists the layer first and x last, as for an array.
            element = element[::-1]
        elif isinstance(access, Access) and access.array.descriptors:
            element = element[-1:]
        meant = [fault.element]
        if isinstance(access, Access) and access.array.counts_bytes and fault.element:
            # A report counts words from the address. Two that race may be up to three bytes apart.
            reach = 3 if fault.rule == "data-race" else 0
            meant = [((fault.element[0] + lead) // 4,) for lead in range(-reach, reach + 1)]
        if element and fault.element and element not in meant:
            return False
        actors = list(map(self.actors, parties))
        if len(fault.sides) == 2 == len(actors) and len(actors[0] | actors[1]) == 1:
            return False
        orders = [actors, actors[::-1]] if len(fault.sides) == 2 else [actors]
        return any(all(a & side for a, side in zip(order, fault.sides)) for order in orders)

    def shows(self, finding: Finding, trial: Trial, budgets: Iterable[int]) -> bool | None:
        """Whether the trial has the finding's fault, or None if it was cut off before that."""
        # Only a tracking run sees the faults that lie in where a number comes from.
        is_plain = finding["rule"] in ("out-of-bounds", "data-race", "divergent-barrier",
                                       "misaligned-access")
        for turns in budgets:
            longer = dataclasses.replace(trial, turns=turns)
            run = (simulator.run_quickly(self.kernel, self.language, longer) if is_plain
                   else Run(self.kernel, self.language, longer, True))
            if any(self.is_meant(fault, finding) for fault in run.faults):
                return True
            if not run.is_cut_off:
                # A racing read may see another number in another order, and so lead elsewhere.
                return bool(run.raced) and not trial.is_in_step and self.shows(
                    finding, dataclasses.replace(trial, is_in_step=True), budgets)
        return None

    def moves_with_data(self, finding: Finding, trial: Trial, budgets: Sequence[int]) -> bool:
        """Whether it replays on zeros or ones, and the trial's data only takes it elsewhere."""
        plain = (dataclasses.replace(trial, contents=dict.fromkeys(trial.contents, [number]))
                 for number in (0, 1))
        if finding["rule"] not in MOVABLE or not any(
                self.shows(finding, each, budgets) for each in plain):
            return False
        moved = {**finding, "witness": {**finding["witness"], "element": None}}
        return bool(self.shows(moved, trial, budgets)) or self.overruns(finding, trial, budgets)

    def overruns(self, finding: Finding, trial: Trial, budgets: Sequence[int]) -> bool:
        """Whether the faulty access is out of bounds instead."""
        overrun = {**finding, "rule": "out-of-bounds", "witness": None}
        return finding["rule"] in MOVABLE and bool(self.shows(overrun, trial, budgets))

    def has_undefined_result(self, trial: Trial) -> bool:
        """Whether the trial divides by zero or the like, after which an index may be anything."""
        longer = dataclasses.replace(trial, turns=TRIAL_TURNS)
        return bool(simulator.run_quickly(self.kernel, self.language, longer).undefined_results)

    def objection(self, finding: Finding, is_awkward: bool) -> tuple[str, str] | None:
        """Why the finding does not replay, in a few words and in full."""
        if finding["rule"] not in RULES:
            return "is of a rule that the simulator lacks", ""
        witness = finding.get("witness") or {}
        dispatches = self.dispatches()
        for term, value in witness.get("values", {}).items():
            if dispatches.fix(term, value):
                continue
            most = DEVICES[self.kernel.lanes].most_descriptors
            if term.startswith("length(") and 0 < value <= most:
                return CUT_OFF, ""
            return "has a witness that no host can give", f"{term} = {value}"
        workgroups = tuple(dict.fromkeys(min(self.actors(party))[0]
                                         for party in witness.get("parties", [])))
        for workgroup in workgroups:
            for axis, position in zip(GROUPS, workgroup):
                dispatches.require(f"{axis} > {position}")
        # The search is random, and may miss a dispatch that several formulas pin down.
        start = next(filter(None, map(dispatches.find, [True, False] * SEARCHES)), None)
        if start is None and dispatches.needs_more_descriptors():
            return CUT_OFF, ""
        if start is None:
            return "has a witness that breaks the conditions", str(witness.get("values", {}))

        # What the witness leaves open should not matter, but open buffers stay at their largest.
        others = [dispatches.vary(start, turn, True) for turn in (0, 1, 12) if is_awkward]
        is_frail = False
        leading: list[Trial] = []
        for values in [start, *(others or [start])]:
            trials = [dispatches.trial(values, workgroups or ((0, 0, 0),), 0)
                      for _ in range(20 if witness.get("needs_data") else 1)]
            if witness.get("needs_data"):
                trials += [dataclasses.replace(trials[0],
                                               contents=dict.fromkeys(trials[0].contents, numbers))
                           for numbers in ([0], [1], list(range(COUNTED)))]
            # The data that has led there once is likely to do so again.
            trials += [dataclasses.replace(trials[0], contents=each.contents) for each in leading]
            budgets = REPLAY_TURNS if values is start else REPLAY_TURNS[:1]
            answers = set()
            for trial in trials:
                answers.add(self.shows(finding, trial, budgets))
                if True in answers:
                    leading = [trial] if witness.get("needs_data") else []
                    break
            if answers == {False} and values is not start and (
                    any(not 0 <= values[name] < 2**16 for name in self.kernel.host_values[:2])
                    or self.overruns(finding, trials[0], budgets)
                    or self.has_undefined_result(trials[0])):
                is_frail = True
            elif answers == {False} and self.moves_with_data(finding, trials[0], budgets):
                is_frail = True
            elif answers == {False}:
                return ("does not replay" + ("" if values is start else " if open terms change"),
                        f"with {dispatches.describe(trials[0])}")
            if True not in answers and values is start:
                return CUT_OFF, ""
        return (FRAIL, "") if is_frail else None

    def replay(self, finding: Finding, is_awkward: bool) -> Iterator[Complaint]:
        is_error, objection = finding["severity"] == "error", self.objection(finding, is_awkward)
        if objection is None:
            self.counts[REPLAYED] += is_error
            return
        why, details = objection
        is_failure = why not in (CUT_OFF, FRAIL)
        self.counts[NOT_REPLAYED if is_failure else why] += is_error
        yield Complaint(f"{finding['rule']} {finding['severity']} {why}",
                        f"line {(finding.get('location') or {}).get('line')}: {finding['message']}"
                        + (f"\n  {details}" if details else ""), is_error and is_failure)
