#!/usr/bin/env python3
"""Repairs the profiles of real programs' old releases for their new ones, and prints the scores.

The column "sprof" is the repair of the profile as it was recorded. "described" is the repair when
the matcher also has the old release's IR, through --from.

The first run downloads and builds the releases into OUT, which takes some minutes. Measurements are
kept there under a hash of their inputs, so a later run measures only the profiles that changed.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from measure import HERE, MATCHER, SALVAGE, Case, for_each, modules_in, output_of

# The matcher's weights are chosen with these pairs in view. The others are held out.
TUNED = ("lua", "json", "fmt", "pcre2", "jq")
# The pairs that every release of sprof has been scored on.
FIRST_TEN = (*TUNED, "expat", "jsoncpp", "ninja", "pulldown-cmark", "toml11")
PAIRS = (*TUNED, *sorted({path.parent.name for path in HERE.glob("*/pair.sh")} - set(TUNED)))
GROUPS = {"tuned": TUNED, "held out": PAIRS[len(TUNED):], "first ten": FIRST_TEN, "all": PAIRS}
MODES = ("line", "probe")
# A build is slower when it runs this much more than one with no profile.
SLOWER = 0.01

Row = dict[str, float]  # By column.
Table = dict[Case, Row]
Repairs = dict[str, bool]  # By column: whether the profile is described.


def label(case: Case) -> str:
    return f"{case.pair} {case.mode}"


def tabulate(cases: list[Case], job: Callable[[Case], Row]) -> Table:
    return dict(zip(cases, for_each(job, cases)))


def group_means(table: Table) -> dict[str, Row]:
    """Each column's mean over each group, leaving out a group with the same rows as an earlier."""
    names: dict[tuple[Case, ...], str] = {}
    for name, pairs in GROUPS.items():
        if cases := tuple(case for case in table if case.pair in pairs):
            names.setdefault(cases, f"{name} ({len(cases)} rows)")
    return {name: {column: mean(table[case][column] for case in cases)
                   for column in table[cases[0]]} for cases, name in names.items()}


def print_table(title: str, rows: dict[str, Row], form: str) -> None:
    columns = list(next(iter(rows.values())))
    print(f"| {title} | " + " | ".join(columns) + " |\n|---|" + "--:|" * len(columns))
    for name, row in rows.items():
        print(f"| {name} | " + " | ".join(format(value, form) for value in row.values()) + " |")
    print(flush=True)


def by_label(table: Table) -> dict[str, Row]:
    return {label(case): row for case, row in table.items()}


def print_with_means(title: str, table: Table, form: str) -> None:
    means = {f"mean, {name}": row for name, row in group_means(table).items()}
    print_table(title, by_label(table) | means, form)


def print_overlaps(cases: list[Case], repairs: Repairs) -> None:
    table = tabulate(cases, lambda case: {
        "unrepaired": case.overlap(case.profile("old")),
        "LLVM": case.overlap(case.profile("old"), SALVAGE),
        **{column: case.overlap(case.repair(described)) for column, described in repairs.items()}})
    print_with_means("Overlap", table, ".3f")
    for column in repairs:
        lead, name = min((row[column] - max(row["unrepaired"], row["LLVM"]), label(case))
                         for case, row in table.items())
        print(f"Worst row against the better of LLVM and no repair, {column}: {lead:+.3f} ({name})")
    print(flush=True)


def print_savings(cases: list[Case], repairs: Repairs) -> None:
    table = tabulate(cases, lambda case: {
        "LLVM": case.saving(case.profile("old"), SALVAGE),
        **{column: case.saving(case.repair(described)) for column, described in repairs.items()},
        "fresh": case.saving(case.profile("fresh"))})
    print_with_means("Instructions saved", table, ".1%")
    shares = {name: {column: row[column] / row["fresh"] for column in ("LLVM", *repairs)}
              for name, row in group_means(table).items() if row["fresh"] > 0}
    if shares:
        print_table("Share of the fresh profiles' saving", shares, ".0%")
    for column in repairs:
        slower = [label(case) for case, row in table.items()
                  if row[column] < -SLOWER <= row["fresh"]]
        print(f"Over {SLOWER:.0%} slower than no profile, where the fresh one is not, {column}: "
              f"{', '.join(slower) or 'none'}")
    print(flush=True)


def print_fresh_changes(cases: list[Case], repairs: Repairs) -> None:
    table = tabulate(cases, lambda case: {
        column: case.fresh_records_changed(described) for column, described in repairs.items()})
    changed = {case: row for case, row in table.items() if any(row.values())}
    print(f"{len(table) - len(changed)} of {len(table)} fresh profiles come through unchanged.\n")
    if changed:
        print_table("Fresh functions changed", by_label(changed), "d")


def print_description_sizes(cases: list[Case]) -> None:
    table = tabulate(cases, lambda case: {"size": case.description_share()})
    print_with_means("Description against the rest of the file", table, ".1%")


def print_scores_by_input(cases: list[Case]) -> None:
    columns = ("from IR", "from `-flto`", "from `-p`", "from the program", "new to old")
    table = tabulate(cases, lambda case: dict(zip(columns, case.overlaps_by_input())))
    print_with_means("Overlap", table, ".3f")
    for case in cases:
        if (case.built("new") / "moved").exists():
            print(f"Overlap after {case.pair}'s checkout has moved: "
                  f"{case.overlap_after_move():.3f}")


def build(out: Path, cases: list[Case], *options: str) -> None:
    for pair in dict.fromkeys(case.pair for case in cases):
        print(f"building {pair} in {out}", file=sys.stderr)
        output_of(HERE / "build.sh", "--old", *options, out, pair)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", metavar="PAIR", nargs="*",
                        help=f"default: all, which are {' '.join(PAIRS)}")
    parser.add_argument("--instructions", action="store_true",
                        help="also compile with each profile and count instructions (slow)")
    parser.add_argument("--inputs", action="store_true",
                        help="also score the tuned pairs from -flto objects, from -p, from the "
                             "linked program, from the new release to the old, and "
                             "after a checkout has moved")
    parser.add_argument("--no-described", action="store_true",
                        help="leave out what needs descriptions, to score a matcher without --from")
    parser.add_argument("--keep", metavar="DIR", type=Path,
                        help="leave the repaired profiles here, to compare with `diff -r`")
    parser.add_argument("--no-score", action="store_true", help="with --keep: only repair")
    parser.add_argument("--matcher", type=Path, default=MATCHER,
                        help="with sprof-dump beside it; default: build/release/bin/sprof-match")
    parser.add_argument("--out", type=Path, default=HERE.parent.parent / "build/stale",
                        help="default: build/stale")
    args = parser.parse_args()
    if unknown := sorted(set(args.pairs) - set(PAIRS)):
        parser.error(f"no such pair: {' '.join(unknown)}")
    if args.no_score and (not args.keep or args.instructions or args.inputs):
        parser.error("--no-score needs --keep, and cannot go with --instructions or --inputs")
    if args.inputs and not set(args.pairs or PAIRS) & set(TUNED):
        parser.error(f"--inputs needs one of these pairs: {' '.join(TUNED)}")
    if not args.matcher.is_file():
        parser.error(f"no such file: {args.matcher}")
    return args


def main() -> None:
    args = parse_arguments()
    out = args.out.resolve()
    repairs = {"sprof": False} if args.no_described else {"sprof": False, "described": True}
    with tempfile.TemporaryDirectory() as scratch:
        repaired = (args.keep or Path(scratch)).resolve()
        repaired.mkdir(parents=True, exist_ok=True)
        cases = [Case(args.matcher.resolve(), out, repaired, pair, mode)
                 for pair in PAIRS if pair in (args.pairs or PAIRS)
                 for mode in MODES if (HERE / pair / f"old.{mode}.prof").exists()]
        build(out, [case for case in cases
                    if not (modules_in(case.built("old")) and modules_in(case.built("new")))])
        if args.no_score:
            for_each(lambda case: list(map(case.repair, repairs.values())), cases)
            print(f"{len(cases) * len(repairs)} repaired profiles are in {repaired}")
            return
        print_overlaps(cases, repairs)
        print_fresh_changes(cases, repairs)
        if not args.no_described:
            print_description_sizes(cases)
        if args.instructions:
            print_savings(cases, repairs)
        if args.inputs:
            tuned = [case for case in cases if case.pair in TUNED]
            build(out, tuned, "--inputs")
            print_scores_by_input(tuned)


if __name__ == "__main__":
    main()
