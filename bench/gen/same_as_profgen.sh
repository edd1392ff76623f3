#!/usr/bin/env bash
# Checks that sprof-gen and llvm-profgen make the same profile from the same branch records.
#
#   same_as_profgen.sh SPROF_GEN OUT PAIR...
#
# Builds the new release of each PAIR of bench/stale with lines, with probes and with flow-sensitive
# discriminators, records a fifth of its workload, and compares the two tools' counts and symbol
# lists as llvm-profdata prints them. Programs and recordings that are already in OUT are used again.
# Exits with 1 if any differ, and leaves the differences in OUT/PAIR/new/MODE/profgen.diff.
# shellcheck source=bench/stale/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/../stale/build.sh"

(($# >= 3)) || usage
sprof_gen=$1
mkdir -p "$2/src"
out=$(cd "$2" && pwd)
shift 2

# build_and_record DIR MODE
build_and_record() {
  local flow_flags=(-mllvm -enable-fs-discriminator)
  [[ $compiler != rustc ]] || flow_flags=(-Cllvm-args=-enable-fs-discriminator)
  if [[ $2 == flow ]]; then
    set_mode line
    mode_flags+=("${flow_flags[@]}")
  else
    set_mode "$2"
  fi
  [[ -x $1/program ]] || build_program "$1"
  [[ -s $1/branches.txt ]] ||
    "$out/soft-lbr" -o "$1/branches.txt" -- "$1/program" "${workload[@]}" >/dev/null 2>&1
}

# print_profile PROFILE
print_profile() {
  "llvm-profdata-$llvm" merge --sample --text --drop-profile-symbol-list "$1" -o -
  "llvm-profdata-$llvm" show --sample --show-prof-sym-list --function=none "$1"
}

build_recorder
status=0
for name; do
  load_pair "$name" new
  workload[-1]=$(((workload[-1] + 4) / 5))
  for mode in "${modes[@]}" flow; do
    dir=$out/$pair/new/$mode
    build_and_record "$dir" "$mode"
    "llvm-profgen-$llvm" --binary "$dir/program" --perfscript "$dir/branches.txt" \
      --populate-profile-symbol-list --output "$dir/profgen.prof" 2>/dev/null
    "$sprof_gen" --binary "$dir/program" "$dir/branches.txt" --symbol-list -o "$dir/sprof.prof" \
      >/dev/null 2>"$dir/sprof.log" || fail "$(<"$dir/sprof.log")"
    print_profile "$dir/profgen.prof" >"$dir/profgen.txt"
    print_profile "$dir/sprof.prof" | diff "$dir/profgen.txt" - >"$dir/profgen.diff" || status=1
    printf '%-16s %-6s %7d lines, %d differ\n' "$pair" "$mode" "$(wc -l <"$dir/profgen.txt")" \
      "$(grep -c '^[<>]' "$dir/profgen.diff")"
  done
done
exit "$status"
