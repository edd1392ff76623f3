#!/usr/bin/env bash
# Prints the instructions that GCC saves with sprof-gen's profiles of its own builds.
#
#   gcc_gain.sh TOOLS_FOLDER OUT PAIR...
#
# Builds both releases of each PAIR of bench/stale with gcc or g++, and records the branches of a
# third of their workload. Then builds the new one with the old profile, with that profile repaired
# for the new program, and with the fresh one. Needs valgrind.
# shellcheck source=bench/stale/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/../stale/build.sh"

(($# >= 3)) || usage
tools=$(cd "$1" && pwd)
mkdir -p "$2/src"
out=$(cd "$2" && pwd)
shift 2

# record PAIR old|new sets dir and rounds, and writes $dir/profile.afdo.
record() {
  load_pair "$1" "$2"
  [[ $compiler != rustc ]] || fail "$pair is not for GCC"
  if [[ $compiler == clang++* ]]; then compiler=g++; else compiler=gcc; fi
  mode_flags=(-O2 -gdwarf-4 -g1 -w)
  dir=$out/$pair/$2/gcc rounds=${workload[-1]}
  build_program "$dir"
  workload[-1]=$((rounds / 3))
  "$out/soft-lbr" -o "$dir/branches.txt" -- "$dir/program" "${workload[@]}" >/dev/null 2>&1
  "$tools/sprof-gen" --quiet --binary "$dir/program" "$dir/branches.txt" -o "$dir/profile.afdo"
}

build_recorder
printf '%-10s %10s %10s %10s\n' pair unrepaired repaired fresh
for name; do
  record "$name" old
  stale=$dir/profile.afdo
  record "$name" new
  "$tools/sprof-match" "$stale" "$dir/program" --format gcov -o "$dir/repaired.afdo" >/dev/null

  workload[-1]=$((rounds / 20))
  counts=("$(count_instructions "$dir/program")")
  for profile in "$stale" "$dir/repaired.afdo" "$dir/profile.afdo"; do
    build_program "$dir/optimised" "-fauto-profile=$profile"
    counts+=("$(count_instructions "$dir/optimised/program")")
  done
  echo "$pair ${counts[*]}" |
    awk '{ printf "%-10s", $1; for (i = 3; i <= NF; i++) printf " %9.1f%%", 100 - 100 * $i / $2; print "" }'
done
