# MuJS 1.3.2 to 1.3.6: C, a JavaScript interpreter. Patch releases that reworked flat arrays and sorting.
# shellcheck shell=bash disable=SC2034,SC2154 # ../build.sh sources this, and shares its variables.
describe() {
  if [[ $1 == old ]]; then debian_source mujs bookworm 1.3.2; else debian_source mujs trixie 1.3.6; fi
  compiler=clang-$llvm root=$src flags=(-w -DNDEBUG) libs=(-lm) workload=("$pair_dir/workload.js" 560)
  mapfile -t sources < <(cd "$root" && printf '%s\n' js*.c main.c regexp.c utf.c)
}
