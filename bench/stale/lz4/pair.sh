# LZ4 1.9.4 to 1.10.0: C, with long loops that are forced inline. A minor release, with edits in each of them.
# shellcheck shell=bash disable=SC2034,SC2154 # ../build.sh sources this, and shares its variables.
describe() {
  if [[ $1 == old ]]; then debian_source lz4 bookworm 1.9.4; else debian_source lz4 trixie 1.10.0; fi
  compiler=clang-$llvm root=$src/lib flags=(-w -I. -DNDEBUG) workload=(1200)
  sources=(lz4.c lz4frame.c lz4hc.c xxhash.c "$pair_dir/driver.c")
}
