#!/usr/bin/env bash
# Builds a pair's new release, and records about ten seconds of its workload with perf's timer.
#
#   record_timer.sh OUT PAIR line|probe      writes OUT/PAIR/new/MODE/{program,timer.data}
# shellcheck source-path=SCRIPTDIR source=build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"
(($# == 3)) || usage
out=$(cd "$1" && pwd)
load_pair "$2" new
set_mode "$3"
dir=$out/$pair/new/$3
[[ -x $dir/program ]] || build_program "$dir"
# shellcheck disable=SC2016 # The inner shell expands these.
perf record -q -e cpu-clock:u -F 20000 -o "$dir/timer.data" -- \
  bash -c 'while ((SECONDS < 10)); do "$@" >/dev/null; done' - "$dir/program" "${workload[@]}"
