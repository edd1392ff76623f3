#!/usr/bin/env bash
# Usage: run.sh BUILD_DIR [PROFILE]
# Records a program, renames its hottest function, repairs the profile, and builds with it.
# The recorded profile is kept as PROFILE, if that is given: this is how spell.prof was made.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
llvm=$(<"$here/../../llvm-version")
PATH=$(cd "$1" && pwd)/bin:$PATH
kept=${2:+$(realpath "$2")}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here"/{spell.cc,rename.patch} "$work"
cd "$work"

step() { printf '\n== %s\n' "$1"; }

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

compile=("clang++-$llvm" -O2 -gline-tables-only -fdebug-info-for-profiling spell.cc)
record=(perf record -q -N -e cpu-clock:u -F 20000 -o perf.data --)

explain_perf() {
  if command -v perf >/dev/null; then
    echo "This system does not let perf record. To allow it:"
    echo "  sudo sysctl kernel.perf_event_paranoid=2"
    echo "A container also needs --cap-add PERFMON."
  else
    echo "perf is not installed. Debian calls it linux-perf, and Ubuntu linux-tools-generic."
  fi
  echo "The demo goes on from a stored profile."
}

# Prints the entry count that clang gave count_edits(), from its IR. With no samples that is -1.
report_counts() {
  local id count
  show "${compile[@]}" -S -emit-llvm "-fprofile-sample-use=$1"
  id=$(sed -n 's/^define .*count_edits.* !prof \(![0-9]*\).*/\1/p' spell.ll)
  count=$(sed -n "s/^$id = .*\"function_entry_count\", i64 \([-0-9]*\).*/\1/p" spell.ll)
  if ((count > 0)); then
    echo "count_edits() has an entry count of $count"
  else
    echo "count_edits() has no samples"
  fi
}

# Builds with these flags, and prints how many instructions a short run takes. Unlike time, that is
# the same on every run. The program is stripped because old valgrinds cannot read DWARF 5.
instructions() {
  "${compile[@]}" -s "$@" -o counted
  valgrind --tool=callgrind --callgrind-out-file=/dev/null ./counted 5 2>&1 |
    sed -n 's/.*Collected : //p'
}

report_savings() {
  local plain profile count
  plain=$(instructions)
  printf '\n%-14s %11d\n' "no profile" "$plain"
  for profile in spell.prof repaired.prof; do
    count=$(instructions "-fprofile-sample-use=$profile")
    printf '%-14s %11d  %d%% saved\n' "$profile" "$count" $((100 * (plain - count) / plain))
  done
}

step "Record spell.cc, a toy spelling checker, with perf's timer"
if "${record[@]}" true 2>/dev/null; then
  show "${compile[@]}" -o spell
  show "${record[@]}" ./spell
  show sprof-gen --binary spell perf.data -o spell.prof
  [[ -z $kept ]] || cp spell.prof "$kept"
else
  explain_perf
  cp "$here/spell.prof" .
fi
show sprof-dump spell.prof --top 3

step "Later, its hottest function is renamed and gains a comment"
show cat rename.patch
patch --silent spell.cc rename.patch

step "clang no longer finds that function in the profile"
report_counts spell.prof

step "sprof-match repairs the profile, from the IR of the new code"
show "${compile[@]}" -c -emit-llvm -Xclang -disable-llvm-passes
show sprof-match spell.prof spell.bc -o repaired.prof

step "The same clang gives the function its counts back"
report_counts repaired.prof

step "The instructions that the new code runs"
if command -v valgrind >/dev/null; then
  report_savings
else
  echo "Install valgrind to count them."
fi
