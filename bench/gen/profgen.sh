# What the comparisons with llvm-profgen share, beside all of bench/stale/build.sh.
# shellcheck shell=bash source=bench/stale/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/../stale/build.sh"

# print_profile PREFIX: from PREFIX.prof, writes PREFIX.all and PREFIX.counts. The second has no
# symbol list, no call targets and no function without samples.
print_profile() {
  "llvm-profdata-$llvm" merge --sample --text --drop-profile-symbol-list "$1.prof" -o "$1.all"
  awk '/^[^ ]/ { is_empty = /:0:0$/ } !is_empty { print substr($0, 1, index($0, $1) - 1) $1, $2 }' \
    "$1.all" >"$1.counts"
  # llvm-profdata crashes when asked for a list that is not there.
  if "llvm-profdata-$llvm" show --sample --show-sec-info-only "$1.prof" |
    grep 'ProfileSymbolListSection.*Size: [1-9]' >/dev/null; then
    "llvm-profdata-$llvm" show --sample --show-prof-sym-list --function=none "$1.prof" >>"$1.all"
  fi
}

# compare_profiles DIR: from profgen.prof and sprof.prof, writes all.diff and counts.diff. Fails if the
# counts differ.
compare_profiles() {
  print_profile "$1/profgen"
  print_profile "$1/sprof"
  diff "$1"/{profgen,sprof}.all >"$1/all.diff" || true
  diff "$1"/{profgen,sprof}.counts >"$1/counts.diff"
}
