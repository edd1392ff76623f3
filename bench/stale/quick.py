#!/usr/bin/env python3
"""Scores a few of the pairs, and fails if an overlap is below its floor in quick/floors.txt.

The new releases' IR is stored in quick/, so this downloads and compiles nothing, and the same
matcher gets the same scores on every machine.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from block_overlap import LLVM_VERSION
from measure import HERE, MATCHER, Case, for_each, modules_in, output_of

QUICK = HERE / "quick"


def read_floors() -> dict[tuple[str, str], float]:
    """The lowest overlap that passes, by pair and mode."""
    path = QUICK / "floors.txt"
    rows = [line.partition("#")[0].split() for line in path.read_text().splitlines()]
    floors = {(pair, mode): float(floor) for pair, mode, floor in filter(None, rows)}
    if not floors:
        sys.exit(f"{path} has no rows")
    return floors


def archive_of(case: Case) -> Path:
    return QUICK / f"{case.pair}.{case.mode}.tar.xz"


def score(case: Case) -> float:
    case.built("new").mkdir(parents=True)
    output_of("tar", "-xf", archive_of(case), "-C", case.built("new"))
    return case.overlap(case.repair())


def store(case: Case, built: Path) -> None:
    """Archives the IR that build.sh left in `built`, without any path of this machine."""
    modules = modules_in(built)
    if not modules:
        sys.exit(f"no IR in {built}")
    folder = case.built("new") / "ir"
    folder.mkdir(parents=True)
    for module in modules:
        text = re.sub(r'^(source_filename = ")/.*/', r"\1",
                      output_of(f"llvm-dis-{LLVM_VERSION}", module, "-o", "-"),
                      flags=re.MULTILINE)
        subprocess.run([f"llvm-as-{LLVM_VERSION}", "-o", folder / module.name], input=text,
                       text=True, check=True)
    output_of("tar", "-cJf", archive_of(case), "--sort=name", "--mtime=@0", "--owner=0",
              "--group=0", "--numeric-owner", "-C", folder.parent, "ir")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matcher", type=Path, default=MATCHER,
                        help="default: build/release/bin/sprof-match")
    parser.add_argument("--store", metavar="OUT", type=Path,
                        help="instead, replace the stored IR with what build.sh made in OUT")
    args = parser.parse_args()
    floors = read_floors()
    with tempfile.TemporaryDirectory() as scratch:
        cases = [Case(args.matcher.resolve(), Path(scratch), Path(scratch), pair, mode)
                 for pair, mode in floors]
        if args.store:
            for case in cases:
                store(case, args.store / case.pair / "new" / case.mode)
            return
        overlaps = for_each(score, cases)

    failed = 0
    for ((pair, mode), floor), overlap in zip(floors.items(), overlaps):
        passed = overlap >= floor
        failed += not passed
        print(f"{'ok' if passed else 'FAILED':6} {pair:8} {mode:5} overlap {overlap:.4f}, "
              f"floor {floor:.3f}")
    print(f"accuracy: {len(floors) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
