# Snappy 1.1.9 to 1.2.2: C++ with templates over its outputs. A minor release that reworked the decoder's loop.
# shellcheck shell=bash disable=SC2034,SC2154 # ../build.sh sources this, and shares its variables.
describe() {
  if [[ $1 == old ]]; then debian_source snappy bookworm 1.1.9; else debian_source snappy trixie 1.2.2; fi
  compiler=clang++-$llvm root=$src workload=(1200)
  [[ -f $root/snappy-stubs-public.h ]] || sed 's/[$]{[A-Z_01]*}/1/' "$root"/snappy-stubs-public.h.in >"$root"/snappy-stubs-public.h
  flags=(-w -std=c++17 -I. -DNDEBUG -DHAVE_{BUILTIN_{CTZ,EXPECT,PREFETCH},ATTRIBUTE_ALWAYS_INLINE})
  sources=(snappy{,-sinksource,-stubs-internal}.cc "$pair_dir/driver.cpp")
}
