#!/usr/bin/env bash
# Usage: make.sh BUILD_DIR VERSION
# Writes described profiles of code.c that every later release must understand. Run it once for each
# release, and never change what it wrote for an earlier one.
set -euo pipefail
match=$(cd "$1" && pwd)/bin/sprof-match
cd "$(dirname "$0")"
mkdir -p "$2"

describe() {
  "clang-$(<../../../llvm-version)" -O2 -w -gline-tables-only "$2" -c -emit-llvm -o - \
    -Xclang -disable-llvm-passes code.c | "$match" "$1.txt" /dev/stdin -o "$version/$1.prof"
}
version=$2
describe line -fdebug-info-for-profiling
describe probe -fpseudo-probe-for-profiling
