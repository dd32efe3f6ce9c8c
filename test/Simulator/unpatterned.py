#!/usr/bin/env python3
"""Judges what `check` says of random kernels, in WGSL, GLSL and MLIR, against the simulator.

The run fails if a dispatch that keeps all listed formulas refutes a proof, or if the witness of an
error does not replay.
"""
from __future__ import annotations

import argparse
import collections
import dataclasses
import functools
import multiprocessing
import pathlib
import re
import sys
from typing import Iterator, NamedTuple

import checking
import judge
import shrinking
import topics
import tree
from judge import Complaint
from tree import Kernel, Language, Listing, Space

LANGUAGES = {language.name.lower(): language for language in checking.WRITERS}
# Large, since each batch starts glslc once and gpu-validate once for each set of flags.
BATCH = 600
KERNELS = "kernels"
COLUMNS = [KERNELS, judge.PROOFS, judge.TRIALS, judge.SHARED, judge.REFUTED, judge.REPLAYED,
           judge.FRAIL, judge.NOT_REPLAYED, judge.CUT_OFF, judge.NOT_ORDINARY, judge.NOT_KEPT]
# The kinds of condition that are counted, each with a pattern that finds it in a formula.
CONDITIONS = "kernels with such a condition"
TERMS = {**{term: rf"\b{term}\(" for term in "highest lowest distinct same robust length".split()},
         "highest(counter)": r"highest\(counter", "shift": r"\b1 << ", "multiplier": "multiplier",
         "alignment": r"(far|results)\b[^%]* % \d+ == 0", "float": r"`(ceil|whole)\("}
STATES = ["proved", "conditional", "unproved", "violated"]

Table = dict[str, collections.Counter[str]]


class Case(NamedTuple):
    """A complaint, with the number of the kernel that it is about."""
    number: int
    complaint: Complaint
    statements: int


def language_of(options: argparse.Namespace, number: int) -> Language:
    if options.language:
        return LANGUAGES[options.language]
    languages = topics.TOPICS[options.topic or topics.PLAIN]
    return languages[number % len(languages)]


def properties_at_stake(kernel: Kernel, language: Language) -> set[str]:
    """The properties that the kernel has the means to break, apart from its last statement."""
    at_stake = set()
    for s in tree.walk(kernel.body[:-1]):
        if isinstance(s, tree.Barrier):
            at_stake.add("barriers")
        elif isinstance(s, tree.Access):
            space = s.array.space
            at_stake.add("buffer_bounds" if space.is_bound else "local_bounds")
            if isinstance(s, tree.Store):
                if space != Space.PRIVATE:
                    at_stake.add("buffer_races" if space.is_bound else "workgroup_races")
            elif not space.is_bound and language != Language.WGSL:
                at_stake.add("initialization")
    return at_stake


def examine(kernels: dict[Kernel, Language], folder: pathlib.Path, table: Table, warnings: bool
            ) -> Iterator[tuple[Kernel, Listing, checking.Result, list[Complaint]]]:
    """Checks and judges kernels, and counts them in `table` by language, property and topic."""
    paths, listings = {}, {}
    for at, (kernel, language) in enumerate(kernels.items()):
        # The smaller forms of one kernel share its name, which seeds their dispatches.
        is_first = at == 0 or kernel.name != next(iter(kernels)).name
        paths[kernel] = folder / f"{kernel.name}{'' if is_first else f'-{at}'}.{language.value}"
        listings[kernel] = checking.WRITERS[language](kernel)
        paths[kernel].write_text(listings[kernel].text())
    for kernel, result in checking.check(paths).items():
        language, listing = kernels[kernel], listings[kernel]
        counts = table[language.name]
        counts[KERNELS] += 1
        if "failure" in result:
            yield kernel, listing, result, [Complaint("gpu-validate fails", result["failure"])]
            continue
        for proof in properties_at_stake(kernel, language):
            for row in (proof, *kernel.topics):
                table[row][result["proofs"][proof]] += 1
        table[CONDITIONS].update(term for term, pattern in TERMS.items() if any(
            re.search(pattern, condition["formula"]) for condition in result["conditions"]))
        yield kernel, listing, result, judge.Judge(kernel, language, listing, result,
                                                   counts).complaints(None, warnings)


def new_table() -> Table:
    return collections.defaultdict(collections.Counter)


def run_batch(options: argparse.Namespace, numbers: range) -> tuple[Table, list[Case]]:
    table, languages = new_table(), [language_of(options, number) for number in numbers]
    kernels = {topics.generate(options.seed, number, language, options.topic): language
               for number, language in zip(numbers, languages)}
    with checking.folder_for(options.keep) as folder:
        judged = examine(kernels, folder, table, options.verbose)
        return table, [Case(number, complaint, sum(1 for _ in tree.walk(kernel.body)))
                       for number, (kernel, _, _, complaints) in zip(numbers, judged)
                       for complaint in complaints if complaint.is_failure or options.verbose]


def report(options: argparse.Namespace, case: Case) -> str:
    """All that a reader needs to follow one case."""
    language, kind = language_of(options, case.number), case.complaint.kind
    kernel = topics.generate(options.seed, case.number, language, options.topic)

    def judged(kernels: list[Kernel]) -> Iterator[tuple[Kernel, Listing, checking.Result, str]]:
        with checking.folder_for(None) as folder:
            for each, listing, result, complaints in examine(dict.fromkeys(kernels, language),
                                                             folder, new_table(), options.verbose):
                yield from ((each, listing, result, c.text) for c in complaints if c.kind == kind)

    if options.shrink:
        kernel = shrinking.shrink(kernel, lambda some: next((j[0] for j in judged(some)), None))
    listing = checking.WRITERS[language](kernel)
    result: checking.Result = {}
    text = f"only when it is checked with others: {case.complaint.text}"
    for _, listing, result, text in judged([kernel]):
        break
    if options.keep and options.shrink:
        checking.write(dataclasses.replace(kernel, name=f"{kernel.name}_shrunk"), language,
                       options.keep)
    proofs = [f"{proof} {state}" for proof, state in result.get("proofs", {}).items()
              if state != "proved"]
    return "\n".join([
        f"{'FAIL' if case.complaint.is_failure else 'note'} --seed={options.seed} "
        f"--first={case.number} --count=1 --language={language.name.lower()}"
        + (f" --topic={options.topic}" if options.topic else "") + ", checked with "
        + " ".join(checking.flags_of(kernel)),
        f"  {kind}: {text}", f"  proofs: {', '.join(proofs) or 'all are proved'}",
        *(f"  {c['proof']} needs {c['formula']}" for c in result.get("conditions", [])),
        *(f"{at:4} {line}" for at, line in enumerate(listing.lines, 1)
          if line and not line.startswith("#")), ""])


def parse_options() -> argparse.Namespace:
    parser = checking.make_parser(__doc__)
    parser.add_argument("--jobs", type=int, default=1, help="the number of processes")
    parser.add_argument("--language", choices=LANGUAGES, help="by default, each in turn")
    parser.add_argument("--topic", choices=topics.TOPICS,
                        help="by default, each kernel has one or two at random")
    parser.add_argument("--shrink", action="store_true", help="shrink the kernels that are shown")
    parser.add_argument("--show", type=int, default=1,
                        help="how many kernels to print for each kind of failure")
    options = parser.parse_args()
    if options.topic and language_of(options, 0) not in topics.TOPICS[options.topic]:
        parser.error(f"{options.language} lacks the topic '{options.topic}'")
    return options


def print_summary(table: Table, kinds: dict[str, list[Case]]) -> None:
    languages = {name: counts for name, counts in table.items() if name.lower() in LANGUAGES}
    checking.print_table(COLUMNS, {**languages,
                                   "all": sum(languages.values(), collections.Counter[str]())})
    print()
    shares = {name: counts for name, counts in sorted(table.items())
              if name not in (*languages, *topics.TOPICS, CONDITIONS)}
    shares["all"] = sum(shares.values(), collections.Counter[str]())
    shares.update((f"topic {name}", table[name]) for name in topics.TOPICS if name in table)
    checking.print_table(STATES, {
        f"{name}, {sum(counts[state] for state in judge.DECIDED) / (counts.total() or 1):.0%} "
        "decided": counts for name, counts in shares.items()})
    print()
    checking.print_table(list(TERMS), {CONDITIONS: table[CONDITIONS]})
    print()
    for kind, cases in kinds.items():
        print(f"{len(cases):6} {kind}: {' '.join(f'k{case.number}' for case in cases[:8])}")


def main() -> int:
    options = parse_options()
    end, size = options.first + options.count, min(BATCH, -(-options.count // options.jobs)) or 1
    batches = [range(start, min(start + size, end)) for start in range(options.first, end, size)]
    table, kinds = new_table(), collections.defaultdict(list)
    with multiprocessing.Pool(options.jobs) as pool:
        for counted, cases in pool.imap(functools.partial(run_batch, options), batches):
            for name, counts in counted.items():
                table[name].update(counts)
            for case in cases:
                kinds[case.complaint.kind].append(case)
        # The smallest kernels of each kind come first, and shaders are shorter than MLIR.
        for cases in kinds.values():
            cases.sort(key=lambda c: (language_of(options, c.number) == Language.MLIR,
                                      c.statements))
        shown = [case for kind in sorted(kinds) for case in kinds[kind][:options.show]]
        for text in pool.imap(functools.partial(report, options), shown):
            print(text, flush=True)
    print_summary(table, dict(sorted(kinds.items())))
    return int(any(cases[0].complaint.is_failure for cases in kinds.values()))


if __name__ == "__main__":
    sys.exit(main())
