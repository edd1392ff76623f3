#!/usr/bin/env bash
# Prints the instructions that GCC saves with sprof-gen's profile of its own build.
#
#   gcc_gain.sh SPROF_GEN OUT PAIR...
#
# Builds the new release of each PAIR of bench/stale with gcc or g++, records the branches of a third
# of its workload, and builds it again with the profile. Needs valgrind.
# shellcheck source=bench/stale/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/../stale/build.sh"

(($# >= 3)) || usage
sprof_gen=$1
mkdir -p "$2/src"
out=$(cd "$2" && pwd)
shift 2

build_recorder
for name; do
  load_pair "$name" new
  [[ $compiler != rustc ]] || fail "$pair is not for GCC"
  if [[ $compiler == clang++* ]]; then compiler=g++; else compiler=gcc; fi
  mode_flags=(-O2 -gdwarf-4 -g1 -w)
  dir=$out/$pair/new/gcc rounds=${workload[-1]}

  build_program "$dir"
  workload[-1]=$((rounds / 3))
  "$out/soft-lbr" -o "$dir/branches.txt" -- "$dir/program" "${workload[@]}" >/dev/null 2>&1
  "$sprof_gen" --quiet --binary "$dir/program" "$dir/branches.txt" -o "$dir/profile.afdo"
  build_program "$dir/optimised" "-fauto-profile=$dir/profile.afdo"

  workload[-1]=$((rounds / 20))
  echo "$pair $(count_instructions "$dir/program") $(count_instructions "$dir/optimised/program")" |
    awk '{ printf "%-10s %5.1f%%\n", $1, 100 - 100 * $3 / $2 }'
done
