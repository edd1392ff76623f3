# Jim Tcl 0.81 to 0.83: C, an interpreter that walks parsed scripts. Call frames and variables were reworked.
# shellcheck shell=bash disable=SC2034,SC2154 # ../build.sh sources this, and shares its variables.
describe() {
  if [[ $1 == old ]]; then debian_source jimtcl bookworm 0.81+dfsg0; else debian_source jimtcl trixie 0.83; fi
  compiler=clang-$llvm root=$src libs=(-lm) workload=("$pair_dir/workload.tcl" 1100)
  touch "$root"/{jim-config,jimautoconf}.h
  flags=(-w -I. -DNDEBUG -D_GNU_SOURCE -DJIM_{REGEXP,REFERENCES,VERSION=0} -DTCL_LIBRARY='"."' -DSIZEOF_INT=4
    -DTCL_PLATFORM_{OS='"linux"',PLATFORM='"unix"',PATH_SEPARATOR='":"'}
    -DHAVE_{LONG_LONG,UNISTD_H,SYS_TIME_H,MKSTEMP,UMASK,ISASCII,ISINF,ISNAN})
  sources=(jim{,-format,-regexp,-subcmd,iocompat,regexp}.c utf8.c "$pair_dir/driver.c")
}
