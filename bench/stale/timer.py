#!/usr/bin/env python3
"""Scores the profiles that sprof-gen infers from a timer against those from branch records.

OUT holds what build.sh has made for each PAIR. A recording that is there already is used again.
"""

import argparse
from pathlib import Path
from statistics import mean

from measure import HERE, MATCHER, Case, output_of


def infer(case: Case, generator: Path) -> Path:
    built = case.built("new")
    if not (built / "timer.data").exists():
        output_of(HERE / "record_timer.sh", case.out, case.pair, case.mode)
    output_of(generator, "--binary", built / "program", built / "timer.data",
              "-o", built / "timer.prof")
    return built / "timer.prof"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("pairs", metavar="PAIR", nargs="+")
    parser.add_argument("--instructions", action="store_true",
                        help="also build with each profile, and count instructions with callgrind")
    parser.add_argument("--generator", type=Path, default=MATCHER.with_name("sprof-gen"))
    args = parser.parse_args()

    out = args.out.resolve()
    cases = [Case(MATCHER, out, out, pair, mode)
             for pair in args.pairs for mode in ("line", "probe")]
    print("pair mode overlap" + (" saved:timer saved:branches" if args.instructions else ""))
    rows = []
    for case in (case for case in cases if case.profile("fresh").exists()):
        profile = infer(case, args.generator)
        rows.append([case.overlap(profile)])
        if args.instructions:
            rows[-1] += [case.saving(profile), case.saving(case.profile("fresh"))]
        print(case.pair, case.mode, *(f"{value:.3f}" for value in rows[-1]), flush=True)
    print("mean", *(f"{mean(column):.3f}" for column in zip(*rows)))


if __name__ == "__main__":
    main()
