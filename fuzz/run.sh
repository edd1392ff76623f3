#!/usr/bin/env bash
# Usage: run.sh BUILD_DIR SECONDS [NAME...]
# Runs the fuzzers side by side. An input that fails lands in fuzz/found/NAME, which the tests
# replay: give it a name that says what it shows, and commit it with the fix.
set -euo pipefail
here=$(dirname "$0")
build=$1 seconds=$2 status=0
names=("${@:3}")
((${#names[@]})) || names=(description lists pair perf_data perf_script profile sections)

declare -A jobs
for name in "${names[@]}"; do
  corpus=$build/corpus/$name
  mkdir -p "$corpus" "$here/found/$name"
  "$build/bin/fuzz-$name" --write-seeds "$corpus"
  "$build/bin/fuzz-$name" "$corpus" "$here/found/$name" -artifact_prefix="$here/found/$name/" \
    -max_total_time="$seconds" -print_funcs=0 -max_len=4096 -timeout=60 -rss_limit_mb=2048 \
    >"$build/$name.log" 2>&1 &
  jobs[$name]=$!
done
for name in "${names[@]}"; do
  if wait "${jobs[$name]}"; then
    echo "$name: $(grep -a DONE "$build/$name.log")"
  else
    echo "$name: FAILED; see $build/$name.log"
    status=1
  fi
done
exit "$status"
