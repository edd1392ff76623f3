#!/usr/bin/env python3
"""Repairs the profiles of three programs' old releases for their new ones, and prints the scores.

The first run downloads and builds the releases into OUT, which takes some minutes. What does not
depend on sprof is kept there, so later runs are quicker.
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import TypeVar

from block_overlap import Counts, Tools, block_shares, overlap

HERE = Path(__file__).resolve().parent
TOOLS = Tools("opt-22", "llvm-profdata-22")
PAIRS = ("lua", "json", "fmt")
MODES = ("line", "probe")
SALVAGE = ["-salvage-stale-profile", "-salvage-unused-profile",
           "-min-functions-for-staleness-error=1000000"]
Value = TypeVar("Value")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@dataclass(frozen=True)
class Case:
    matcher: Path
    out: Path
    scratch: Path
    pair: str
    mode: str

    def profile(self, which: str) -> Path:
        return HERE / self.pair / f"{which}.{self.mode}.prof"

    def built(self, release: str) -> Path:
        return self.out / self.pair / release / self.mode

    def kept(self, name: str, compute: Callable[[], Value]) -> Value:
        path = self.built("new") / f"{name}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(compute()))
        value: Value = pickle.loads(path.read_bytes())
        return value

    def repair(self, name: str, profile: Path, *today: str | Path) -> Path:
        repaired = self.scratch / f"{self.pair}.{self.mode}.{name}.prof"
        output_of(self.matcher, profile, *today, "-o", repaired)
        return repaired

    def overlaps(self) -> list[float]:
        """LLVM's; ours from IR, -flto objects and -p; and ours from the new release to the old."""
        new, old, stale = self.built("new"), self.built("old"), self.profile("old")
        fresh = self.kept("fresh", lambda: shares(new, self.profile("fresh")))
        salvaged = self.kept("salvaged", lambda: shares(new, stale, SALVAGE))
        repaired = [self.repair("ir", stale, new / "ir"),
                    self.repair("lto", stale, *sorted((new / "lto/obj").iterdir())),
                    self.repair("p", stale, "-p", new)]
        back = self.repair("back", self.profile("fresh"), old / "ir")
        return [overlap(fresh, salvaged), *(overlap(fresh, shares(new, p)) for p in repaired),
                overlap(self.kept("old", lambda: shares(old, stale)), shares(old, back))]

    def moved(self) -> float:
        """Compares functions by name without the suffix, which the move changes."""
        new, fresh = self.built("new"), self.profile("fresh")
        repaired = self.repair("moved", fresh, new / "moved/ir")

        def unsuffixed(counts: Counts) -> Counts:
            result: Counts = {}
            for (function, block), share in counts.items():
                key = function.partition(".__uniq.")[0], block
                result[key] = result.get(key, 0) + share
            return result

        return overlap(unsuffixed(shares(new, fresh)), unsuffixed(shares(new / "moved", repaired)))

    def savings(self) -> list[float]:
        """The fall in instructions against -O2: under LLVM, ours, and with a fresh profile."""
        def count(profile: Path | None, flags: list[str]) -> int:
            use = [f"-fprofile-sample-use={profile}"] if profile else []
            options = [word for flag in flags for word in ("-mllvm", flag)]
            return int(output_of(HERE / "count.sh", self.out, self.pair, self.mode, *use, *options))

        stale = self.profile("old")
        plain = self.kept("plain-count", lambda: count(None, []))
        counts = [self.kept("salvaged-count", lambda: count(stale, SALVAGE)),
                  count(self.repair("ir", stale, self.built("new") / "ir"), []),
                  self.kept("fresh-count", lambda: count(self.profile("fresh"), []))]
        return [1 - instructions / plain for instructions in counts]


def shares(built: Path, profile: Path, flags: list[str] | None = None) -> Counts:
    return block_shares(TOOLS, sorted((built / "ir").glob("*.bc")), profile, flags or [])


def print_table(heads: list[str], cases: list[Case], rows: list[list[float]], form: str) -> None:
    print("| Pair | Mode | " + " | ".join(heads) + " |\n|---|---|" + "--:|" * len(heads))
    labels = [f"{case.pair} | {case.mode}" for case in cases] + ["mean | "]
    for label, row in zip(labels, [*rows, [mean(column) for column in zip(*rows)]]):
        print(f"| {label} | " + " | ".join(format(value, form) for value in row) + " |")
    print(flush=True)


def main() -> None:
    root = HERE.parent.parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=root / "build/stale")
    parser.add_argument("--matcher", type=Path, default=root / "build/release/bin/sprof-match")
    parser.add_argument("--only", choices=["overlap", "instructions"])
    args = parser.parse_args()
    out = args.out.resolve()
    for pair in PAIRS:
        if not (ready := out / pair / "ready").exists():
            subprocess.run([HERE / "build.sh", "--old", out, pair], stdout=sys.stderr, check=True)
            ready.touch()

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        cases = [Case(args.matcher, out, Path(scratch), pair, mode)
                 for pair in PAIRS for mode in MODES]
        if args.only != "instructions":
            print_table(["Overlap: LLVM", "sprof, from IR", "from `-flto`", "from `-p`",
                         "new to old"], cases, list(pool.map(Case.overlaps, cases)), ".3f")
            print(f"Overlap after Lua's checkout has moved: {cases[1].moved():.3f}\n", flush=True)
        if args.only != "overlap":
            saved = list(pool.map(Case.savings, cases))
            print_table(["Instructions saved: LLVM", "sprof", "fresh"], cases, saved, ".1%")
            llvm, ours, fresh = (mean(column) for column in zip(*saved))
            print(f"Of the fresh profiles' saving, LLVM keeps {llvm / fresh:.0%} "
                  f"and sprof {ours / fresh:.0%}.")


if __name__ == "__main__":
    main()
