#!/usr/bin/env python3
"""Scores a few of the pairs, and fails if an overlap is below its floor in quick/floors.txt.

The releases' IR is stored in quick/, so this downloads and compiles nothing, and the same
matcher gets the same scores on every machine.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from block_overlap import LLVM_VERSION
from measure import HERE, MATCHER, Case, for_each, modules_in, output_of

QUICK = HERE / "quick"
# The third column of floors.txt: whether the matcher is also given the old release's IR.
IS_DESCRIBED = {"plain": False, "described": True}


@dataclass(frozen=True)
class Row:
    """A line of floors.txt."""

    pair: str
    mode: str
    profile: str  # A key of IS_DESCRIBED.
    floor: float  # The lowest overlap that passes.

    def releases(self) -> tuple[str, ...]:
        return ("old", "new") if IS_DESCRIBED[self.profile] else ("new",)


def read_rows() -> list[Row]:
    path = QUICK / "floors.txt"
    lines = [line.partition("#")[0].split() for line in path.read_text().splitlines()]
    rows = [Row(pair, mode, profile, float(floor))
            for pair, mode, profile, floor in filter(None, lines)]
    if not rows:
        sys.exit(f"{path} has no rows")
    return rows


def archive_of(pair: str, release: str, mode: str) -> Path:
    return QUICK / f"{pair}.{release}.{mode}.tar.xz"


def score(row: Row, matcher: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        case = Case(matcher, Path(scratch), Path(scratch), row.pair, row.mode)
        for release in row.releases():
            case.built(release).mkdir(parents=True)
            output_of("tar", "-xf", archive_of(row.pair, release, row.mode),
                      "-C", case.built(release))
        return case.overlap(case.repair(IS_DESCRIBED[row.profile]))


def store(built: Path, archive: Path) -> None:
    """Archives the IR that build.sh left in `built`, without any path of this machine."""
    modules = modules_in(built)
    if not modules:
        sys.exit(f"no IR in {built}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "ir"
        folder.mkdir()
        for module in modules:
            text = re.sub(r'^(source_filename = ")/.*/', r"\1",
                          output_of(f"llvm-dis-{LLVM_VERSION}", module, "-o", "-"),
                          flags=re.MULTILINE)
            subprocess.run([f"llvm-as-{LLVM_VERSION}", "-o", folder / module.name], input=text,
                           text=True, check=True)
        output_of("tar", "-cJf", archive, "--sort=name", "--mtime=@0", "--owner=0", "--group=0",
                  "--numeric-owner", "-C", scratch, "ir")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matcher", type=Path, default=MATCHER,
                        help="default: build/release/bin/sprof-match")
    parser.add_argument("--store", metavar="OUT", type=Path,
                        help="instead, replace the stored IR with what build.sh made in OUT")
    args = parser.parse_args()
    rows = read_rows()
    if args.store:
        for pair, mode, release in {(row.pair, row.mode, release)
                                    for row in rows for release in row.releases()}:
            store(args.store / pair / release / mode, archive_of(pair, release, mode))
        return
    overlaps = for_each(lambda row: score(row, args.matcher.resolve()), rows)

    failed = 0
    for row, overlap in zip(rows, overlaps):
        passed = overlap >= row.floor
        failed += not passed
        print(f"{'ok' if passed else 'FAILED':6} {row.pair:8} {row.mode:5} {row.profile:9} "
              f"overlap {overlap:.4f}, floor {row.floor:.3f}")
    print(f"accuracy: {len(rows) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
