#!/usr/bin/env bash
# Checks that sprof-gen and llvm-profgen make the same profile from the same branch records.
#
#   same_as_profgen.sh SPROF_GEN OUT PAIR...
#
# Builds the new release of each PAIR of bench/stale, records a fifth of its workload, and compares
# the two tools' counts and symbol lists as llvm-profdata prints them. The modes are:
#   line, probe   as bench/stale builds them
#   flow          lines with flow-sensitive discriminators
#   named-probe   probes with linkage names in the DWARF, without which llvm-profgen takes all
#                 functions of one plain name for one function
# Programs and recordings that are already in OUT are used again. Each row gives the lines that
# differ, which are left in OUT/PAIR/new/MODE/all.diff, and those of them that hold a count of runs,
# in counts.diff. Exits with 1 if there are any of the latter.
# shellcheck source=bench/gen/profgen.sh
source "$(dirname "${BASH_SOURCE[0]}")/profgen.sh"

(($# >= 3)) || usage
sprof_gen=$1
mkdir -p "$2/src"
out=$(cd "$2" && pwd)
shift 2

# build_and_record DIR MODE
build_and_record() {
  case $2-$compiler in
  flow-rustc) set_mode line && mode_flags+=(-Cllvm-args=-enable-fs-discriminator) ;;
  flow-*) set_mode line && mode_flags+=(-mllvm -enable-fs-discriminator) ;;
  named-probe-*) set_mode probe && mode_flags+=(-fdebug-info-for-profiling) ;;
  *) set_mode "$2" ;;
  esac
  [[ -x $1/program ]] || build_program "$1"
  [[ -s $1/branches.txt ]] ||
    "$out/soft-lbr" -o "$1/branches.txt" -- "$1/program" "${workload[@]}" >/dev/null 2>&1
}

build_recorder
status=0
for name; do
  load_pair "$name" new
  workload[-1]=$(((workload[-1] + 4) / 5))
  compared=("${modes[@]}" flow)
  [[ $compiler == rustc ]] || compared+=(named-probe)
  for mode in "${compared[@]}"; do
    dir=$out/$pair/new/$mode
    build_and_record "$dir" "$mode"
    "llvm-profgen-$llvm" --binary "$dir/program" --perfscript "$dir/branches.txt" \
      --populate-profile-symbol-list --output "$dir/profgen.prof" 2>/dev/null
    "$sprof_gen" --binary "$dir/program" "$dir/branches.txt" --symbol-list -o "$dir/sprof.prof" \
      >/dev/null 2>"$dir/sprof.log" || fail "$(<"$dir/sprof.log")"
    compare_profiles "$dir" || status=1
    printf '%-15s %-12s %7d lines, %5d differ, %d in counts\n' "$pair" "$mode" \
      "$(wc -l <"$dir/profgen.all")" "$(grep -c '^[<>]' "$dir/all.diff")" \
      "$(grep -c '^[<>]' "$dir/counts.diff")"
  done
done
exit "$status"
