"""Compares the findings of two builds of cllint on the corpus."""

import argparse
import json
from collections import Counter
from pathlib import Path

import corpus_core as core
from corpus_core import Failure, Program


def findings(binary: str, program: Program, root: Path) -> Counter[str]:
    """Each finding as JSON, so that a change in any of its fields shows."""
    done = core.run(core.lint_command(binary, program.options, program.file), root / program.package)
    if done.returncode not in (0, 1):
        raise Failure(f"{binary} on {program.package}/{program.file}: {done.stderr.strip()}")
    return Counter(json.dumps(finding, sort_keys=True) for finding in json.loads(done.stdout))


def diff(args: argparse.Namespace) -> int:
    programs = core.load_manifest(args.manifest, args.root, args.package)

    def compare(program: Program) -> list[tuple[str, str, str]]:
        old, new = (findings(binary, program, args.root) for binary in (args.old, args.binary))
        return [(program.package, sign, text) for sign, side in (("-", old - new), ("+", new - old)) for text in side]

    # A header's finding comes once for each program that includes it.
    rows = set()
    for changes in core.in_parallel(compare, programs):
        for package, sign, text in changes:
            found = json.loads(text)
            headline = f"{found['severity']}[{found['rule']}]: {found['message']}"
            place = (f"{package}/{found['file']}", found["line"], found["column"])
            rows.add((place, sign, found["rule"], text if args.verbose else headline))
    for (file, line, column), sign, _, text in sorted(rows):
        print(f"{sign} {file}:{line}:{column}: {text}")
    counts = Counter((rule, sign) for _, sign, rule, _ in rows)
    rules = sorted({rule for rule, _ in counts})
    if rules:
        core.print_table([("rule", "gone", "new"), *((rule, counts[rule, "-"], counts[rule, "+"]) for rule in rules)])
    print(f"diff: {len(rows)} changes in the findings of {len(programs)} programs")
    return int(bool(rows))
