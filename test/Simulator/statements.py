"""Judges what `check` says of random kernels with random statements, against the simulator.

Most statements are the kernel's own conditions, a little changed. The run fails if a dispatch that
keeps the statements and the conditions that are left refutes a proof, or if the witness of an error
breaks a statement or does not replay.
"""
import collections
import json
import random
import re
import sys
from typing import Any

import checking
import judge
import topics
from dispatches import DEVICES, Dispatches
from formulas import FormulaError
from tree import Given, Kernel, Language, leaves

FORMS = ["{a} % {k} == 0", "{a} == {k} * {b}", "{a} == {b} + {k}", "{a} <= {b}",
         "{a} <= {k} * {k}", "{a} > {k}", "{a} == {k} || {b} < {k}", "{a} * {b} <= {k} * {k}"]
SIZE = r"bytes\([\w\[\]]+\)|\w+\.dim0"
GRIDS = ["groups.x == ceil_div({a}, {k})", "groups.x * {k} <= {a}", "groups.y * groups.z == 1",
         "groups.x == 1 || {a} == {k}", "groups.x * groups.y <= {k}"]


def split(formula: str) -> list[str]:
    return [formula] if "||" in formula else formula.split(" && ")


def change(dice: random.Random, formula: str, pairs: list[tuple[str, str]]) -> str:
    """The simulator can bind each of `pairs` to one range."""
    names = re.fullmatch(r"apart\((\w+), (\w+)\)", formula)
    if names and tuple(sorted(names.groups())) in pairs:
        return f"{formula} || {formula.replace('apart', 'same', 1)}"
    if dice.random() < 0.5:
        formula = formula.replace(" >= ", " == ", 1)
    numbers = list(re.finditer(r"(?<= )\d+\b", formula))
    if not numbers or dice.random() < 0.4:
        return formula
    number = dice.choice(numbers)
    near = int(number[0]) + dice.choice([-4, -1, 1, 4])
    return f"{formula[:number.start()]}{max(near, 0)}{formula[number.end():]}"


def draw(kernel: Kernel, language: Language, plain: checking.Result) -> list[str]:
    """Statements that some dispatch keeps."""
    dice = random.Random(kernel.name)
    formulas = [part for condition in plain["conditions"] for part in split(condition["formula"])]
    free = Dispatches(kernel, language, [], dice)
    drawn = [change(dice, formula, free.pairs) for formula in formulas if dice.random() < 0.7]
    # A formula cannot name the float itself.
    names = [name for name in kernel.host_values
             if name != "w" and Given(name) in leaves(kernel.body)]
    for forms in (FORMS, GRIDS) * 2 if names else ():
        drawn.append(dice.choice(forms).format(a=dice.choice(names), b=dice.choice(names),
                                               k=dice.choice([2, 3, 4, 8, 16, kernel.size])))
    # The simulator has no more descriptors than the kernel was drawn with.
    kept = [f"{term} <= {limits.high}" for term, limits in free.ranges.items()
            if term.startswith("length(") and term in " ".join(formulas)]
    for statement in dice.sample(drawn, min(len(drawn), dice.randint(2, 8))):
        try:
            if Dispatches(kernel, language, [*kept, statement], dice).find(is_ordinary=True):
                kept.append(statement)
        except FormulaError:
            pass
    # The simulator's buffers hold whole words, and at least one.
    return kept + [f"{size} >= 1" if size.endswith("dim0") else f"{size} % 4 == 0 && {size} >= 4"
                   for size in sorted(set(re.findall(SIZE, " ".join(kept))))]


def complete(witness: dict[str, Any], statements: list[str]) -> None:
    """Adds the size that is overrun, and the values that an equation gives."""
    values = {term.replace(" ", ""): number for term, number in witness.get("values", {}).items()}
    witness["values"] = values
    if f"bytes({witness.get('object')})" in " ".join(statements) and "object_bytes" in witness:
        values[f"bytes({witness['object']})"] = witness["object_bytes"]
    for statement in statements:
        if match := re.fullmatch(r"(\w+) == (\d+) \* (\w+)", statement):
            if match[3] in values:
                values.setdefault(match[1], int(match[2]) * values[match[3]])
        elif (match := re.fullmatch(r"(\w+) == (\w+) \+ (\d+)", statement)) and match[1] in values:
            values.setdefault(match[2], values[match[1]] - int(match[3]))


def make_entry(kernel: Kernel, path: str, statements: list[str]) -> checking.Result:
    entry = {"files": path, "devices": DEVICES[kernel.lanes].name,
             "assume": statements + [f"n={kernel.assumed}"] * (kernel.assumed is not None)}
    return entry | ({"groups": [kernel.groups, kernel.layers]} if kernel.states_groups else {})


def main() -> None:
    options = checking.make_parser(__doc__).parse_args()
    languages = list(checking.WRITERS)
    kernels = {topics.generate(options.seed, n, languages[n % 3]): languages[n % 3]
               for n in range(options.first, options.first + options.count)}
    with checking.folder_for(options.keep) as folder:
        files = {kernel: checking.write(kernel, kernels[kernel], folder) for kernel in kernels}
        plain = checking.check_or_exit({kernel: path for kernel, (path, _) in files.items()})
        stated = {kernel: draw(kernel, kernels[kernel], plain[kernel]) for kernel in kernels}
        project = folder / "stated.yaml"
        project.write_text(json.dumps({"version": 1, "inputs": [
            make_entry(kernel, plain[kernel]["file"], stated[kernel]) for kernel in kernels]}))
        results = checking.validate("check", f"--project={project}", "--jobs=1")

    counts: collections.Counter[str] = collections.Counter()
    for (kernel, language), result in zip(kernels.items(), results, strict=True):
        counts["conditions gone"] += max(
            len(plain[kernel]["conditions"]) - len(result["conditions"]), 0)
        result["conditions"] += [{"formula": statement} for statement in stated[kernel]]
        for finding in result["findings"]:
            complete(finding.get("witness") or {}, stated[kernel])
        bench = judge.Judge(kernel, language, files[kernel][1], result, counts)
        for complaint in bench.complaints(None, options.verbose):
            counts["failures"] += complaint.is_failure
            if complaint.is_failure or options.verbose:
                print(result["file"], stated[kernel], complaint.kind, complaint.text, sep="\n  ")
    for key in ("conditions gone", judge.PROOFS, judge.TRIALS, judge.REPLAYED, "failures"):
        print(f"{key}: {counts[key]}")
    sys.exit(counts["failures"] != 0)


main()
